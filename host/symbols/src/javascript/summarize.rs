//! Reduces a JavaScript or TypeScript file to its [`Summary`].

use recoat_syntax::{Binding, Document, Node};
use rustc_hash::FxHashMap;

use super::describe::{Describer, has_keyword, is_class, is_function};
use super::types;
use crate::summary::{Base, Expr, Function, Parameter, ParameterKind, Summary, add_value};

struct Summarizer<'a> {
    describer: Describer<'a>,
    summary: Summary,
    /// By the node of each function, what its statements give back.
    results: FxHashMap<u32, Vec<Expr>>,
}

pub(crate) fn summarize(document: &Document, reads_types: bool) -> Summary {
    let mut summarizer = Summarizer {
        describer: Describer::new(document),
        summary: Summary::default(),
        results: FxHashMap::default(),
    };
    summarizer.describer.reads_types = reads_types;
    let mut functions = Vec::new();
    for node in document.tree().root().subtree().filter(|node| node.is_named()) {
        if node.field_name() == "source" {
            summarizer.summary.imports.extend(summarizer.describer.import(node));
        }
        match node.kind() {
            _ if is_class(node) => summarizer.class(node),
            "interface_declaration" | "enum_declaration" if reads_types => {
                summarizer.class(node);
                types::add_parts(&summarizer.describer, node, &mut summarizer.summary);
            }
            _ if is_function(node) && !has_keyword(node, "set") => functions.push(node),
            "return_statement" => summarizer.result(node),
            "throw_statement" => {
                node.parts()
                    .for_each(|thrown| summarizer.summary.add_raised(summarizer.describer.describe(thrown)));
            }
            "export_statement" => _ = summarizer.export(node),
            "assignment_expression" => _ = summarizer.assignment(node),
            "call_expression" => summarizer.summary.imports.extend(summarizer.describer.loaded(node)),
            _ => {}
        }
    }
    functions.into_iter().for_each(|function| summarizer.function(function));
    if reads_types {
        types::add_namespace_members(&summarizer.describer, &mut summarizer.summary);
    }
    summarizer.summary
}

impl<'a> Summarizer<'a> {
    fn class(&mut self, definition: Node<'a>) {
        let describer = &self.describer;
        let class = self.summary.classes.entry(describer.local_name(definition)).or_default();
        let heritage =
            definition.parts().filter(|part| part.kind() == "class_heritage").flat_map(Node::parts);
        for base in heritage.filter(|part| part.kind() != "implements_clause") {
            let base = base.field("value").filter(|_| base.kind() == "extends_clause").unwrap_or(base);
            class.bases.push(Base::new(describer.describe(base), describer.text(base)));
        }
        for member in definition.field("body").into_iter().flat_map(Node::parts) {
            let Some(name) =
                member.field("name").or(member.field("property")).and_then(|name| describer.word(name))
            else {
                continue;
            };
            let value = match (member.field("type"), member.field("value")) {
                _ if has_keyword(member, "set") => Expr::Nothing,
                _ if has_keyword(member, "get") => describer.describe(member).call(),
                _ if is_function(member) => describer.describe(member),
                (Some(annotation), _) => describer.describe_type(annotation),
                (_, Some(value)) => describer.describe(value),
                _ => Expr::Nothing,
            };
            add_value(&mut class.members, name, value);
            // TypeScript makes an attribute of a constructor's parameter that has a modifier.
            for parameter in member.field("parameters").into_iter().flat_map(Node::parts) {
                let is_kept = has_keyword(parameter, "readonly")
                    || parameter.parts().any(|part| part.kind() == "accessibility_modifier");
                if let Some(pattern) =
                    parameter.field("pattern").filter(|pattern| is_kept && pattern.kind() == "identifier")
                {
                    add_value(&mut class.attributes, describer.text(pattern), describer.describe(pattern));
                }
            }
        }
    }

    fn result(&mut self, statement: Node<'a>) {
        let Some(function) = statement.lineage().find(|node| is_function(*node)) else { return };
        let result = statement.parts().next().map_or(Expr::Nothing, |value| self.describer.describe(value));
        self.results.entry(function.id()).or_default().push(result);
    }

