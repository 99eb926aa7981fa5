//! The calls that built a list in Python 2, and whether a lazy result will do in its place.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call};

use super::mutation;
use crate::classes;
use crate::consumption::{Consumption, Trail};
use crate::mappings::Provider;

#[derive(Clone, Copy)]
pub struct Lazy {
    pub call: Call,
    /// Findings start here, so that `once` passes over the names that other fixes write.
    pub name: Node,
}

impl Lazy {
    pub fn cast(node: Node) -> Option<Self> {
        let call = Call::cast(node)?;
        let Some(method) = call.method() else {
            let is_lazy = matches!(call.callee.text(), "filter" | "map" | "range" | "zip");
            return (is_lazy && call.callee.builtin().is_some()).then_some(Self { call, name: call.callee });
        };
        let name = Some(method.name).filter(|it| matches!(it.text(), "items" | "keys" | "values"))?;
        let is_unbound = |[only]: [Node; 1]| {
            method.receiver.is_builtin("dict")
                || (classes::of_self(only).is_some()
                    && Provider::of(method.receiver, name.text()) == Some(Provider::Dict))
        };
        let is_view = call.arguments().is_empty() || call.exactly().is_some_and(is_unbound);
        (is_view && Provider::of(method.receiver, name.text()) != Some(Provider::Class))
            .then_some(Self { call, name })
    }

    /// The call, if it is to one of `names` and runs on the target.
    pub fn named(node: Node, names: &[&str]) -> Option<Self> {
        let callee = node.field("function")?;
        let is_named = names.contains(&callee.field("attribute").unwrap_or(callee).text());
        is_named.then(|| Self::cast(node)).flatten().filter(|_| !python::is_guarded(node))
    }

    pub fn is_view(self) -> bool {
        self.name != self.call.callee
    }

    pub fn is_iterator(self) -> bool {
        !self.is_view() && self.name.text() != "range"
    }

    /// The statement that holds nothing but the call.
    pub fn as_statement(self) -> Option<Node> {
        self.call.node.parent().filter(|it| it.is("expression_statement") && it.parts().count() == 1)
    }

    /// Why the result must be a list, if it must.
    pub fn need(self) -> Option<&'static str> {
        if self.as_statement().is_some() {
            return self.is_iterator().then_some("nothing would make it run");
        }
        let trail = Trail::of(self.call.node);
        let is_range = self.name.text() == "range";
        match trail.consumption {
            Consumption::Unlisted => None,
            Consumption::Listed => Some("it is used as one"),
            Consumption::Other => Some("other code may need one"),
            _ if is_range => None,
            Consumption::Indexed => Some("it is indexed or reversed"),
            Consumption::Measured if self.is_iterator() => Some("it is measured, tested or read again"),
            _ if mutation::disturbs(self, &trail.reads) => Some("its source changes while it is in use"),
            _ if self.runs_code() && leaves_block(self.call.node, &trail.reads) => {
                Some("it would run too late")
            }
            _ => None,
        }
    }

    fn runs_code(self) -> bool {
        matches!(self.name.text(), "map" | "filter")
    }

    pub fn finding(self, need: &str) -> Finding {
        Finding::new(self.name, format!("`{}` returns no list in Python 3, and {need}", self.name.text()))
    }

    /// Passes the call to `function`.
    pub fn wrap(self, fix: Fix, function: impl Into<Code>) -> Fix {
        let node = self.call.node;
        fix.wrap(node, code![space_before(node), function.into(), "("], ")")
    }

    pub fn listed(self, grade: Grade) -> Fix {
        self.in_list(Fix::new(grade, "Make a list").required())
    }

    pub fn in_list(self, fix: Fix) -> Fix {
        let node = self.call.node;
        // Where a variable hides `list`, a comprehension reads better than `builtins.list`.
        let variable = ["item", "element"].into_iter().find(|name| node.is_free(name));
        match variable.filter(|_| !node.is_free("list")) {
            Some(name) => fix.wrap(node, format!("[{name} for {name} in "), "]"),
            None => self.wrap(fix, builtin("list")),
        }
    }
}

/// Whether the value is read outside the `try` or `with` that it is made in.
fn leaves_block(node: Node, reads: &[Node]) -> bool {
    let guards = |block: &Node| {
        block.fills("try_statement", "body").or(block.fills("with_statement", "body")).is_some()
    };
    node.ancestors()
        .find(guards)
        .is_some_and(|block| reads.iter().any(|read| !block.holds(*read) && read.scope() == node.scope()))
}

/// Keeps new text apart from a keyword that the node touches, as in `if(a or b).has_key(key)`.
pub fn space_before(node: Node) -> &'static str {
    let follows_word = node.file().text()[..node.start() as usize].ends_with(char::is_alphanumeric);
    if follows_word { " " } else { "" }
}

/// A `lambda` of one parameter whose body can move into a comprehension or a loop.
#[derive(Clone, Copy)]
pub struct Lambda {
    pub parameter: Node,
    pub body: Node,
}

impl Lambda {
    /// The first argument of `map` or `filter`.
    pub fn of(call: Call) -> Option<Self> {
        let [function, _] = call.exactly().filter(|_| !call.node.has_comment())?;
        let (parameters, body) = (function.of_kind("lambda")?.field("parameters")?, function.field("body")?);
        let [parameter] = parameters.parts().collect::<Vec<_>>()[..] else { return None };
        // A closure would share the one loop variable.
        let has_closure =
            body.subtree().any(|it| matches!(it.kind(), "lambda" | "generator_expression" | "yield"));
        // As a Python 2 file reads, the loop variable would overwrite any other of its name.
        let scope = call.node.scope();
        let is_taken = |name: Node| call.node.lookup(name.text()).is_some_and(|it| it.scope == scope);
        let is_taken = parameter.subtree().filter(|it| it.is("identifier")).any(is_taken);
        (matches!(parameter.kind(), "identifier" | "tuple_pattern") && !has_closure && !is_taken)
            .then_some(Self { parameter, body })
    }

    /// Whether a fix may copy the body. The rules on laziness would not look at the copy.
    pub fn can_move(self) -> bool {
        !self.body.text().contains('\n') && self.body.subtree().all(|it| Lazy::cast(it).is_none())
    }
}
