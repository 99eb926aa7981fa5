//! Reads the value that a type annotation declares.

use recoat_syntax::Node;

use super::describe::{Describer, attribute};
use crate::summary::Expr;

impl<'a> Describer<'a> {
    /// `None` if the annotation leaves it to the value that is assigned, as `Final` and `TypeAlias` do.
    pub(super) fn declared(&self, annotation: Node<'a>) -> Option<Expr> {
        let is_silent = matches!(self.last_word(annotation), "Final" | "ClassVar" | "TypeAlias");
        (!is_silent).then(|| self.annotated(annotation))
    }

    fn annotated(&self, node: Node<'a>) -> Expr {
        self.try_annotated(node).unwrap_or(Expr::Unknown)
    }

    fn try_annotated(&self, node: Node<'a>) -> Option<Expr> {
        self.fuel.spend()?;
        Some(match node.kind() {
            "type" | "parenthesized_expression" => self.annotated(node.parts().next()?),
            "union_type" | "binary_operator" => Expr::either(node.parts().map(|part| self.annotated(part))),
            "generic_type" => self.generic(node.parts().next()?, node.parts().nth(1)?.parts())?,
            "subscript" => self.generic(node.parts().next()?, node.parts().skip(1))?,
            "string" => {
                let text = self.text(node).trim_matches(['"', '\'']);
                let text =
                    text.strip_prefix("Optional[").and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
                Expr::either(text.split('|').map(|name| self.named(name.trim(), node)))
            }
            _ => self.named(self.text(node), node),
        })
    }

    fn generic(&self, head: Node<'a>, mut arguments: impl Iterator<Item = Node<'a>>) -> Option<Expr> {
        Some(match self.last_word(head) {
            "Optional" | "Union" => Expr::either(arguments.map(|argument| self.annotated(argument))),
            "Annotated" | "ClassVar" | "Final" => self.annotated(arguments.next()?),
            "Type" | "type" => match self.annotated(arguments.next()?) {
                Expr::Instance(class) => *class,
                _ => Expr::Unknown,
            },
            _ => self.annotated(head),
        })
    }

    /// An instance of the class that a dotted name means at a place. The name may come from a string.
    fn named(&self, dotted: &str, at: Node<'a>) -> Expr {
        self.try_named(dotted, at).unwrap_or(Expr::Unknown)
    }

    fn try_named(&self, dotted: &str, at: Node<'a>) -> Option<Expr> {
        if dotted == "None" {
            return Some(Expr::Nothing);
        } else if !dotted.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.') {
            return None;
        } else if dotted.rsplit('.').next() == Some("Self") {
            let class = at.lineage().find(|node| node.kind() == "class_definition")?;
            return Some(Expr::Class(self.local_name(class)).instance());
        }
        let (names, mut words) = (self.document.names(), dotted.split('.'));
        let head = words.next()?;
        let written = at.subtree().find_map(|node| names.resolve(node.id()));
        let mut class = match written.or_else(|| names.lookup(head, at.id())) {
            Some(number) => self.variable(names.binding(number)?),
            None => self.unbound(head, false),
        };
        for word in words {
            self.fuel.spend()?;
            class = attribute(class, word);
        }
        Some(class.instance())
    }
}
