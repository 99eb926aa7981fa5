//! Reads what setup.py spells out. The script is never run.

use std::collections::{BTreeSet, HashMap};

use recoat_parse::python::{Scan, nesting, parse};
use recoat_parse::{Dialect, Node};

use super::requirements::without_comment;
use crate::contents::{Contents, Entry, Item, Place, Text, of_extra};
use crate::declared::Group;
use crate::error::Error;
use crate::list::{Layout, List};
use crate::source::Source;

/// Python itself stops there.
const DEEPEST: u32 = 200;

pub fn read(source: &Source) -> Contents {
    let text = &source.text;
    let invalid = |line: u32, reason: String| Error::Syntax {
        path: source.path.into(),
        line,
        format: "Python",
        reason,
    };
    if nesting(text) > DEEPEST {
        return Contents {
            faults: vec![invalid(1, format!("its brackets nest over {DEEPEST} deep"))],
            ..Contents::default()
        };
    }
    let tree = parse(text, &Scan::new(text, false), Dialect::Python3, &[], true);
    let script = Script::new(source, tree.root());
    let damaged = tree.root().subtree().find(|node| node.kind() == "ERROR" || node.is_missing());
    let fault = damaged.map(|node| invalid(script.line(node), "it cannot be parsed from here on".into()));
    let mut contents = Contents { faults: Vec::from_iter(fault), ..Contents::default() };
    let runtime = script.parts(script.setting("install_requires"));
    let is_plain_list = |part: &&Part| is_list(part.node) && !part.is_conditional;
    contents.runtime = runtime.iter().find(is_plain_list).map(|part| Place::List(list(part.node)));
    contents.opening = runtime.is_empty().then(|| script.last_keyword()).flatten().map(Place::Keyword);
    script.declare(&runtime, (Group::Runtime, None), &mut contents);
    script.declare(
        &script.parts(script.setting("tests_require")),
        (Group::Dev("test".into()), None),
        &mut contents,
    );
    for (key, value) in script.extras() {
        match key {
            Some(key) => script.declare(&script.parts(vec![value]), of_extra(key), &mut contents),
            None => contents.manifest.computed.push(script.line(value)),
        }
    }
    let pythons = script.parts(script.setting("python_requires"));
    contents.support.requirement =
        Vec::from_iter(pythons.iter().filter_map(|part| script.spelled_out(part.node))).join("||");
    contents.support.classifiers =
        Vec::from_iter(tree.root().subtree().filter_map(|node| script.content(node))).join("\n");
    if let [only] = pythons.as_slice() {
        contents.pythons.extend(script.content(only.node).map(|content| source.span_of(content)));
    }
    contents.classifiers = script
        .parts(script.setting("classifiers"))
        .iter()
        .filter_map(|part| script.classifiers(part))
        .collect();
    contents.manifest.computed.sort_unstable();
    contents.manifest.computed.dedup();
    contents
}

/// An expression that gives all or some of a setting's value.
#[derive(Clone, Copy)]
struct Part<'a> {
    node: Node<'a>,
    is_conditional: bool,
}

fn is_list(node: Node) -> bool {
    matches!(node.kind(), "list" | "tuple" | "set")
}

struct Script<'a> {
    source: &'a Source<'a>,
    root: Node<'a>,
    /// What is assigned or added to each name, attribute or item, anywhere in the script.
    given: HashMap<&'a str, Vec<Node<'a>>>,
}

impl<'a> Script<'a> {
    fn new(source: &'a Source<'a>, root: Node<'a>) -> Self {
        let mut script = Self { source, root, given: HashMap::new() };
        for node in root.subtree() {
            if let Some((target, value)) = script.addition(node) {
                script.given.entry(target.text(&source.text)).or_default().push(value);
            }
        }
        script
    }

