//! What each name in a file refers to.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Builtin,
    /// Every definition is an import.
    Import,
    Local,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Definition {
    pub node: u32,
    pub kind: &'static str,
    pub value: Option<u32>,
    pub annotation: Option<u32>,
    pub qualified: Option<String>,
}

/// One variable. Nodes are given by their ids.
#[derive(Clone, Debug)]
pub struct Binding {
    pub kind: BindingKind,
    pub name: String,
    pub scope: u32,
    pub definitions: Vec<Definition>,
    pub uses: Vec<u32>,
}

impl Binding {
    /// What is imported, if all definitions agree on that.
    pub fn qualified(&self) -> Option<&str> {
        let first = self.definitions.first()?.qualified.as_deref()?;
        self.definitions.iter().all(|other| other.qualified.as_deref() == Some(first)).then_some(first)
    }
}

#[derive(Debug)]
pub(crate) struct Scope {
    pub node: u32,
    pub parent: Option<usize>,
    /// Whether the scopes inside this one see its names. A Python class's are hidden.
    pub encloses: bool,
    pub names: FxHashMap<String, u32>,
}

#[derive(Debug, Default)]
pub struct Names {
    pub(crate) bindings: Vec<Binding>,
    pub(crate) scopes: Vec<Scope>,
    /// For each node, the scope in which it is evaluated.
    pub(crate) scope_of: Vec<u32>,
    pub(crate) binding_of: FxHashMap<u32, u32>,
    /// Modules whose names are all imported, and which may so define any name that is not bound.
    pub star_imports: Vec<String>,
}

impl Names {
    pub fn binding(&self, number: u32) -> Option<&Binding> {
        self.bindings.get(number as usize)
    }

    /// The variable that an identifier reads or defines.
    pub fn resolve(&self, node: u32) -> Option<u32> {
        self.binding_of.get(&node).copied()
    }

    /// The file's own variable that `name` would mean at a node.
    pub fn lookup(&self, name: &str, at: u32) -> Option<u32> {
        self.visible(*self.scope_of.get(at as usize)? as usize)
            .find_map(|scope| scope.names.get(name).copied())
    }

    /// The scopes that code in `scope` can see, innermost first.
    pub(crate) fn visible(&self, scope: usize) -> impl Iterator<Item = &Scope> {
        std::iter::successors(self.scopes.get(scope), |scope| self.scopes.get(scope.parent?))
            .enumerate()
            .filter(|(depth, scope)| *depth == 0 || scope.encloses)
            .map(|(_, scope)| scope)
    }
}
