//! Uses of the builtins that Python 3 removed.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call};

/// An expression that would fail on the target: `name` or `__builtin__.name`.
#[derive(Clone, Copy)]
pub struct Removed {
    pub node: Node,
    pub name: &'static str,
}

impl Removed {
    /// The use that an identifier makes of one of `names`, unless the code has a fallback for it.
    #[inline]
    pub fn cast(identifier: Node, names: &[&str]) -> Option<Self> {
        // A dozen rules ask this of every identifier, and a length costs less than a text.
        let length = (identifier.end() - identifier.start()) as usize;
        let name = names
            .iter()
            .any(|it| it.len() == length)
            .then(|| identifier.text())
            .filter(|it| names.contains(it))?;
        let node = match identifier.parent().filter(|_| identifier.field_name() == "attribute") {
            Some(attribute) => {
                Some(attribute).filter(|it| it.means(&format!("__builtin__.{name}")) && !it.is_target())?
            }
            None => {
                let binding = identifier.binding().filter(|binding| binding.kind == BindingKind::Builtin)?;
                let is_imported = !binding.star_imports.is_empty()
                    && index::origin(identifier) != Some(&format!("builtins.{name}"));
                (!is_imported).then_some(identifier)?
            }
        };
        (!python::is_guarded(node)).then_some(Self { node, name })
    }

    pub fn finding(self) -> Finding {
        Finding::new(self.node, format!("Python 3 has no `{}`", self.name))
    }

    /// A required fix that puts another builtin in its place.
    pub fn rename(self, new: &str, grade: Grade) -> Fix {
        // At the top level, the right side of `range = range` still reads the builtin.
        let alias = self.node.fills("assignment", "right").and_then(|it| it.field("left")?.binding());
        let is_alias =
            alias.is_some_and(|it| it.name == new && it.definitions.len() == 1 && it.scope.is("module"));
        self.replace(
            Fix::new(grade, format!("Use `{new}`")),
            if is_alias { code![new] } else { code![builtin(new)] },
        )
    }

    /// Makes `fix` a required one that puts `code` in its place.
    pub fn replace(self, fix: Fix, code: impl Into<Code>) -> Fix {
        let fix = fix.required().replace(self.node, code);
        if self.node.is("attribute") { fix.drop_import(import("__builtin__")) } else { fix }
    }
}

/// Whether a class, or a tuple of classes, is the second argument of `isinstance` or `issubclass`.
pub fn is_instance_check(classes: Node) -> bool {
    Call::of_argument(classes.wrapped()).is_some_and(|(call, index)| {
        index == 1 && matches!(call.callee.builtin(), Some("isinstance" | "issubclass"))
    })
}

/// Whether an expression is the right side of `in` or `not in`.
pub fn is_searched(node: Node) -> bool {
    let comparison = node.parent().filter(|it| it.is("comparison_operator") && it.end() == node.end());
    comparison
        .and_then(|it| it.fields("operators").last())
        .is_some_and(|it| matches!(it.kind(), "in" | "not in"))
}

/// Removes one of several items from a display. `can_unwrap` lets a tuple of one become its item.
pub fn drop_item(fix: Fix, item: Node, can_unwrap: bool) -> Option<Fix> {
    let display = item.parent()?;
    let rest: Vec<Node> = display.parts().filter(|part| *part != item).collect();
    Some(match (&rest[..], item.previous_part()) {
        (&[only], _) if display.is("tuple") => {
            let (open, close) = if can_unwrap { ("", "") } else { ("(", ",)") };
            fix.replace(Span::new(display.start(), only.start()), open)
                .replace(Span::new(only.end(), display.end()), close)
        }
        (_, Some(previous)) => fix.delete(Span::new(previous.end(), item.end())),
        (_, None) => fix.delete(Span::new(item.start(), item.next_part()?.start())),
    })
}

/// Whether an expression is cheap and has no effect, so that it may be written twice.
pub fn is_repeatable(expression: Node) -> bool {
    expression.subtree().all(|node| match node.kind() {
        "call" => Call::cast(node).is_some_and(|call| call.callee.is_builtin("len")),
        "yield" | "lambda" | "for_in_clause" | "comment" | "named_expression" => false,
        _ => true,
    }) && !expression.text().contains('\n')
}