    fn text(&self, node: Node) -> &'a str {
        node.text(&self.source.text)
    }

    fn line(&self, node: Node) -> u32 {
        self.source.line(node.span().range().start)
    }

    /// The target and the value of an assignment, or of a call such as `target.append(value)`.
    fn addition(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        if matches!(node.kind(), "assignment" | "augmented_assignment") {
            return node.field("left").zip(node.field("right"));
        }
        let (target, method) = self.method_call(node)?;
        let value = node.field("arguments")?.parts().last()?;
        matches!(method, "append" | "extend" | "insert" | "add" | "update").then_some((target, value))
    }

    fn method_call(&self, node: Node<'a>) -> Option<(Node<'a>, &'a str)> {
        let function = node.field("function").filter(|function| function.kind() == "attribute")?;
        Some((function.field("object")?, self.text(function.field("attribute")?)))
    }

    /// What lies between a string's quotes, unless the string computes some of it.
    fn content(&self, node: Node) -> Option<&'a str> {
        let is_plain = node.kind() == "string" && node.subtree().all(|part| part.kind() != "interpolation");
        let written = Some(self.text(node).trim_start_matches(char::is_alphabetic)).filter(|_| is_plain)?;
        let quotes = if written.starts_with("\"\"\"") || written.starts_with("'''") { 3 } else { 1 };
        written.get(quotes..written.len().checked_sub(quotes)?)
    }

    /// The value of a string, or of several that stand side by side.
    fn spelled_out(&self, node: Node) -> Option<String> {
        match node.kind() {
            "concatenated_string" => node.parts().map(|part| self.content(part)).collect(),
            _ => self.content(node).map(str::to_owned),
        }
    }

    /// The key and the value of a keyword argument, a dictionary's entry, or an addition to an item.
    fn keyed(&self, node: Node<'a>) -> Option<(Option<&'a str>, Node<'a>)> {
        match node.kind() {
            "keyword_argument" => Some((Some(self.text(node.field("name")?)), node.field("value")?)),
            "pair" => Some((self.content(node.field("key")?), node.field("value")?)),
            _ => {
                let (target, value) = self.addition(node)?;
                Some((self.content(target.field("subscript")?), value))
            }
        }
    }

    /// Options often reach `setup` through a dictionary, so a key counts wherever it is given.
    fn setting(&self, name: &str) -> Vec<Node<'a>> {
        let keyed = self.root.subtree().filter_map(|node| self.keyed(node));
        keyed.filter(|(key, _)| *key == Some(name)).map(|(_, value)| value).collect()
    }

    /// Follows names, sums and choices down to the expressions that they are made of, in the script's order.
    fn parts(&self, values: Vec<Node<'a>>) -> Vec<Part<'a>> {
        let part = |node: Node<'a>, is_chosen: bool| Part {
            node,
            is_conditional: is_chosen || self.is_under_if(node),
        };
        let mut waiting = Vec::from_iter(values.into_iter().map(|node| part(node, false)));
        let (mut seen, mut found) = (BTreeSet::new(), Vec::new());
        while let Some(current) = waiting.pop() {
            if !seen.insert(current.node.id()) {
                continue;
            }
            match self.made_of(current.node) {
                Some(inner) => {
                    waiting.extend(inner.into_iter().map(|node| part(node, current.is_conditional)))
                }
                None => found.push(current),
            }
            if is_list(current.node) {
                waiting.extend(current.node.parts().map(|node| part(node, current.is_conditional)));
            }
        }
        found.sort_by_key(|part| part.node.id());
        found
    }

    fn made_of(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        let operator = node.field("operator").map(|operator| self.text(operator));
        match node.kind() {
            "identifier" | "attribute" | "subscript" => self.given.get(self.text(node)).cloned(),
            "parenthesized_expression" | "list_splat" | "dictionary_splat" => Some(node.parts().collect()),
            "conditional_expression" => Some(node.parts().step_by(2).collect()),
            // A sum with a string in it builds one requirement from pieces.
            "binary_operator"
                if operator == Some("+") && node.parts().all(|side| side.kind() != "string") =>
            {
                Some(node.parts().collect())
            }
            "assignment" => Some(vec![node.field("right")?]),
            "call" if matches!(self.text(node.field("function")?), "list" | "tuple" | "set" | "sorted") => {
                Some(node.field("arguments")?.parts().take(1).collect())
            }
            "call" => {
                let (object, method) = self.method_call(node)?;
                matches!(method, "split" | "splitlines" | "strip" | "copy").then(|| vec![object])
            }
            _ => None,
        }
    }

    fn is_under_if(&self, node: Node) -> bool {
        node.lineage().any(|outer| match outer.kind() {
            "if_statement" => {
                outer.field("condition").is_some_and(|test| !self.text(test).contains("__name__"))
            }
            kind => matches!(kind, "conditional_expression" | "except_clause"),
        })
    }

    /// Each extra's name, unless that is computed, and its value.
    fn extras(&self) -> Vec<(Option<&'a str>, Node<'a>)> {
        let (values, mut extras) = (self.setting("extras_require"), Vec::new());
        for Part { node, .. } in self.parts(values.clone()) {
            let is_dict_call = node.field("function").is_some_and(|function| self.text(function) == "dict");
            let holder = if is_dict_call {
                node.field("arguments")
            } else {
                Some(node).filter(|node| node.kind() == "dictionary")
            };
            match holder {
                Some(holder) => {
                    extras.extend(holder.parts().map(|entry| self.keyed(entry).unwrap_or((None, entry))))
                }
                None => extras.push((None, node)),
            }
        }
        let is_to_extras = |node: &Node<'a>| {
            let holder = self.addition(*node).and_then(|(target, _)| target.field("value"));
            holder.is_some_and(|holder| values.iter().any(|value| self.text(*value) == self.text(holder)))
        };
        extras.extend(self.root.subtree().filter(is_to_extras).filter_map(|node| self.keyed(node)));
        extras
    }

    fn declare(
        &self,
        parts: &[Part<'a>],
        (group, condition): (Group, Option<&str>),
        contents: &mut Contents,
    ) {
        for part in parts.iter().filter(|part| !is_list(part.node)) {
            let Some(content) = self.content(part.node) else {
                contents.manifest.computed.push(self.line(part.node));
                continue;
            };
            let condition = condition.map(unescaped);
            for line in content
                .lines()
                .map(|line| without_comment(line).trim())
                .filter(|line| !["", "\\"].contains(line))
            {
                let text = Text { value: &unescaped(line), ..Text::of(self.source, line) };
                // The script may do anything with a string before it hands it over, so a strange one is no error.
                match Entry::read(self.source, text, &group, condition.as_deref()) {
                    Ok(mut entry) => {
                        entry.declared.is_conditional = part.is_conditional;
                        entry.item = if content.contains('\n') {
                            Some(Item::Listed(Layout::Lines, self.source.span_of(line)))
                        } else {
                            let is_listed = part.node.parent().is_some_and(is_list);
                            is_listed.then(|| Item::Listed(Layout::Quoted, part.node.span().range()))
                        };
                        contents.entries.push(entry);
                    }
                    Err(_) => contents.manifest.computed.push(self.line(part.node)),
                }
            }
        }
    }

    fn classifiers(&self, part: &Part<'a>) -> Option<List> {
        if is_list(part.node) {
            return Some(list(part.node));
        }
        let content = self.content(part.node).filter(|content| content.contains('\n'))?;
        let items = content.lines().map(|line| self.source.span_of(line.trim())).collect();
        Some(List { layout: Layout::Lines, start: self.source.span_of(content).start, items })
    }

    /// The last argument of the call to `setup`, if all of its options are given there.
    fn last_keyword(&self) -> Option<std::ops::Range<usize>> {
        let is_setup = |function: Node| self.text(function).rsplit('.').next() == Some("setup");
        let call = self.root.subtree().find(|node| node.field("function").is_some_and(is_setup))?;
        let arguments = Vec::from_iter(call.field("arguments")?.parts());
        let last = arguments
            .last()
            .filter(|_| arguments.iter().all(|argument| argument.kind() == "keyword_argument"))?;
        Some(last.span().range())
    }
}

fn list(node: Node) -> List {
    let items = node.parts().map(|item| item.span().range()).collect();
    List { layout: Layout::Quoted, start: node.span().range().start + 1, items }
}

fn unescaped(content: &str) -> String {
    content.replace("\\\"", "\"").replace("\\'", "'")
}
