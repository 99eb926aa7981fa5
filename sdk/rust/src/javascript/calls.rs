//! Calls and their arguments.

use super::{inner, outer};
use crate::Node;

#[derive(Clone, Copy)]
pub struct Call {
    pub node: Node,
    pub callee: Node,
    /// The parentheses and what is in them.
    pub list: Node,
}

/// A call of the form `receiver.name(...)`.
#[derive(Clone, Copy)]
pub struct Method {
    pub call: Call,
    pub receiver: Node,
    pub name: Node,
}

impl Call {
    /// A tagged template is no call here.
    pub fn cast(node: Node) -> Option<Self> {
        let callee = node.of_kind("call_expression")?.field("function")?;
        Some(Self { node, callee, list: node.field("arguments")?.of_kind("arguments")? })
    }

    /// The call whose callee this node is.
    pub fn of_callee(callee: Node) -> Option<Self> {
        Self::cast(outer(callee).fills("call_expression", "function")?)
    }

    /// The call of which this node is an argument, and its index.
    pub fn of_argument(argument: Node) -> Option<(Self, usize)> {
        let argument = outer(argument);
        let call = Self::cast(argument.parent()?.of_kind("arguments")?.parent()?)?;
        Some((call, call.list.parts().position(|other| other == argument)?))
    }

    pub fn arguments(self) -> Vec<Node> {
        self.list.parts().collect()
    }

    pub fn has_spread(self) -> bool {
        self.list.parts().any(|node| node.is("spread_element"))
    }
}

impl Method {
    pub fn cast(node: Node) -> Option<Self> {
        let call = Call::cast(node)?;
        let member = inner(call.callee).of_kind("member_expression")?;
        Some(Self { call, receiver: member.field("object")?, name: member.field("property")? })
    }

    /// The method call whose receiver this node is.
    pub fn of_receiver(receiver: Node) -> Option<Self> {
        Self::cast(Call::of_callee(outer(receiver).fills("member_expression", "object")?)?.node)
    }
}
