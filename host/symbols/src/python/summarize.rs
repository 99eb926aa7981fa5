//! Reduces a Python file to its [`Summary`].

use std::collections::BTreeSet;

use recoat_syntax::{Binding, Document, Node};
use rustc_hash::FxHashMap;

use super::describe::{Describer, enclosing_definition};
use crate::summary::{Base, Expr, Function, Parameter, ParameterKind, Summary, add_value};

struct Summarizer<'a> {
    describer: Describer<'a>,
    summary: Summary,
    /// By the node of each function, what its statements give back.
    results: FxHashMap<u32, Vec<Expr>>,
}

pub(crate) fn summarize(document: &Document) -> Summary {
    let mut summarizer = Summarizer {
        describer: Describer::new(document),
        summary: Summary::default(),
        results: FxHashMap::default(),
    };
    let mut functions = Vec::new();
    for node in document.tree().root().subtree().filter(|node| node.is_named()) {
        match node.kind() {
            "class_definition" => summarizer.class(node),
            "function_definition" if !summarizer.describer.is_accessor(node) => functions.push(node),
            "raise_statement" => _ = summarizer.raise(node),
            "return_statement" | "yield" => summarizer.result(node),
            "assignment" => _ = summarizer.assignment(node),
            "call" => _ = summarizer.setattr(node),
            "import_statement" | "import_from_statement" => summarizer.import(node),
            _ => {}
        }
    }
    functions.into_iter().for_each(|function| summarizer.function(function));
    (0..)
        .map_while(|number| document.names().binding(number))
        .for_each(|binding| summarizer.variable(binding));
    summarizer.summary
}

impl<'a> Summarizer<'a> {
    fn class(&mut self, definition: Node<'a>) {
        let describer = &self.describer;
        let class = self.summary.classes.entry(describer.local_name(definition)).or_default();
        let mut has_metaclass = describer.document.names().lookup("__metaclass__", 0).is_some()
            && definition.field("superclasses").is_none_or(|list| list.parts().next().is_none());
        let mut bases = Vec::new();
        for argument in definition.field("superclasses").into_iter().flat_map(Node::parts) {
            let callee = argument.field("function").map(|callee| describer.last_word(callee));
            match argument.kind() {
                "keyword_argument" => has_metaclass |= describer.text(argument).starts_with("metaclass"),
                "subscript" => bases.extend(argument.field("value")),
                // six and future both spell a metaclass in this way.
                "call" if callee == Some("with_metaclass") => {
                    has_metaclass = true;
                    bases.extend(argument.field("arguments").into_iter().flat_map(Node::parts).skip(1));
                }
                _ => bases.push(argument),
            }
        }
        let known = class.bases.len();
        for base in bases.into_iter().map(|base| Base::new(describer.describe(base), describer.text(base))) {
            if !class.bases[..known].contains(&base) {
                class.bases.push(base);
            }
        }
        if has_metaclass {
            add_value(&mut class.members, "__metaclass__", Expr::Unknown);
        }
    }

    fn result(&mut self, node: Node<'a>) {
        let Some(function) = enclosing_definition(node) else { return };
        let result = match node.parts().next() {
            _ if node.kind() == "yield" => Expr::Unknown,
            Some(value) => self.describer.describe(value),
            None => Expr::Nothing,
        };
        self.results.entry(function.id()).or_default().push(result);
    }

    fn raise(&mut self, statement: Node<'a>) -> Option<()> {
        let first = statement.parts().next()?;
        // Python 2 lists a value after the class.
        let raised = if first.kind() == "expression_list" { first.parts().next()? } else { first };
        self.summary.add_raised(self.describer.describe(raised));
        Some(())
    }

    fn function(&mut self, definition: Node<'a>) {
        let declared =
            definition.field("return_type").and_then(|node| self.describer.refueled().declared(node));
        let evident = || Expr::either(self.results.remove(&definition.id()).unwrap_or_default());
        let function = Function {
            returns: declared.unwrap_or_else(evident),
            parameters: self.parameters(definition),
            is_async: definition.children().next().is_some_and(|first| first.kind() == "async"),
        };
        self.summary.add_function(self.describer.local_name(definition), function);
    }

