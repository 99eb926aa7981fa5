//! What a Python expression names, through imports and aliases.

use crate::{BindingKind, Node};

impl Node {
    /// The expression inside any redundant parentheses.
    pub fn unwrapped(self) -> Self {
        let inner = |node: &Self| node.of_kind("parenthesized_expression")?.parts().next();
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The expression with any redundant parentheses around it.
    pub fn wrapped(self) -> Self {
        self.ancestors().take_while(|node| node.is("parenthesized_expression")).last().unwrap_or(self)
    }

    /// The name of the builtin that this identifier reads, in Python 2 or 3.
    pub fn builtin(self) -> Option<&'static str> {
        (self.of_kind("identifier")?.binding()?.kind == BindingKind::Builtin).then(|| self.text())
    }

    /// Whether this reads the builtin `name`. It asks the host only if the text matches.
    pub fn is_builtin(self, name: &str) -> bool {
        self.text() == name && self.builtin().is_some()
    }

    /// Every full name that this identifier or chain of attributes may stand for, such as
    /// `os.path.join` or `builtins.eval`. There are several after a fallback import or a `*` import.
    pub fn meanings(self) -> Vec<String> {
        if self.file().root().is("program") {
            return crate::javascript::meaning(self).into_iter().collect();
        }
        let mut suffix = String::new();
        let mut head = self.unwrapped();
        while let (true, Some(object), Some(name)) =
            (head.is("attribute"), head.field("object"), head.field("attribute"))
        {
            suffix = format!(".{}{suffix}", name.text());
            head = object.unwrapped();
        }
        let Some(binding) = head.of_kind("identifier").and_then(Self::binding) else { return Vec::new() };
        let roots: Vec<String> = match binding.kind {
            BindingKind::Builtin => vec![format!("builtins.{}", binding.name)],
            BindingKind::Unknown => {
                binding.star_imports.iter().map(|module| format!("{module}.{}", binding.name)).collect()
            }
            _ => {
                // `except ImportError: yaml = None` leaves the import as the name's only real value.
                let real = binding
                    .definitions
                    .iter()
                    .filter(|it| it.kind != "delete" && !it.value.is_some_and(|v| v.is("none")));
                real.map(|definition| definition.qualified.clone()).collect::<Option<_>>().unwrap_or_default()
            }
        };
        let mut meanings: Vec<String> = roots.into_iter().map(|root| root + &suffix).collect();
        meanings.dedup();
        meanings
    }

    /// The full name that this stands for, if there is exactly one.
    pub fn qualified(self) -> Option<String> {
        <[String; 1]>::try_from(self.meanings()).ok().map(|[only]| only)
    }

    /// Whether this may stand for a full name.
    pub fn means(self, qualified: &str) -> bool {
        let node = self.unwrapped();
        let other_attribute = node.is("attribute")
            && node.field("attribute").is_some_and(|name| Some(name.text()) != qualified.rsplit('.').next());
        !other_attribute && node.meanings().iter().any(|meaning| meaning == qualified)
    }

    /// The expressions that read one of the full `names` by way of this identifier, each with the name
    /// it reads. That is the identifier, or the attribute that it names, or for the `b` of
    /// `from a import b as c`, each use of `c`. Over all identifiers, each read comes up once.
    pub fn references(self, names: &[&'static str]) -> Vec<(Self, &'static str)> {
        let word = self.text();
        let ends_in_word = |name: &&str| {
            // This runs on every identifier, so the cheap test comes first.
            name.len().checked_sub(word.len() + 1).is_some_and(|dot| name.as_bytes()[dot] == b'.')
                && name.ends_with(word)
        };
        let Some(parent) = self.parent().filter(|_| names.iter().any(ends_in_word)) else {
            return Vec::new();
        };
        let reads = match parent.kind() {
            "dotted_name" => {
                let alias = parent.fills("aliased_import", "name").and_then(|entry| entry.field("alias"));
                let binding = alias.filter(|alias| alias.text() != word).and_then(Self::binding);
                // Two imports may share an alias, as an attempt and its fallback do.
                let is_listed = |qualified: &str| names.contains(&qualified);
                let first = binding.and_then(|binding| {
                    binding.definitions.iter().find(|it| it.qualified.as_deref().is_some_and(is_listed))
                });
                binding
                    .filter(|_| first.map(|it| it.node) == alias)
                    .map_or_else(Vec::new, |it| it.uses.clone())
            }
            "aliased_import" => Vec::new(),
            "attribute" if self.field_name() == "attribute" => vec![parent],
            _ => vec![self],
        };
        let named = |read: Self| {
            let meanings = read.meanings();
            let name =
                names.iter().copied().filter(ends_in_word).find(|name| meanings.iter().any(|it| it == name));
            name.map(|name| (read, name))
        };
        reads.into_iter().filter(|read| !read.is_target()).filter_map(named).collect()
    }

    /// Whether this expression is assigned to or deleted, not read.
    pub fn is_target(self) -> bool {
        let wraps = |node: &Self| {
            matches!(
                node.kind(),
                "pattern_list" | "tuple_pattern" | "list_pattern" | "list_splat_pattern" | "expression_list"
            ) || matches!(node.kind(), "parenthesized_expression" | "tuple" | "list")
        };
        let target = self.ancestors().take_while(wraps).last().unwrap_or(self);
        target.parent().is_some_and(|parent| match parent.kind() {
            "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
                target.field_name() == "left"
            }
            kind => matches!(kind, "delete_statement" | "as_pattern_target"),
        })
    }

    /// The statement that this node is or is part of.
    pub fn statement(self) -> Option<Self> {
        let in_block =
            |node: &Self| node.parent().is_some_and(|parent| matches!(parent.kind(), "block" | "module"));
        std::iter::once(self).chain(self.ancestors()).find(in_block)
    }

    /// The function, lambda, class or module whose body holds this node.
    pub fn scope(self) -> Self {
        let is_owner = |node: &Self| {
            matches!(node.kind(), "function_definition" | "class_definition" | "lambda")
                && node.field("body").is_some_and(|body| body.holds(self))
        };
        self.ancestors().find(is_owner).unwrap_or(self.file().root())
    }
}
