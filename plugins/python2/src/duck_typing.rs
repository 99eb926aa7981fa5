//! Tells a fallback for Python 3 from a `try` that only asks what kind of object it has.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Type, is_guarded};

/// Whether the code has another way for Python 3 than this old attribute, which goes by one of `successors` there.
///
/// Python 2 code often calls `value.iteritems()` and catches `AttributeError` to see whether it has a mapping. Left as
/// it is, that would take every mapping for something else, with no error.
pub fn has_other_way(attribute: Node, successors: &[&str]) -> bool {
    is_guarded(attribute) && !is_duck_typing(attribute, successors)
}

/// Whether a fix must still raise `AttributeError` for other kinds of object.
pub fn is_duck_typing(attribute: Node, successors: &[&str]) -> bool {
    // Only a question about the version is put to a builtin, a module or a literal.
    let is_unknown =
        |value: Node| value.builtin().is_none() && value.qualified().is_none() && Type::of(value).is_none();
    let is_successor = |name: Node| {
        successors.contains(&name.text()) && (name.field_name() == "attribute" || name.builtin().is_some())
    };
    let asks_for_kind = |body: Node| {
        let Some(attempt) = body.fills("try_statement", "body") else { return false };
        let mut other_ways = attempt.parts().filter(|part| *part != body).flat_map(Node::subtree);
        !other_ways.any(is_successor) && !is_guarded(attempt)
    };
    attribute.file().is_python2()
        && attribute.field("object").is_some_and(is_unknown)
        && attribute.ancestors().any(asks_for_kind)
        && is_guarded(attribute)
}
