use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method};

use super::strings::{LATIN_1, conversion, decode};
use super::symptoms::{SILENT, stray_bytes};
use crate::seen::{STRINGS, Seen};

rule! {
    /// Guesses that a string which `struct.unpack` gave must be text.
    ///
    /// The codes `s` and `c` give bytes in Python 3, which equal no literal and show as `b'...'`. The tests' run on
    /// Python 2 tells which of the fields are strings. Without one, the rule goes by a comparison with a literal.
    ///
    /// ```python2
    /// import struct
    ///
    /// def is_zone(header):
    ///     magic, count = struct.unpack(">4sl", header)
    ///     return magic == "TZif"
    /// ```
    ///
    /// ```python
    /// import struct
    ///
    /// def is_zone(header):
    ///     magic, count = struct.unpack(">4sl", header)
    ///     magic = magic.decode("latin-1")
    ///     return magic == "TZif"
    /// ```
    id: "guess-unpacked",
    risk: "The field may be binary data, which callers that no test stands for want as bytes.",
    kinds: &["assignment", "subscript"],
    triggers: &["unpack"],
    dialects: &["python2"],
    on_failure: true,
}

/// How many variables and slices are followed back to the call.
const FUEL: u32 = 4;

fn check(node: Node) -> Vec<Finding> {
    let symptoms = [&stray_bytes(), SILENT, &["KeyError", "ValueError"]].concat();
    let guess = || Fix::speculative("Decode the field").symptoms(&symptoms).family("boundaries in latin-1");
    let finding = |place: Node, fix: Fix| Finding::new(place, "This field is now bytes").fix(fix);
    if node.is("subscript") {
        let is_decoded = Method::of_receiver(node).is_some_and(|method| method.name.text() == "decode");
        let is_field = node.field("value").is_some_and(|fields| is_unpacked(fields, FUEL));
        let is_wanted = is_field && !is_decoded && !node.is_target() && is_string(node);
        return Vec::from_iter(is_wanted.then(|| finding(node, decode(guess(), node, LATIN_1))));
    }
    let statement = node.parent().filter(|parent| parent.is("expression_statement"));
    let targets = node.field("left").filter(|left| left.kind().contains("pattern"));
    let (Some(targets), Some(indent)) = (targets, statement.and_then(Node::indent)) else {
        return Vec::new();
    };
    if !node.field("right").is_some_and(|fields| is_unpacked(fields, FUEL)) {
        return Vec::new();
    }
    let decoded = |target: Node| {
        let name = target.text();
        let is_later =
            |other: &Node| other.start() > node.end() && other.is(target.kind()) && other.text() == name;
        let reads: Vec<Node> =
            node.scope().subtree().filter(is_later).filter(|read| !read.is_target()).collect();
        let is_decoded = reads
            .iter()
            .any(|read| Method::of_receiver(*read).is_some_and(|call| call.name.text() == "decode"));
        let line = format!("\n{indent}{name} = {name}{}", conversion(node, "decode", LATIN_1));
        let fix = guess().insert_after(Span::at(node.file().line_at(node.end()).end), line);
        (!is_decoded && reads.first().is_some_and(|read| is_string(*read))).then(|| finding(target, fix))
    };
    targets.parts().filter_map(decoded).collect()
}

/// Whether this is the tuple that `unpack` gave, or a part of it.
fn is_unpacked(fields: Node, fuel: u32) -> bool {
    let inner = match fields.kind() {
        "call" => {
            let name =
                Call::cast(fields).map(|call| call.callee.field("attribute").unwrap_or(call.callee).text());
            return matches!(name, Some("unpack" | "unpack_from"));
        }
        "identifier" => fields.binding().and_then(|variable| variable.definitions.first()?.value),
        "subscript" => fields.field("value"),
        _ => None,
    };
    fuel > 0 && inner.is_some_and(|inner| is_unpacked(inner, fuel - 1))
}

fn is_string(field: Node) -> bool {
    let meets_literal = || {
        field.parent().is_some_and(|outer| outer.is("comparison_operator") && outer.child("string").is_some())
    };
    Seen::of(field).map_or_else(meets_literal, |seen| seen.is_always(STRINGS))
}
