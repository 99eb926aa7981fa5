//! Calls and their arguments.

use crate::Node;

#[derive(Clone, Copy)]
pub struct Call {
    pub node: Node,
    pub callee: Node,
    /// The parentheses and what is in them. For `f(x for x in y)`, the generator expression.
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
    pub fn cast(node: Node) -> Option<Self> {
        Some(Self {
            node: node.of_kind("call")?,
            callee: node.field("function")?,
            list: node.field("arguments")?,
        })
    }

    /// The call whose callee this node is.
    pub fn of_callee(callee: Node) -> Option<Self> {
        Self::cast(callee.fills("call", "function")?)
    }

    /// The call of which this node is a positional argument, and its index.
    pub fn of_argument(argument: Node) -> Option<(Self, usize)> {
        let call = Self::cast(argument.parent()?.of_kind("argument_list")?.parent()?)?;
        Some((call, call.positional().iter().position(|other| *other == argument)?))
    }

    /// All arguments as written: positional, keyword and starred.
    pub fn arguments(self) -> Vec<Node> {
        if self.list.is("argument_list") { self.list.parts().collect() } else { vec![self.list] }
    }

    pub fn positional(self) -> Vec<Node> {
        let mut arguments = self.arguments();
        arguments
            .retain(|node| !matches!(node.kind(), "keyword_argument" | "list_splat" | "dictionary_splat"));
        arguments
    }

    /// The arguments, if there are exactly `N` and all are positional.
    pub fn exactly<const N: usize>(self) -> Option<[Node; N]> {
        self.positional().try_into().ok().filter(|_| self.arguments().len() == N)
    }

    /// The value of a keyword argument.
    pub fn keyword(self, name: &str) -> Option<Node> {
        let mut keywords = self.list.parts().filter(|node| node.is("keyword_argument"));
        keywords.find(|node| node.field("name").is_some_and(|key| key.text() == name))?.field("value")
    }

    /// An argument that may be given by position or by name.
    pub fn argument(self, index: usize, name: &str) -> Option<Node> {
        self.keyword(name).or_else(|| self.positional().get(index).copied())
    }

    /// Whether `*` or `**` hides some of the arguments.
    pub fn has_splat(self) -> bool {
        self.list.parts().any(|node| matches!(node.kind(), "list_splat" | "dictionary_splat"))
    }

    pub fn method(self) -> Option<Method> {
        let callee = self.callee.of_kind("attribute")?;
        Some(Method { call: self, receiver: callee.field("object")?, name: callee.field("attribute")? })
    }
}

impl Method {
    pub fn cast(node: Node) -> Option<Self> {
        Call::cast(node)?.method()
    }

    /// The method call whose receiver this node is.
    pub fn of_receiver(receiver: Node) -> Option<Self> {
        Call::of_callee(receiver.wrapped().fills("attribute", "object")?)?.method()
    }
}
