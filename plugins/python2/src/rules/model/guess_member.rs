use recoat_sdk::prelude::*;
use recoat_sdk::python::{Str, remove_items};

rule! {
    /// Guesses that a member which a builtin or a syntax tree no longer has can be dropped or renamed.
    ///
    /// That is a name in a list from which a wrapper copies special methods, or an attribute that raises where it is read.
    ///
    /// ```python2
    /// for name in ("__getitem__", "__getslice__", "__len__"):
    ///     setattr(Wrapper, name, getattr(list, name))
    /// ```
    ///
    /// ```python
    /// for name in ("__getitem__", "__len__"):
    ///     setattr(Wrapper, name, getattr(list, name))
    /// ```
    id: "guess-member",
    risk: "Other code may need the name in that list.",
    kinds: &["string", "attribute"],
    triggers: &["slice", "div", "cmp", "coerce", "hex", "long", "nonzero", "oct", ".id", "args", "string"],
    dialects: &["python2"],
    on_failure: true,
}

/// Without their underscores, since a loop often adds those.
const GONE: [&str; 14] = [
    "cmp", "coerce", "delslice", "div", "getslice", "hex", "idiv", "long", "nonzero", "oct", "rcmp", "rdiv",
    "setslice", "unicode",
];

/// The class that lacks an attribute, the attribute, and its successor. With none, it is always `None`.
const CHANGED: [(&str, &str, Option<&str>); 7] = [
    ("arg", "id", Some("arg")),
    ("array.array", "fromstring", Some("frombytes")),
    ("array.array", "tostring", Some("tobytes")),
    ("Call", "kwargs", None),
    ("Call", "starargs", None),
    ("ClassDef", "kwargs", None),
    ("ClassDef", "starargs", None),
];

fn check(node: Node) -> Option<Finding> {
    let fixes = Str::cast(node).map_or_else(|| attribute(node), listed)?;
    Some(Finding::new(node, "Python 3 may have no member of this name").fix(fixes))
}

fn listed(literal: Str) -> Option<Fix> {
    let name = literal.body().trim_matches('_');
    let item = literal.node.fills("pair", "key").unwrap_or(literal.node);
    let list = item
        .parent()
        .filter(|list| matches!(list.kind(), "dictionary" | "list" | "tuple" | "expression_list"))?;
    let items: Vec<Node> = list.parts().collect();
    // A tuple that is left with one item would lose its comma.
    if !GONE.contains(&name) || items.len() < 3 {
        return None;
    }
    let symptom = format!("has no attribute '__{name}__'");
    let reflected = format!("has no attribute '__r{name}__'");
    remove_items(Fix::speculative("Drop the name").symptoms(&[&symptom, &reflected]), &items, &[item])
}

fn attribute(node: Node) -> Option<Fix> {
    let (object, name) = (node.field("object")?, node.field("attribute")?);
    let rows = || CHANGED.iter().filter(|(_, old, _)| *old == name.text() && !node.is_target());
    let (_, old, new) = rows().next()?;
    let symptoms: Vec<String> =
        rows().map(|(class, ..)| format!("'{class}' object has no attribute '{old}'")).collect();
    let guess = |title: String| {
        Fix::speculative(title)
            .symptoms(&symptoms.iter().map(String::as_str).collect::<Vec<_>>())
            .where_raised()
    };
    Some(match new {
        Some(new) => guess(format!("Use `{new}`")).replace(name, *new),
        None => guess("Take it to be `None`".into())
            .insert_before(object, code![builtin("getattr"), "("])
            .replace(Span::new(object.end(), node.end()), format!(", \"{old}\", None)")),
    })
}
