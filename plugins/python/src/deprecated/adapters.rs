//! Makes up, at each use, for a successor that is called differently or gives something else.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence};
use recoat_table_engine::Row;

/// Adds to `fix` what one use of the old name needs. `None` if that cannot be done.
pub fn adapt(fix: Fix, row: Row, usage: Node) -> Option<Fix> {
    let call = Call::of_callee(usage);
    match (row.owner(), row.word()) {
        ("cgi", "escape") => escape(fix, usage),
        ("fractions", "gcd") => Some(signed_gcd(fix, row, usage)),
        ("inspect", "getargspec") => {
            Some(call.into_iter().fold(fix, |fix, call| old_argspec(fix, row, call.node)))
        }
        // These now take or give bytes, or read files more strictly.
        ("base64" | "configparser", _) if usage.file().is_python2() => Some(fix.at_best(Grade::Risky)),
        // It was a subclass of its successor, which a check of an object's class can tell.
        ("configparser", _) if call.is_none() && usage.parent()?.field_name() != "superclasses" => {
            Some(fix.at_best(Grade::Risky))
        }
        ("distutils.version", _) => Some(super::versions::adapt(fix, row, usage)),
        ("unittest", "findTestCases") => match call?.arguments()[..] {
            [_] if !call?.has_splat() && call?.positional().len() == 1 => Some(fix),
            // The default prefix is often spelled out.
            [first, prefix]
                if matches!(prefix.text(), "'test'" | "\"test\"") && !call?.list.has_comment() =>
            {
                Some(fix.delete(Span::new(first.end(), prefix.end())))
            }
            _ => None,
        },
        // An assertion is left in the form that people and tools recognise, and Python 2 has an `os.getcwd`
        // too, which gives bytes. So neither gets code for two versions.
        ("unittest.TestCase", _) | ("os", "getcwdu") => (!row.is_successor_too_new()).then_some(fix),
        (_, "getiterator") if usage.file().is_python2() => Some(call.into_iter().fold(fix, listed)),
        // Python 2 knew fewer entities, and none without its semicolon.
        (_, "unescape") if usage.file().is_python2() => Some(fix.at_best(Grade::Risky)),
        _ => Some(fix),
    }
}

/// Python 2's `getiterator` made a list, which matters unless a loop takes it.
fn listed(fix: Fix, call: Call) -> Fix {
    let looped = call.node.fills("for_statement", "right").or(call.node.fills("for_in_clause", "right"));
    if looped.is_some() { fix } else { fix.wrap(call.node, code![builtin("list"), "("], ")") }
}

/// `cgi.escape` escaped no quotes by default, and only double ones on request. `html.escape` escapes both kinds.
fn escape(fix: Fix, usage: Node) -> Option<Fix> {
    let call = Call::of_callee(usage).filter(|call| !call.has_splat() && call.list.is("argument_list"));
    let quote = call.and_then(|call| call.argument(1, "quote"));
    match (call, quote.map(Node::text)) {
        (Some(call), None) => Some(fix.insert_after(*call.arguments().last()?, ", quote=False")),
        (_, Some("False" | "None" | "0")) => Some(fix),
        // Before Python 3.12, an f-string cannot hold both kinds of quote.
        _ if usage.enclosing("interpolation").is_some() => None,
        (Some(call), Some("True" | "1")) => {
            Some(fix.replace(quote?, "False").insert_after(call.node, r#".replace('"', "&quot;")"#))
        }
        _ => {
            let rest = r#"(s, False).replace('"', "&quot;" if quote else '"'))"#;
            Some(fix.wrap(usage, "(lambda s, quote=False: ", rest))
        }
    }
}

/// `fractions.gcd` gave its result the sign of the last operand that is not zero. `math.gcd` gives it none.
fn signed_gcd(fix: Fix, row: Row, usage: Node) -> Fix {
    // Behind a fallback, either function may be the one that runs.
    let (open, close) = if row.is_successor_too_new() { ("abs(", ")") } else { ("", "") };
    let is_plain = |operand: &Node| matches!(operand.kind(), "identifier" | "integer");
    let is_length = |operand: &Node| {
        Call::cast(*operand)
            .is_some_and(|call| call.callee.is_builtin("len") || call.callee.is_builtin("abs"))
    };
    let is_natural = |operand: &Node| operand.is("integer") || is_length(operand);
    match Call::of_callee(usage).and_then(|call| Some((call.node, call.exactly::<2>()?))) {
        Some((_, operands)) if operands.iter().all(is_natural) => fix,
        Some((call, [a, b])) if is_plain(&a) && is_plain(&b) => {
            let sign = format!(" * (-1 if ({} or {}) < 0 else 1)", b.text(), a.text());
            let is_operand = Precedence::Product.needs_parentheses_at(call);
            let (before, after) = if is_operand { ("(", ")") } else { ("", "") };
            fix.wrap(call, code![before, open], code![close, sign, after])
        }
        _ => fix.wrap(
            usage,
            code!["(lambda a, b: ", open],
            code!["(a, b)", close, " * (-1 if (b or a) < 0 else 1))"],
        ),
    }
}

/// A full argspec has seven fields where the old one had four, and `keywords` is called `varkw`.
fn old_argspec(fix: Fix, row: Row, call: Node) -> Fix {
    let target = call.fills("assignment", "right").and_then(|assignment| assignment.field("left"));
    let variable =
        target.and_then(|it| it.of_kind("identifier")?.binding()).filter(|it| it.value().is_some());
    let results = variable.map_or(vec![call], |variable| variable.uses.clone());
    let reads_field = |result: &Node| result.fills("attribute", "object").is_some();
    if results.iter().any(|it| counts_fields(*it)) && !results.iter().any(reads_field) {
        return fix.insert_after(call, "[:4]");
    }
    let fields =
        results.into_iter().filter_map(|result| result.fills("attribute", "object")?.field("attribute"));
    fields.filter(|field| field.text() == "keywords").fold(fix, |fix, field| {
        // Only the position is the same in both kinds of tuple.
        match field.previous_part().filter(|_| row.is_successor_too_new()) {
            Some(result) => fix.replace(Span::new(result.end(), field.end()), "[2]"),
            None => fix.replace(field, "varkw"),
        }
    })
}

/// Whether this use of a tuple depends on its length: it is unpacked, counted, copied, or indexed from or up to its end.
fn counts_fields(result: Node) -> bool {
    let target = result.fills("assignment", "right").and_then(|it| it.field("left"));
    let index = result.fills("subscript", "value").and_then(|it| it.field("subscript"));
    target.is_some_and(|it| it.kind().contains("pattern"))
        || result.parent().is_some_and(|it| it.is("list_splat"))
        || Call::of_argument(result)
            .is_some_and(|(call, _)| matches!(call.callee.builtin(), Some("len" | "list" | "tuple")))
        || index
            .map(Node::text)
            .is_some_and(|text| text.contains('-') || text.contains("::") || text.ends_with(':'))
}
