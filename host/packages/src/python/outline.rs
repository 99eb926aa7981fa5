//! What a module defines, in enough detail to recognise a definition in another release.

use std::collections::{BTreeMap, BTreeSet};

use recoat_symbols::Summary;
use recoat_syntax::{Binding, Document, Language, Node};

use crate::python::code::{Code, Reader, Term, is_for_python2};
use crate::python::deprecations::decorators;
use crate::python::library::ModuleFile;
use crate::source::{joined, note};

#[derive(Default)]
pub struct Outline {
    /// By local name, such as `Client.fetch`. A name has one for each place that binds it, apart from Python 2's.
    pub definitions: BTreeMap<String, Vec<Definition>>,
    /// Its `__all__`, if the text spells all of it out.
    pub listed: Option<BTreeSet<String>>,
    /// The modules that it imports with `*`.
    pub stars: Vec<String>,
    /// What it says of its own deprecation.
    pub remarks: Vec<String>,
    /// For a word that it spells as a string in a table or in `__getattr__`, what stands beside that.
    pub mentions: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    Class,
    Function,
    Property,
    #[default]
    Variable,
    Import,
}

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub form: Form,
    /// Its first line, such as `def fetch(self, url)`.
    pub heading: String,
    /// The names of a function's parameters, with their stars. `self` is among them.
    pub parameters: Vec<String>,
    /// Whether the first of those is `self` or `cls`.
    pub is_bound: bool,
    /// Whether a decorator other than Python's own wraps it.
    pub is_decorated: bool,
    pub defaults: BTreeMap<String, Code>,
    /// What a variable is given, what a function hands on and no more, or the base that a class only renames.
    pub value: Option<Code>,
    /// Where a variable's value starts. The names of `a = b = 1` agree on it.
    pub value_offset: Option<u32>,
    /// Whether all that it does is say that it is gone.
    pub only_complains: bool,
    /// The words of its code and its docstring.
    pub words: BTreeSet<String>,
    pub remarks: Vec<String>,
    pub docstring: String,
    /// The paragraphs of its docstring that say what a version changed.
    pub history: Vec<String>,
    /// Its short statements and entries that store a parameter under another name, such as `limit = maximum`.
    pub transfers: Vec<String>,
}

/// A longer statement does more than store a parameter.
const MOST_TRANSFER_BYTES: usize = 100;

impl Outline {
    pub(super) fn read(module: &str, file: &ModuleFile) -> Self {
        let document = Document::new(file.text.clone(), Language::Python, None);
        if document.excess().is_some() {
            return Self::default();
        }
        let reader = Reader { document: &document, module, is_package: file.is_package };
        let (root, names) = (document.tree().root(), document.names());
        let mut outline = Self {
            stars: names.star_imports.iter().map(|star| reader.absolute(star)).collect(),
            remarks: reader.remarks(root),
            listed: names.lookup("__all__", 0).and_then(|_| Summary::of(&document).listed),
            ..Self::default()
        };
        for binding in (0..).map_while(|number| names.binding(number)) {
            if let Some(local) = reader.local_name(binding) {
                let all: Vec<Definition> =
                    binding.definitions.iter().filter_map(|place| reader.definition(place)).collect();
                outline.definitions.entry(local).or_default().extend(all);
            }
        }
        outline.definitions.retain(|_, all| !all.is_empty());
        for string in root.subtree().filter(|node| node.kind() == "string") {
            let word = reader.text(string).trim_matches(['"', '\'']);
            if word.chars().all(is_letter) {
                let said = reader.mention(string);
                said.into_iter()
                    .for_each(|said| outline.mentions.entry(word.to_owned()).or_default().push(said));
            }
        }
        outline
    }

    /// The definitions directly in a class, or with the empty name in the module, each with its last word.
    pub fn members<'a>(&'a self, owner: &str) -> impl Iterator<Item = (&'a str, &'a Definition)> + use<'a> {
        let prefix = if owner.is_empty() { String::new() } else { format!("{owner}.") };
        self.definitions.iter().filter_map(move |(local, all)| {
            Some((local.strip_prefix(&prefix).filter(|word| !word.contains('.'))?, all.first()?))
        })
    }
}

impl<'a> Reader<'a> {
    /// `None` for a variable of a function, or of a class inside one.
    fn local_name(&self, binding: &Binding) -> Option<String> {
        let scope = self.document.tree().node(binding.scope)?;
        matches!(scope.kind(), "module" | "class_definition").then_some(())?;
        let mut local = binding.name.clone();
        for outer in scope.lineage() {
            match outer.kind() {
                "class_definition" => local = joined(self.text(outer.field("name")?), &local),
                "function_definition" => return None,
                _ => {}
            }
        }
        Some(local)
    }

    fn definition(&self, place: &recoat_syntax::Definition) -> Option<Definition> {
        let tree = self.document.tree();
        let name = tree.node(place.node).filter(|name| !is_for_python2(*name, self.document.text()))?;
        let value = place.value.and_then(|id| tree.node(id));
        match place.kind {
            "import" => Some(Definition {
                form: Form::Import,
                value: Some(vec![Term::Global(self.absolute(place.qualified.as_deref()?))]),
                ..Definition::default()
            }),
            "function" => self.function(name.parent()?),
            "class" => self.class(name.parent()?),
            "delete" => None,
            _ => Some(self.variable_of(name, value)),
        }
    }

