//! Sorts expressions into sets that must all be text or all be bytes, because their values meet.

use std::collections::BTreeMap;

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::numbers::operation;
use super::strings::{KEEPING, Kind, is_plain, is_slice, mark_as_bytes, native_literal};

/// The methods of strings and patterns whose arguments have the type of their receiver.
pub const MATCHING: [&str; 20] = [
    "count",
    "endswith",
    "find",
    "findall",
    "finditer",
    "index",
    "join",
    "lstrip",
    "match",
    "partition",
    "replace",
    "rfind",
    "rpartition",
    "rsplit",
    "rstrip",
    "search",
    "split",
    "startswith",
    "strip",
    "sub",
];

/// A list of strings counts as one of them.
pub struct Flows {
    root: Node,
    /// For each node under the root, another of its set. The first of a set stands for it.
    links: Vec<usize>,
}

impl Flows {
    pub fn new(root: Node) -> Self {
        let mut flows = Self { root, links: (0..root.subtree().count()).collect() };
        let mut named = BTreeMap::<(u32, &str), Node>::new();
        for node in root.subtree() {
            if let Some(name) = variable(node) {
                flows.join(node, *named.entry(name).or_insert(node));
            }
            for pair in meeting(node).unwrap_or_default().windows(2) {
                flows.join(pair[0], pair[1]);
            }
        }
        flows
    }

    fn set(&self, node: Node) -> usize {
        let mut index = (node.id() - self.root.id()) as usize;
        while self.links[index] != index {
            index = self.links[index];
        }
        index
    }

    fn join(&mut self, a: Node, b: Node) {
        let (a, b) = (self.set(a), self.set(b));
        self.links[a.max(b)] = a.min(b);
    }

    /// The sets of several members, each in document order.
    pub fn sets(&self) -> impl Iterator<Item = Vec<Node>> {
        let mut sets = BTreeMap::<usize, Vec<Node>>::new();
        for node in self.root.subtree().filter(|it| it.is_named()) {
            sets.entry(self.set(node)).or_default().push(node);
        }
        sets.into_values().filter(|set| set.len() > 1)
    }

    /// Adds the edits that suit everything that meets one of `sources` to bytes.
    pub fn convert_with(&self, fix: Fix, sources: &[Node]) -> Fix {
        let sets = self.sets().filter(|set| sources.iter().any(|it| set.contains(it)));
        sets.flatten().fold(fix, |fix, node| to_bytes(fix.clone(), node).unwrap_or(fix))
    }
}

/// Adds the edit that a member needs when its set becomes bytes, if it needs one.
pub fn to_bytes(fix: Fix, node: Node) -> Option<Fix> {
    if matches!(node.kind(), "string" | "concatenated_string") {
        return Some(mark_as_bytes(fix, &native_literal(node)?));
    }
    if let Some(call) = Call::cast(node).filter(|it| it.callee.is_builtin("chr")) {
        let [number] = call.exactly()?;
        return Some(fix.replace(call.callee, builtin("bytes")).wrap(number, "[", "]"));
    }
    let (call, _) = Call::of_argument(node).filter(|(call, _)| call.callee.is_builtin("ord"))?;
    let is_loop_variable = node.of_kind("identifier").and_then(Node::binding).is_some_and(is_item);
    ((is_loop_variable || (node.is("subscript") && !is_slice(node))) && !call.node.has_comment())
        .then(|| without_ord(fix, call, node))
}

pub fn without_ord(fix: Fix, call: Call, item: Node) -> Fix {
    fix.delete(Span::new(call.node.start(), item.start())).delete(Span::new(item.end(), call.node.end()))
}

/// Whether a variable holds an item of a sequence.
pub fn is_item(binding: &Binding) -> bool {
    let is_indexed = |value: Node| value.is("subscript") && !is_slice(value);
    binding.definitions.iter().any(|it| it.kind == "loop" || it.value.is_some_and(is_indexed))
}

/// What tells a variable or an attribute from others.
fn variable(node: Node) -> Option<(u32, &'static str)> {
    match node.kind() {
        "attribute" if is_plain(node) && node.field_name() != "function" => {
            Some((node.enclosing("class_definition").map_or(0, Node::id), node.text()))
        }
        "identifier" if node.field_name() != "attribute" => {
            Some((node.binding().filter(|it| !it.definitions.is_empty())?.scope.id(), node.text()))
        }
        _ => None,
    }
}

/// The expressions that `node` makes meet.
fn meeting(node: Node) -> Option<Vec<Node>> {
    let with_self = |others: &[Node]| Some([&[node], others].concat());
    let parts = || node.parts().collect::<Vec<_>>();
    if let Some((left, operator, right)) = operation(node) {
        return match operator {
            "+" => with_self(&[left, right]),
            "*" | "%" if Kind::of(left) != Some(Kind::Other) => with_self(&[left]),
            _ => None,
        };
    }
    match node.kind() {
        "assignment" | "for_statement" | "for_in_clause" => {
            Some(vec![node.field("left").filter(|it| !it.kind().contains("pattern"))?, node.field("right")?])
        }
        "default_parameter" | "comparison_operator" => {
            Some(parts().into_iter().filter(|it| !matches!(it.kind(), "none" | "integer")).collect())
        }
        "parenthesized_expression" | "boolean_operator" | "list" => with_self(&parts()),
        "tuple" if node.parts().all(|it| it.is("string")) => with_self(&parts()),
        "conditional_expression" => with_self(&[node.parts().next()?, node.parts().last()?]),
        "list_comprehension" | "generator_expression" => with_self(&[node.field("body")?]),
        "subscript" if !node.field("subscript")?.is("string") => with_self(&[node.field("value")?]),
        "call" => called(Method::cast(node)?),
        _ => None,
    }
}

fn called(method: Method) -> Option<Vec<Node>> {
    let (name, mut all) = (method.name.text(), method.call.positional());
    let receiver = Some(method.receiver).filter(|it| it.qualified().is_none());
    if receiver.is_none() && !method.receiver.means("re") {
        return None;
    }
    match name {
        "compile" => all.truncate(1),
        "append" | "extend" | "write" => {}
        // One stream can hold both binary fields and text.
        "read" => return None,
        _ if MATCHING.contains(&name) => {
            all.truncate(if name == "replace" || name == "sub" || receiver.is_none() { 2 } else { 1 })
        }
        _ if KEEPING.contains(&name) || matches!(name, "group" | "splitlines" | "readline" | "getvalue") => {
            all.clear()
        }
        _ => return None,
    }
    let is_number = matches!(name, "count" | "find" | "rfind" | "index" | "startswith" | "endswith");
    all.extend(receiver.into_iter().chain((!is_number).then_some(method.call.node)));
    Some(all)
}
