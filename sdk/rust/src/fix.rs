//! Building a fix out of edits, imports and file operations.

use crate::wit::types::{self, FileOperation, Piece};
use crate::{Grade, Node, Place, Span};

/// A module or a name in one. In [`Code`] it stands for whatever the file calls it: the host
/// reuses an import or adds one, under a name that is free.
#[derive(Clone)]
pub struct Import(types::ImportRef);

/// `import module`.
pub fn import(module: &str) -> Import {
    Import(types::ImportRef { module: module.to_owned(), name: None, attributes: Vec::new() })
}

/// One of Python's builtins, spelled `builtins.name` where a variable hides it.
pub fn builtin(name: &str) -> Import {
    import("builtins").name(name)
}

impl Import {
    /// `from module import name`.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.0.name = Some(name.to_owned());
        self
    }

    #[must_use]
    pub fn attribute(mut self, key: &str, value: &str) -> Self {
        self.0.attributes.push((key.to_owned(), value.to_owned()));
        self
    }
}

/// New text, in which imports are still placeholders. See [`code!`](crate::code).
#[derive(Clone, Default)]
pub struct Code(Vec<Piece>);

impl Code {
    #[must_use]
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }
}

impl From<&str> for Code {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<Node> for Code {
    fn from(node: Node) -> Self {
        node.text().into()
    }
}

impl From<Import> for Code {
    fn from(import: Import) -> Self {
        Self(vec![Piece::Imported(import.0)])
    }
}

/// Applied whole or not at all. Keep edits small: fixes whose edits do not overlap are applied
/// together, and an edit that copies a node's text has to wait for the fixes inside that node.
#[derive(Clone)]
#[must_use]
pub struct Fix(pub(crate) types::Fix);

impl Fix {
    pub fn new(grade: Grade, title: impl Into<String>) -> Self {
        let (group, files, operations, attributes) = Default::default();
        Self(types::Fix { title: title.into(), grade, required: false, group, files, operations, attributes })
    }

    /// The same behaviour, by reasoning the rule can do.
    pub fn safe(title: impl Into<String>) -> Self {
        Self::new(Grade::Safe, title)
    }

    /// Right unless something the rule cannot see is unusual.
    pub fn risky(title: impl Into<String>) -> Self {
        Self::new(Grade::Risky, title)
    }

    /// A guess, or a deliberate change of behaviour.
    pub fn speculative(title: impl Into<String>) -> Self {
        Self::new(Grade::Speculative, title)
    }

    /// Says that the old form cannot work on the target.
    pub fn required(self) -> Self {
        self.required_if(true)
    }

    pub fn required_if(mut self, required: bool) -> Self {
        self.0.required = required;
        self
    }

    pub fn has_edits(&self) -> bool {
        self.0.files.iter().any(|file| !file.edits.is_empty())
    }

    pub fn grade(&self) -> Grade {
        self.0.grade
    }

    /// Lowers the grade to `grade`, if it is higher.
    pub fn at_best(mut self, grade: Grade) -> Self {
        self.0.grade = self.0.grade.max(grade);
        self
    }

    /// The plugin's fixes that share a group are kept or rejected together.
    pub fn group(mut self, group: impl Into<String>) -> Self {
        self.0.group = Some(group.into());
        self
    }

    /// Strings of which a failure that this fix cures would hold one, in `Class: message`.
    /// The search tries such fixes first. Tabs join parts that must all be there.
    pub fn symptoms(mut self, symptoms: &[&str]) -> Self {
        let earlier = self.0.attributes.extract_if(.., |(key, _)| key == "symptoms").map(|(_, lines)| lines);
        let all: Vec<String> = earlier.chain(symptoms.iter().map(|line| (*line).to_owned())).collect();
        self.attribute("symptoms", &all.join("\n"))
    }

    /// How much likelier this guess is than a usual one, from 0.01 to 10. The search goes by that too.
    pub fn likelihood(self, factor: f64) -> Self {
        self.attribute("likelihood", &factor.to_string())
    }

    /// Has the search try this guess only for a failure that its own statement raised.
    pub fn where_raised(self) -> Self {
        self.attribute("where-raised", "")
    }

    /// Names the fixes that often pay only together, so that the search also tries them as one.
    /// By default those are a rule's fixes with the same title.
    pub fn family(self, family: &str) -> Self {
        self.attribute("family", family)
    }

    pub fn attribute(mut self, key: &str, value: &str) -> Self {
        self.0.attributes.push((key.to_owned(), value.to_owned()));
        self
    }

    fn file(&mut self, path: Option<String>) -> &mut types::FileEdits {
        let index = self.0.files.iter().position(|file| file.path == path).unwrap_or_else(|| {
            let (edits, add_imports, drop_imports) = Default::default();
            self.0.files.push(types::FileEdits { path, edits, add_imports, drop_imports });
            self.0.files.len() - 1
        });
        &mut self.0.files[index]
    }

    fn edit(mut self, path: Option<String>, span: Span, code: Code) -> Self {
        self.file(path).edits.push(types::Edit { span, replacement: code.0 });
        self
    }

    pub fn replace(self, place: impl Place, code: impl Into<Code>) -> Self {
        self.edit(place.path(), place.span(), code.into())
    }

    pub fn delete(self, place: impl Place) -> Self {
        self.replace(place, Code::default())
    }

    pub fn insert_before(self, place: impl Place, code: impl Into<Code>) -> Self {
        self.edit(place.path(), Span::at(place.span().start), code.into())
    }

    pub fn insert_after(self, place: impl Place, code: impl Into<Code>) -> Self {
        self.edit(place.path(), Span::at(place.span().end), code.into())
    }

    pub fn wrap(self, place: impl Place, before: impl Into<Code>, after: impl Into<Code>) -> Self {
        self.insert_before(place, before).insert_after(place, after)
    }

    /// Adds an import to the finding's file, though no edit names it.
    pub fn add_import(mut self, import: Import) -> Self {
        self.file(None).add_imports.push(import.0);
        self
    }

    /// Removes an import from the finding's file, if the kept edits leave it unused.
    pub fn drop_import(mut self, import: Import) -> Self {
        self.file(None).drop_imports.push(import.0);
        self
    }

    pub fn create_file(mut self, path: &str, text: &str) -> Self {
        self.0.operations.push(FileOperation::Create((path.to_owned(), text.to_owned())));
        self
    }

    pub fn move_file(mut self, from: &str, to: &str) -> Self {
        self.0.operations.push(FileOperation::Move((from.to_owned(), to.to_owned())));
        self
    }

    pub fn delete_file(mut self, path: &str) -> Self {
        self.0.operations.push(FileOperation::Delete(path.to_owned()));
        self
    }
}
