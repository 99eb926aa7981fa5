//! Notes where a Python file may make names at run time, and how its functions are called.

use std::collections::{BTreeMap, BTreeSet};

use recoat_symbols::Expr;
use recoat_syntax::{Document, Node};

use crate::python::deprecations::{Decorator, decorators, deprecation};
use crate::source::Notes;

/// Words by which a module reaches its own namespace, or changes how its submodules are found.
const MODULE_TRICKS: [&str; 7] =
    ["__path__", "_convert", "_convert_", "exec", "global_enum", "globals", "meta_path"];
/// These do the same at the top of a module, or in the body of a class.
const SCOPE_TRICKS: [&str; 2] = ["locals", "vars"];
/// Words by which a class gives itself, its heirs or its instances any member.
const CLASS_TRICKS: [&str; 7] = [
    "__dict__",
    "__getattr__",
    "__getattribute__",
    "__init_subclass__",
    "__metaclass__",
    "__setattr__",
    "__slots__",
];
/// Decorators that add no member of an ordinary name to a class.
const PLAIN_DECORATORS: [&str; 6] = [
    "dataclass",
    "deprecated",
    "final",
    "python_2_unicode_compatible",
    "runtime_checkable",
    "total_ordering",
];

struct Annotator<'a> {
    document: &'a Document,
    notes: Notes,
    /// For each function, its lists of parameters, each with whether it is a mere overload.
    signatures: BTreeMap<String, BTreeSet<(bool, String)>>,
    classes: Vec<String>,
    /// Whether the module sets members by computed names on what may be any of its classes.
    sets_any_member: bool,
}

pub(super) fn annotate(document: &Document) -> Notes {
    let mut annotator = Annotator {
        document,
        notes: Notes::default(),
        signatures: BTreeMap::new(),
        classes: Vec::new(),
        sets_any_member: false,
    };
    for node in document.tree().root().subtree() {
        match node.kind() {
            "module" | "class_definition" | "function_definition" => annotator.definition(node),
            "identifier" => annotator.word(node),
            "exec_statement" => _ = annotator.notes.open.insert(String::new()),
            _ => {}
        }
    }
    annotator.finish()
}

impl Annotator<'_> {
    fn local_name(&self, definition: Node) -> String {
        match Expr::of(self.document, definition) {
            Expr::Class(local) | Expr::Function(local) => local,
            _ => String::new(),
        }
    }

    fn definition(&mut self, node: Node) {
        let (text, local) = (self.document.text(), self.local_name(node));
        let decorators = decorators(node, text);
        let has = |word: &str| decorators.iter().any(|decorator| decorator.word == word);
        if let Some(note) = deprecation(self.document, node, &decorators).filter(|_| !has("overload")) {
            let class = local.strip_suffix(".__init__").or(local.strip_suffix(".__new__"));
            self.notes.deprecations.entry(class.unwrap_or(&local).to_owned()).or_insert(note);
        }
        if let Some(parameters) = node.field("parameters") {
            let is_method = enclosing(node, &["class_definition", "function_definition"])
                .is_some_and(|owner| owner.kind() == "class_definition");
            self.notes.bound.extend((is_method && !has("staticmethod")).then(|| local.clone()));
            self.signatures
                .entry(local)
                .or_default()
                .insert((has("overload"), parameters.text(text).to_owned()));
        } else if node.kind() == "class_definition" {
            let is_plain = |decorator: &Decorator| PLAIN_DECORATORS.contains(&decorator.word);
            let has_metaclass = node.field("superclasses").is_some_and(|bases| {
                let bases = bases.text(text);
                bases.contains("metaclass") && !bases.contains("ABCMeta")
            });
            if has_metaclass || !decorators.iter().all(is_plain) {
                self.notes.open.insert(local.clone());
            }
            if has_metaclass || !decorators.is_empty() {
                self.notes.unsure_calls.insert(local.clone());
            }
            self.classes.push(local);
        }
    }

    fn word(&mut self, node: Node) {
        let text = self.document.text();
        let word = node.text(text);
        let is_module_trick = MODULE_TRICKS.contains(&word)
            || (word == "modules"
                && node.parent().is_some_and(|parent| parent.text(text).ends_with("sys.modules")));
        if is_module_trick {
            self.notes.open.insert(String::new());
        }
        if word == "setattr" || SCOPE_TRICKS.contains(&word) || CLASS_TRICKS.contains(&word) {
            self.trick(node, word);
        }
    }

    fn trick(&mut self, node: Node, word: &str) {
        // A function's name belongs to the scope around the function.
        let node = node.parent().filter(|_| node.field_name() == "name").unwrap_or(node);
        let class = enclosing(node, &["class_definition"]).map(|class| self.local_name(class));
        let is_in_function = enclosing(node, &["function_definition"]).is_some();
        self.sets_any_member |= word == "setattr" && class.is_none();
        match class {
            Some(class) => _ = self.notes.open.insert(class),
            None if !is_in_function => _ = self.notes.open.insert(String::new()),
            None => {}
        }
    }

    fn finish(mut self) -> Notes {
        for (function, lists) in self.signatures {
            let real = lists.iter().filter(|(is_overload, _)| !is_overload).count();
            if real > 1 || (real == 0 && lists.len() > 1) {
                self.notes.unsure_calls.insert(function);
            }
        }
        if self.sets_any_member {
            self.notes.open.extend(self.classes);
        }
        let bindings = (0..).map_while(|number| self.document.names().binding(number));
        for binding in bindings.filter(|binding| binding.scope == 0) {
            if binding.definitions.iter().any(|definition| definition.kind == "delete") {
                self.notes.deleted.insert(binding.name.clone());
            }
        }
        self.notes
    }
}

fn enclosing<'a>(node: Node<'a>, kinds: &[&str]) -> Option<Node<'a>> {
    node.lineage().skip(1).find(|ancestor| kinds.contains(&ancestor.kind()))
}
