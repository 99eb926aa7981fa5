//! Renames a keyword that a call gets from a dictionary, as in `connect(**options)`.

use recoat_model::{Edit, FileEdits};
use recoat_syntax::Node;

use crate::code::{File, callee_of};
use crate::repair::{Remedy, Repair};

const KEYWORD_IN_DICTIONARY: Remedy = Remedy {
    rule: "keyword-in-dictionary",
    title: "Rename the key",
    reason: "The new version has another keyword in its place, and the call gets it from a dictionary.",
};

/// One for each dictionary that is unpacked among the nodes, and to which the file gives the old key.
pub fn repairs(file: &File, nodes: &[Node], old: &str, new: &str) -> Vec<Repair> {
    let repair = |splat: &Node| {
        let dictionary = splat.parts().next()?;
        let is_same = |node: &Node| {
            let variable = |node: Node| file.document.names().resolve(node.id());
            node.kind() == dictionary.kind()
                && file.text(*node) == file.text(dictionary)
                && variable(*node) == variable(dictionary)
        };
        let keys = file.nodes().filter(is_same).flat_map(|node| keys_at(file, node));
        let renamed = keys.filter(|key| file.text(*key).trim_matches(['"', '\'']) == old);
        let edits: Vec<Edit> =
            renamed.map(|key| Edit { span: key.span(), text: file.text(key).replace(old, new) }).collect();
        let edits = (!edits.is_empty()).then(|| FileEdits { edits, ..FileEdits::default() })?;
        KEYWORD_IN_DICTIONARY.at(file, splat.span(), format!("the keyword `{old}`"), edits)
    };
    nodes.iter().filter(|node| node.kind() == "dictionary_splat").filter_map(repair).collect()
}

/// The keys that one mention of a dictionary reads or writes.
fn keys_at<'a>(file: &File, dictionary: Node<'a>) -> Vec<Node<'a>> {
    let Some(outer) = dictionary.parent() else { return Vec::new() };
    match (outer.kind(), dictionary.field_name()) {
        ("assignment", "left") => outer.field("right").map(|value| keys_of(file, value)).unwrap_or_default(),
        ("subscript", "value") => Vec::from_iter(outer.field("subscript").filter(is_string)),
        ("comparison_operator", _) => outer.parts().filter(is_string).collect(),
        ("attribute", "object") => {
            let list = outer
                .parent()
                .filter(|call| callee_of(*call) == Some(outer))
                .and_then(|call| call.field("arguments"));
            let first = list.and_then(|list| list.parts().next()).filter(is_string);
            first.into_iter().chain(list.into_iter().flat_map(|list| keys_of(file, list))).collect()
        }
        _ => keys_of(file, dictionary),
    }
}

fn is_string(node: &Node) -> bool {
    node.kind() == "string"
}

/// Those of `{"key": value}`, of `dict(key=value)`, or of the arguments of `update`.
fn keys_of<'a>(file: &File, value: Node<'a>) -> Vec<Node<'a>> {
    match value.kind() {
        "dictionary" | "argument_list" => value.parts().flat_map(|part| keys_of(file, part)).collect(),
        "pair" => Vec::from_iter(value.field("key").filter(is_string)),
        "keyword_argument" => Vec::from_iter(value.field("name")),
        "call" if callee_of(value).is_some_and(|callee| file.text(callee) == "dict") => {
            value.field("arguments").map(|list| keys_of(file, list)).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_keys_of_the_unpacked_dictionary_are_renamed() {
        let code = |key: &str| {
            format!(
                "def f(wait):\n    o = {{'{key}': wait, 'x': {{'wait': 1}}}}\n    o.update({key}=2)\n    \
                 if '{key}' not in o: o['{key}'] = 'wait'\n    dial(**o)\ndef g():\n    o = dict(wait=1)\n"
            )
        };
        let file = File::of("a.py", &code("wait"));
        let [repair] = &repairs(&file, &file.nodes_at(5), "wait", "timeout")[..] else { panic!() };
        assert_eq!(repair.applied_to(&code("wait")), code("timeout"));
    }
}
