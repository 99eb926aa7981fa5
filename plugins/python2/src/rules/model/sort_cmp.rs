use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Precedence, Type, operand};

use super::lineage::Lineage;
use super::{comparisons, members};
use crate::classes;

rule! {
    /// Finds comparison functions passed to `sort` and `sorted`, which take only a key in Python 3.
    ///
    /// Each raises `TypeError`, as do a key and a direction passed by position. A lambda that compares
    /// the same thing of both items becomes that key. Any other function goes through `functools.cmp_to_key`.
    ///
    /// ```python2
    /// people.sort(lambda a, b: cmp(b.age, a.age))
    /// ```
    ///
    /// ```python
    /// people.sort(key=lambda a: a.age, reverse=True)
    /// ```
    id: "sort-cmp",
    risk: "An object that is no list may have a `sort` that takes other arguments.",
    severity: Severity::Error,
    kinds: &["call"],
    words: &["sort", "sorted"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let receiver = call.method().filter(|it| it.name.text() == "sort").map(|it| it.receiver);
    let skipped = match receiver {
        Some(receiver) => usize::from(receiver.is_builtin("list")),
        None => call.callee.is_builtin("sorted").then_some(1)?,
    };
    let function =
        call.argument(skipped, "cmp").filter(|_| !call.has_splat() && !python::is_guarded(node))?;
    node.file().require_whole();
    let is_certain = match receiver {
        Some(receiver) if skipped == 0 => sorts_list(call, receiver, function)?,
        _ => true,
    };
    let fix = Fix::new(if is_certain { Grade::Risky } else { Grade::Speculative }, "Sort by a key");
    let fix = fix.required_if(is_certain).symptoms(&[
        "sort() takes no positional",
        "'cmp'",
        "must use keyword argument",
    ]);
    let finding = Finding::new(function, "sorting takes no comparison function in Python 3");
    let finding = if is_certain { finding } else { finding.severity(Severity::Warning) };
    Some(finding.fixes(rewrite(fix, call, skipped, function)))
}

/// Whether `receiver.sort(function)` is surely a list's. `None` if it surely is not.
fn sorts_list(call: Call, receiver: Node, function: Node) -> Option<bool> {
    let value =
        |it: Node| it.of_kind("identifier").and_then(Node::binding).and_then(Binding::value).unwrap_or(it);
    let class = classes::of_self(receiver).or_else(|| Some(Call::cast(value(receiver))?.callee));
    let inherited = classes::of_super(receiver).map(Lineage::ancestors);
    let lineage = inherited.or(class.map(Lineage::of));
    let is_data = Type::of(function).is_some_and(|it| it != Type::None);
    if is_data || lineage.as_ref().is_some_and(|it| it.has("sort")) {
        return None;
    }
    let is_function = value(function).field("parameters").is_some_and(|it| it.parts().count() == 2)
        || ["cmp", "compar"].iter().any(|word| function.text().to_lowercase().contains(word))
        || call.keyword("cmp").is_some();
    let is_discarded = call.node.parent().is_some_and(|it| it.is("expression_statement"));
    let is_imported = !receiver.meanings().is_empty();
    match Type::of(receiver) == Some(Type::List) || lineage.is_some_and(|it| it.reaches(&["list"])) {
        true => Some(true),
        false if is_function => Some(true),
        false => (is_discarded && !is_imported && call.node.file().is_python2())
            .then(|| index::definers("sort").is_empty() && !call.node.file().text().contains("numpy")),
    }
}

fn rewrite(mut fix: Fix, call: Call, skipped: usize, function: Node) -> Option<Fix> {
    let whole = |value: Node| value.fills("keyword_argument", "value").unwrap_or(value);
    let (key, reverse) = (call.argument(skipped + 1, "key"), call.argument(skipped + 2, "reverse"));
    if let Some(reverse) = reverse.filter(|it| whole(*it) == *it) {
        fix = fix.insert_before(reverse, "reverse=");
    }
    let lambda_key = plain_key(function).filter(|(_, _, is_reversed)| !is_reversed || reverse.is_none());
    let is_identity = lambda_key.is_some_and(|(parameter, key, _)| parameter.text() == key.text());
    let direction = if lambda_key.is_some_and(|it| it.2) { "reverse=True" } else { "" };
    if function.is("none")
        || comparisons::is_cmp(function)
        || (is_identity && (key.is_none() || direction.is_empty()))
    {
        if let Some(key) = key.filter(|it| whole(*it) == *it) {
            fix = fix.insert_before(key, "key=");
        }
        return Some(match direction {
            "" => members::remove_item(fix, whole(function)),
            _ => fix.replace(whole(function), direction),
        });
    }
    let name = Span::new(whole(function).start(), function.start());
    let adapter = code![import("functools"), ".cmp_to_key("];
    let is_optional = function
        .of_kind("identifier")
        .and_then(Node::binding)
        .is_some_and(|binding| binding.definitions.iter().any(|it| it.value.is_some_and(|it| it.is("none"))));
    let Some(key) = key else {
        return Some(match lambda_key {
            Some((parameter, key, _)) => {
                let separator = if direction.is_empty() { "" } else { ", " };
                let key = operand(key, Precedence::Lambda);
                fix.replace(whole(function), code!["key=lambda ", parameter, ": ", key, separator, direction])
            }
            None => {
                let close = if is_optional { code![") if ", function, " else None"] } else { code![")"] };
                fix.replace(name, code!["key=", adapter]).insert_after(function, close)
            }
        });
    };
    // Python 2 compared the keys.
    let item = members::fresh_name(call.node, &["item", "value"]);
    let may_be_none = key.is("identifier")
        && key.binding().is_some_and(|it| it.value().is_none() && it.kind == BindingKind::Local);
    let applied = match (key.is("none"), may_be_none) {
        (true, _) => item.clone(),
        (_, true) => format!("{0}({item}) if {0} else {item}", key.text()),
        _ => format!("{}({item})", operand(key, Precedence::Atom)),
    };
    let both = code!["lambda ", item, ": ", adapter, function, ")(", applied, ")"];
    let both = if is_optional { code!["(", both, ") if ", function, " else ", key] } else { both };
    let (first, second) = (whole(function), whole(key));
    let (first, second) = if first.start() < second.start() { (first, second) } else { (second, first) };
    let fix = fix.replace(first, code!["key=", both]);
    (!call.list.has_comment()).then_some(fix.delete(Span::new(second.previous_part()?.end(), second.end())))
}

/// For `lambda a, b: cmp(f(a), f(b))`: `a`, `f(a)`, and whether the order is the reverse.
fn plain_key(function: Node) -> Option<(Node, Node, bool)> {
    let lambda = function.unwrapped().of_kind("lambda").filter(|it| !it.has_comment())?;
    let [a, b] = lambda.field("parameters")?.parts().collect::<Vec<_>>()[..] else { return None };
    let (left, right) = comparisons::operands(lambda.field("body")?)?;
    let is = |node: Node, name: Node| node.text() == name.text() && node.field_name() != "attribute";
    let mirrors = |first: Node, second: Node| {
        let tokens =
            |node: Node| node.subtree().filter(|it| it.children().next().is_none() || it.is("string"));
        tokens(first).count() == tokens(second).count()
            && tokens(first).zip(tokens(second)).all(|(x, y)| match is(x, a) {
                true => is(y, b),
                false => x.text() == y.text() && !is(x, b),
            })
    };
    let found =
        mirrors(left, right).then_some((a, left, false)).or(mirrors(right, left).then_some((a, right, true)));
    found.filter(|_| a.is("identifier") && b.is("identifier"))
}