    fn parameters(&self, function: Node<'a>) -> Vec<Parameter> {
        let (mut all, mut plain_kind) = (Vec::<Parameter>::new(), ParameterKind::PositionalOrKeyword);
        for parameter in function.field("parameters").into_iter().flat_map(Node::parts) {
            let text = self.describer.text(parameter);
            let kind = if text == "/" {
                all.iter_mut().for_each(|earlier| earlier.kind = ParameterKind::Positional);
                continue;
            } else if text.starts_with("**") {
                ParameterKind::MoreKeywords
            } else if text.starts_with('*') {
                plain_kind = ParameterKind::Keyword;
                ParameterKind::MorePositional
            } else {
                plain_kind
            };
            let name = parameter.subtree().find(|node| node.kind() == "identifier");
            all.extend(name.map(|name| Parameter {
                name: self.describer.text(name).into(),
                kind,
                has_default: parameter.field("value").is_some(),
            }));
        }
        all
    }

    fn assignment(&mut self, assignment: Node<'a>) -> Option<()> {
        let left = assignment.field("left")?;
        let mut targets = vec![left];
        while let Some(target) = targets.pop() {
            match target.kind() {
                "pattern_list" | "tuple_pattern" | "list_pattern" => targets.extend(target.parts()),
                "attribute" => {
                    let name = self.describer.text(target.field("attribute")?);
                    self.set(target.field("object")?, name, Some(assignment).filter(|_| target == left));
                }
                _ => {}
            }
        }
        Some(())
    }

    fn setattr(&mut self, call: Node<'a>) -> Option<()> {
        call.field("function").filter(|callee| self.describer.text(*callee) == "setattr")?;
        let mut arguments = call.field("arguments")?.parts();
        let (owner, name) = (arguments.next()?, self.word_in_string(arguments.next()?)?);
        self.set(owner, name, arguments.next());
        Some(())
    }

    fn set(&mut self, owner: Node<'a>, name: &str, value: Option<Node<'a>>) {
        let describer = &self.describer;
        match describer.describe(owner) {
            Expr::Instance(class) => {
                let Expr::Class(class) = *class else { return };
                let declared = value.and_then(|value| describer.refueled().declared(value.field("type")?));
                let value = declared.or_else(|| Some(describer.describe(value?))).unwrap_or(Expr::Unknown);
                add_value(&mut self.summary.classes.entry(class).or_default().attributes, name, value);
            }
            owner => self.summary.add_patch(owner, name),
        }
    }

    fn import(&mut self, statement: Node<'a>) {
        for item in statement.parts() {
            let imported = match (item.kind(), item.field_name()) {
                ("wildcard_import", _) => statement.field("module_name"),
                ("aliased_import", _) => item.field("name"),
                (_, "name") => Some(item),
                _ => None,
            };
            let Some(imported) = imported.and_then(|part| self.describer.imported(part)) else { continue };
            if item.kind() == "wildcard_import" {
                self.summary.stars.push(imported.clone());
            }
            self.summary.imports.insert(imported);
        }
    }

    fn variable(&mut self, binding: &Binding) {
        let Some(scope) = self.describer.node(binding.scope).filter(|_| !binding.definitions.is_empty())
        else {
            return;
        };
        let values = match scope.kind() {
            "module" => &mut self.summary.names,
            "class_definition" => {
                &mut self.summary.classes.entry(self.describer.local_name(scope)).or_default().members
            }
            _ => return,
        };
        add_value(values, &binding.name, self.describer.refueled().definitions(binding));
        if binding.scope == 0 && binding.name == "__all__" {
            self.summary.listed = self.listed(binding);
        }
    }

    /// The names in `__all__`. `None` if any part of it is computed.
    fn listed(&self, all: &Binding) -> Option<BTreeSet<String>> {
        let mut pending = Vec::new();
        for definition in &all.definitions {
            pending.push(self.describer.node(definition.node)?.parent()?.field("right")?);
        }
        for method in all.uses.iter().filter_map(|id| self.describer.node(*id)?.parent()) {
            if method.kind() == "attribute" {
                let call = method
                    .parent()
                    .filter(|_| matches!(self.describer.last_word(method), "append" | "extend"));
                pending.push(call?.field("arguments")?);
            }
        }
        let mut names = BTreeSet::new();
        while let Some(node) = pending.pop() {
            match node.kind() {
                "list"
                | "tuple"
                | "expression_list"
                | "argument_list"
                | "binary_operator"
                | "parenthesized_expression" => pending.extend(node.parts()),
                _ => _ = names.insert(self.word_in_string(node)?.to_owned()),
            }
        }
        Some(names)
    }

    fn word_in_string(&self, node: Node) -> Option<&'a str> {
        let quoted = Some(self.describer.text(node)).filter(|_| node.kind() == "string")?;
        let word = quoted.trim_start_matches(['u', 'r']).trim_matches(['"', '\'']);
        word.chars().all(|c| c.is_alphanumeric() || c == '_').then_some(word)
    }
}
