use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Str, Type, operand};

use crate::builtins::{self, Removed};
use crate::classes;

rule! {
    /// Finds `unicode`, `basestring` and `unichr`, which became `str` and `chr`.
    ///
    /// Each raises `NameError` in Python 3, where all text is `str`.
    ///
    /// ```python
    /// def label(value):
    ///     if isinstance(value, (str, unicode)):
    ///         return value
    ///     return unicode(value) + unichr(176)
    /// ```
    ///
    /// ```python
    /// def label(value):
    ///     if isinstance(value, str):
    ///         return value
    ///     return str(value) + chr(176)
    /// ```
    ///
    /// Python 2's `str` may have become text or bytes. Where the file does not show which, the fix has
    /// an alternative for the tests to choose: `(str, bytes)` in a type check, or decoding only what is
    /// not text already.
    id: "unicode",
    known_as: &["F821"],
    risk: "`str` does not match bytes as `basestring` did. `str(x)` ignores `__unicode__`, and gives \"b'...'\" for bytes.",
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["basestring", "unichr", "unicode"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["unicode", "basestring", "unichr"])?;
    let fixes = match (old.name, Call::of_callee(old.node)) {
        ("unichr", _) => vec![old.rename("chr", Grade::Safe)],
        (_, Some(call)) => match (call.positional().first(), call.arguments().len()) {
            (Some(&value), 1) => vec![convert(old, call, value)],
            (Some(&value), _) => decode(old, call, value),
            (None, count) => vec![old.rename("str", if count == 0 { Grade::Safe } else { Grade::Risky })],
        },
        _ => as_type(old),
    };
    Some(old.finding().fixes(fixes))
}

/// For `unicode(value)`.
fn convert(old: Removed, call: Call, value: Node) -> Fix {
    // There `str(self)` would call itself for ever.
    if classes::is_self_in(value, "__str__") && !call.node.has_comment() {
        return Fix::risky("Call `__unicode__`")
            .required()
            .replace(call.node, code![value, ".__unicode__()"]);
    }
    match Type::of(value) {
        Some(Type::Bytes) => old.rename("str", Grade::Safe).insert_after(value, ", \"ascii\""),
        Some(Type::Str | Type::Int | Type::Bool | Type::None) => old.rename("str", Grade::Safe),
        // A float now shows more digits, and a container shows its items without their `u` and `L`.
        _ => old.rename("str", Grade::Risky),
    }
}

/// For `unicode(value, encoding)`, whose `str` form takes only bytes.
fn decode(old: Removed, call: Call, value: Node) -> Vec<Fix> {
    let rename = old.rename("str", Grade::Risky);
    if Type::of(value) == Some(Type::Bytes) {
        return vec![old.rename("str", Grade::Safe)];
    }
    if let Some((class, holds)) = type_test(call.node, value) {
        match (class.builtin(), holds) {
            (Some("str"), true) => return vec![rename.replace(class, builtin("bytes"))],
            (Some("bytes"), true) | (Some("unicode" | "str"), false) => return vec![rename],
            _ => {}
        }
    }
    // A literal that nothing else reads was bytes all along.
    let variable = value.binding().filter(|binding| binding.uses.len() == 1);
    let literals = Str::all(variable.and_then(Binding::value).unwrap_or(value));
    if let Some(literals) =
        literals.filter(|all| all.iter().all(|it| it.body().is_ascii() && !it.is_unicode()))
    {
        return vec![literals.iter().fold(rename, |fix, literal| fix.insert_before(literal.node, "b"))];
    }
    let as_it_is = (!call.node.has_comment()).then(|| {
        let needed = Precedence::of(value).needs_parentheses_at(call.node);
        let text = operand(value, if needed { Precedence::Atom } else { Precedence::Lambda });
        Fix::risky("Use the text as it is").required().replace(call.node, text)
    });
    let is_plain_name = value.subtree().all(|it| matches!(it.kind(), "identifier" | "attribute" | "."));
    let unless_text = (is_plain_name && old.node.is("identifier")).then(|| {
        let needed = Precedence::Conditional.needs_parentheses_at(call.node);
        let test =
            code![if needed { "(" } else { "" }, value, " if ", builtin("isinstance"), "(", value, ", "];
        let code = code![test, builtin("str"), ") else ", builtin("str")];
        let fix = Fix::risky("Decode only bytes").required().replace(old.node, code);
        if needed { fix.insert_after(call.node, ")") } else { fix }
    });
    match Type::of(value) {
        Some(Type::Str) => as_it_is.into_iter().chain([rename]).collect(),
        _ => {
            let other = unless_text.or(as_it_is).map(|fix| fix.symptoms(&["decoding str is not supported"]));
            [rename].into_iter().chain(other).collect()
        }
    }
}

/// The class in the nearest condition around `place`, if that is `isinstance(value, class)`, and
/// whether the test holds at `place`.
fn type_test(place: Node, value: Node) -> Option<(Node, bool)> {
    let branch = place
        .ancestors()
        .find(|it| matches!(it.kind(), "if_statement" | "elif_clause" | "conditional_expression"))?;
    let (condition, then) = match branch.is("conditional_expression") {
        true => (branch.parts().nth(1)?, branch.parts().next()?),
        false => (branch.field("condition")?, branch.field("consequence")?),
    };
    let negated = condition.unwrapped().of_kind("not_operator").and_then(|it| it.field("argument"));
    let test = Call::cast(negated.unwrap_or(condition).unwrapped())
        .filter(|it| it.callee.is_builtin("isinstance"))?;
    let [subject, class] = test.exactly()?;
    (subject.text() == value.text()).then_some((class, then.holds(place) == negated.is_none()))
}

/// For the name used as a class.
fn as_type(old: Removed) -> Vec<Fix> {
    let tuple = old.node.parent().filter(|it| matches!(it.kind(), "tuple" | "list"));
    let classes = tuple.unwrap_or(old.node);
    let (is_instance_check, is_searched) =
        (builtins::is_instance_check(classes), builtins::is_searched(classes));
    let with_bytes = |code: Code| Fix::speculative("Accept bytes too").required().replace(old.node, code);

    let is_text = |it: Node| {
        it.is_builtin("str")
            || (it.id() < old.node.id() && matches!(it.builtin(), Some("unicode" | "basestring")))
    };
    if let Some(tuple) =
        tuple.filter(|it| (is_instance_check || is_searched) && it.parts().any(is_text) && !it.has_comment())
    {
        let has_bytes = tuple.parts().any(|it| it.is_builtin("bytes"));
        let other = (!has_bytes).then(|| with_bytes(code![builtin("bytes")]));
        let fix = Fix::risky("Leave only `str`").required();
        return builtins::drop_item(fix, old.node, is_instance_check).into_iter().chain(other).collect();
    }
    if old.name == "unicode" {
        // A check for `unicode` let no plain literal pass, and one for `str` does.
        return vec![old.rename("str", Grade::Risky)];
    }
    let both = code![builtin("str"), ", ", builtin("bytes")];
    let both = if tuple.is_some() { both } else { code!["(", both, ")"] };
    [old.rename("str", Grade::Risky)].into_iter().chain(is_instance_check.then(|| with_bytes(both))).collect()
}