    fn variable_of(&self, name: Node<'a>, value: Option<Node<'a>>) -> Definition {
        let chained = |outer: &Node<'a>| outer.field("right").filter(|_| outer.kind() == "assignment");
        let Some(value) = std::iter::successors(value, chained).last() else { return Definition::default() };
        let is_lambda = value.kind() == "lambda";
        let telling = value.subtree().filter(|node| self.is_telling_call(*node));
        Definition {
            form: if is_lambda { Form::Function } else { Form::Variable },
            heading: note(&format!("{} = {}", self.text(name), self.text(value))),
            value: self.code(value.field("body").filter(|_| is_lambda).unwrap_or(value)),
            value_offset: Some(value.span().start),
            words: words(self.text(value)),
            remarks: telling
                .filter_map(|call| call.field("arguments"))
                .map(|list| self.prose(list))
                .collect(),
            ..self.signature(value)
        }
    }

    fn signature(&self, function: Node<'a>) -> Definition {
        let mut definition = Definition::default();
        for parameter in function.field("parameters").into_iter().flat_map(Node::parts) {
            let written = self.text(parameter);
            let name = written.split([':', '=']).next().unwrap_or(written).trim();
            let default = parameter.field("value").and_then(|value| self.code(value));
            definition.defaults.extend(default.map(|code| (name.to_owned(), code)));
            definition.parameters.extend((name != "/").then(|| name.to_owned()));
        }
        definition
    }

    /// What functions and classes have in common.
    fn block(&self, node: Node<'a>) -> Option<Definition> {
        let body = node.field("body")?;
        let heading = &self.document.text()[node.span().start as usize..body.span().start as usize];
        Some(Definition {
            heading: note(heading.trim_end().trim_end_matches(':')),
            words: words(self.text(body)),
            remarks: self.remarks(node),
            docstring: self.docstring(node).unwrap_or_default().to_owned(),
            history: self.history(node),
            ..self.signature(node)
        })
    }

    fn function(&self, node: Node<'a>) -> Option<Definition> {
        let decorators = decorators(node, self.document.text());
        let has = |ending: &str| decorators.iter().any(|found| found.word.to_lowercase().ends_with(ending));
        if has("overload") || has("setter") || has("deleter") {
            return None;
        }
        let statements = self.working_statements(node);
        let value = match statements[..] {
            [only] if matches!(only.kind(), "return_statement" | "expression_statement") => {
                only.parts().next()
            }
            _ => None,
        };
        let block = self.block(node)?;
        let owner = node.lineage().skip(1).find(|outer| outer.kind() == "class_definition");
        Some(Definition {
            form: if has("property") { Form::Property } else { Form::Function },
            is_decorated: decorators
                .iter()
                .any(|found| !matches!(found.word, "classmethod" | "staticmethod" | "abstractmethod")),
            is_bound: owner.is_some() && !has("staticmethod"),
            value: value
                .filter(|value| !value.kind().ends_with("assignment"))
                .and_then(|value| self.code(value)),
            only_complains: match statements[..] {
                [] => node.field("body")?.subtree().any(|inner| self.is_telling_call(inner)),
                [only] => only.kind() == "raise_statement" && !block.remarks.is_empty(),
                _ => false,
            },
            transfers: self.transfers(node),
            ..block
        })
    }

    fn class(&self, node: Node<'a>) -> Option<Definition> {
        let mut class = Definition { form: Form::Class, ..self.block(node)? };
        let mut adds_nothing = true;
        for statement in self.working_statements(node) {
            let member = statement.field("definition").unwrap_or(statement);
            let name = member.field("name").map(|name| self.text(name));
            let is_constructor = matches!(name, Some("__init__" | "__new__" | "__init_subclass__"));
            if is_constructor {
                class.remarks.extend(self.remarks(member));
            }
            adds_nothing &= is_constructor && self.working_statements(member).len() <= 1;
        }
        let bases: Vec<Node> = node.field("superclasses").into_iter().flat_map(Node::parts).collect();
        let mut bases = bases.into_iter().filter(|base| base.kind() != "keyword_argument");
        class.value =
            bases.next().filter(|_| adds_nothing && bases.next().is_none()).and_then(|base| self.code(base));
        Some(class)
    }

    /// A body without its docstring, its imports, its warnings and the messages that it builds for them.
    fn working_statements(&self, definition: Node<'a>) -> Vec<Node<'a>> {
        let is_idle = |statement: &Node| match (statement.kind(), statement.parts().next()) {
            ("pass_statement" | "import_statement" | "import_from_statement", _) => true,
            ("expression_statement", Some(inner)) => {
                let is_text = |node: Node| {
                    node.subtree().find(|part| part.kind() == "string").is_some_and(|string| {
                        self.text(string).contains(' ') && string.span().start <= node.span().start + 40
                    })
                };
                matches!(inner.kind(), "string" | "ellipsis")
                    || self.is_telling_call(inner)
                    || (definition.kind() == "function_definition"
                        && inner.kind() == "assignment"
                        && inner.field("right").is_some_and(is_text))
            }
            _ => false,
        };
        definition.field("body").into_iter().flat_map(Node::parts).filter(|part| !is_idle(part)).collect()
    }

    fn transfers(&self, function: Node<'a>) -> Vec<String> {
        let stores = |node: &Node| match node.kind() {
            "assignment" | "pair" => true,
            "call" => node.field("function").is_some_and(|callee| self.text(callee).ends_with(".setdefault")),
            _ => false,
        };
        let texts = function.subtree().filter(stores).map(|node| self.text(node));
        texts.filter(|text| text.len() <= MOST_TRANSFER_BYTES).map(note).collect()
    }
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(text: &str) -> BTreeSet<String> {
    let all: BTreeSet<&str> = text.split(|letter| !is_letter(letter)).filter(|word| word.len() > 2).collect();
    all.into_iter().map(str::to_owned).collect()
}