    fn function(&mut self, definition: Node<'a>) {
        let describer = &self.describer;
        let declared = definition.field("return_type").and_then(|annotation| annotation.parts().next());
        let promised = declared
            .filter(|generic| generic.field("name").is_some_and(|name| describer.text(name) == "Promise"))
            .and_then(|promise| promise.field("type_arguments")?.parts().next());
        let returns = match (promised.or(declared), definition.field("body")) {
            _ if has_keyword(definition, "*") => Expr::Unknown,
            (Some(annotation), _) => describer.describe_type(annotation),
            (_, Some(body)) if body.kind() != "statement_block" => describer.describe(body),
            _ => Expr::either(self.results.remove(&definition.id()).unwrap_or_default()),
        };
        let parameter = |node: Node| {
            let target = node.field("pattern").or(node.field("left")).unwrap_or(node);
            let is_rest = target.kind() == "rest_pattern";
            let name = target.parts().next().filter(|_| is_rest).unwrap_or(target);
            Parameter {
                name: describer.word(name).unwrap_or_default().into(),
                kind: if is_rest { ParameterKind::MorePositional } else { ParameterKind::Positional },
                has_default: matches!(node.kind(), "assignment_pattern" | "optional_parameter")
                    || node.field("value").is_some(),
            }
        };
        let listed = definition.field("parameters").into_iter().flat_map(Node::parts);
        let function = Function {
            parameters: listed.chain(definition.field("parameter")).map(parameter).collect(),
            returns,
            is_async: promised.is_some() || has_keyword(definition, "async"),
        };
        self.summary.add_function(describer.local_name(definition), function);
    }

    fn export(&mut self, statement: Node<'a>) -> Option<()> {
        // What a TypeScript namespace exports is not the module's.
        statement.parent().filter(|parent| parent.id() == 0)?;
        if has_keyword(statement, "default") || has_keyword(statement, "=") {
            self.export_whole(statement.parts().last()?);
            return Some(());
        }
        let (describer, names) = (&self.describer, &mut self.summary.names);
        let source = statement.field("source").and_then(|source| describer.import(source));
        if has_keyword(statement, "*") {
            self.summary.stars.extend(source.clone());
        }
        for part in statement.parts() {
            match part.kind() {
                "namespace_export" => {
                    add_value(names, describer.word(part.parts().next()?)?, source.clone()?)
                }
                "export_clause" => {
                    for item in part.parts() {
                        let name = item.parts().last()?;
                        add_value(names, describer.word(name)?, describer.describe(name));
                    }
                }
                _ if part.field_name() == "declaration" => {
                    let targets = part.subtree().filter(|node| {
                        let defines = |binding: &Binding| {
                            binding.scope == 0
                                && binding.definitions.first().is_some_and(|first| first.node == node.id())
                        };
                        describer.binding(*node).is_some_and(defines)
                    });
                    targets.for_each(|name| add_value(names, describer.text(name), describer.describe(name)));
                }
                _ => {}
            }
        }
        Some(())
    }

    /// Records a default export or `module.exports`. The properties of an object are exports of their own.
    fn export_whole(&mut self, value: Node<'a>) {
        let describer = &self.describer;
        let constant = describer.binding(value).and_then(|binding| match &binding.definitions[..] {
            [only] => describer.document.tree().node(only.value?),
            _ => None,
        });
        let Some(object) = Some(constant.unwrap_or(value)).filter(|node| node.kind() == "object") else {
            return add_value(&mut self.summary.names, "default", describer.describe(value));
        };
        for property in object.parts() {
            let key = property.field("key").or(property.field("name")).unwrap_or(property);
            if property.kind() == "spread_element" {
                self.summary.stars.extend(property.parts().map(|spread| describer.describe(spread)));
            } else if let Some(name) = describer.word(key) {
                add_value(
                    &mut self.summary.names,
                    name,
                    describer.describe(property.field("value").unwrap_or(property)),
                );
            }
        }
    }

    fn assignment(&mut self, assignment: Node<'a>) -> Option<()> {
        let (target, value) = (assignment.field("left")?, assignment.field("right")?);
        let owner = target.field("object")?;
        let name = self.describer.text(target.field("property")?);
        let is_prototype =
            owner.field("property").is_some_and(|last| self.describer.text(last) == "prototype");
        match (self.describer.text(owner), name) {
            ("module", "exports") => self.export_whole(value),
            ("exports" | "module.exports", _) => {
                add_value(&mut self.summary.names, name, self.describer.describe(value))
            }
            ("this", _) => {
                let Expr::Instance(class) = self.describer.describe(owner) else { return None };
                let Expr::Class(class) = *class else { return None };
                let attributes = &mut self.summary.classes.entry(class).or_default().attributes;
                add_value(attributes, name, self.describer.describe(value));
            }
            _ if is_prototype => {
                self.summary.add_patch(self.describer.describe(owner.field("object")?), name)
            }
            _ => {}
        }
        Some(())
    }
}
