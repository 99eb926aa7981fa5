//! Uses of the builtins that Python 3 removed.

use recoat_sdk::prelude::*;
use recoat_sdk::python;

use crate::survey;

/// Those that a rule asks about. The survey looks for the project's own definitions of them.
pub const REMOVED: [&str; 4] = ["basestring", "unichr", "unicode", "xrange"];

/// An expression that would fail on the target: `name` or `__builtin__.name`.
#[derive(Clone, Copy)]
pub struct Removed {
    pub node: Node,
    pub name: &'static str,
}

impl Removed {
    /// The use that an identifier makes of one of `names`, unless the code has a fallback for it.
    pub fn cast(identifier: Node, names: &[&str]) -> Option<Self> {
        let name = Some(identifier.text()).filter(|name| names.contains(name))?;
        let node = match identifier.parent().filter(|_| identifier.field_name() == "attribute") {
            Some(attribute) => {
                Some(attribute).filter(|it| it.means(&format!("__builtin__.{name}")) && !it.is_target())?
            }
            None => {
                let binding = identifier.binding().filter(|binding| binding.kind == BindingKind::Builtin)?;
                let is_imported =
                    binding.star_imports.iter().any(|module| survey::module_defines(module, name));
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
        let fix = Fix::new(grade, format!("Use `{new}`")).required();
        let fix = fix.replace(self.node, if is_alias { code![new] } else { code![builtin(new)] });
        if self.node.is("attribute") { fix.drop_import(import("__builtin__")) } else { fix }
    }
}
