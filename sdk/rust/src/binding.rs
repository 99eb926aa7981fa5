//! A variable, as the host resolved it.

use crate::wit::types;
use crate::{BindingKind, File, Node};

pub struct Binding {
    pub kind: BindingKind,
    pub name: String,
    /// For an import on which all definitions agree, the full name, such as `os.path.join`.
    pub qualified: Option<String>,
    /// The function, class, comprehension or file that owns it.
    pub scope: Node,
    pub definitions: Vec<Definition>,
    pub uses: Vec<Node>,
    /// For a name that the file does not define: the modules it imports with `*`, which might.
    pub star_imports: Vec<String>,
}

/// One place that gives a name a value.
pub struct Definition {
    pub node: Node,
    /// `assignment`, `augmented`, `walrus`, `parameter`, `import`, `function`, `class`, `loop`,
    /// `with`, `except`, `pattern` or `delete`. JavaScript has `const`, `let`, `var`, `catch`, `type` and
    /// `type-import` in place of Python's own, and counts `require` as `import`.
    pub kind: String,
    /// What is assigned, a parameter's default, or the function or class itself.
    pub value: Option<Node>,
    pub annotation: Option<Node>,
    pub qualified: Option<String>,
}

impl Binding {
    pub(crate) fn new(file: &'static File, binding: types::Binding) -> Self {
        let node = |id| Node::new(file, id);
        let definition = |definition: types::Definition| Definition {
            node: node(definition.node),
            kind: definition.kind,
            value: definition.value.map(node),
            annotation: definition.annotation.map(node),
            qualified: definition.qualified,
        };
        let stars = binding.attributes.into_iter().filter(|(key, _)| key == "star-import");
        Self {
            kind: binding.kind,
            name: binding.name,
            qualified: binding.qualified,
            scope: node(binding.scope),
            definitions: binding.definitions.into_iter().map(definition).collect(),
            uses: binding.uses.into_iter().map(node).collect(),
            star_imports: stars.map(|(_, module)| module).collect(),
        }
    }

    /// The one value that the variable ever has, if it has only one.
    pub fn value(&self) -> Option<Node> {
        match self.definitions.as_slice() {
            [only] if only.kind != "parameter" => only.value,
            _ => None,
        }
    }
}
