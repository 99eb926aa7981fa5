use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Method};

use super::lineage::Lineage;
use super::members::{self, Member};
use crate::classes;

rule! {
    /// Finds `__unicode__`, whose job `__str__` has in Python 3.
    ///
    /// `str` ignores it, and a `__str__` that encodes `unicode(self)` would call itself for ever.
    /// Of the two methods, the one that only converts the other's result goes.
    ///
    /// ```python2
    /// class City(object):
    ///     def __str__(self):
    ///         return unicode(self).encode("utf-8")
    ///
    ///     def __unicode__(self):
    ///         return self.name
    /// ```
    ///
    /// ```python
    /// class City(object):
    ///     def __str__(self):
    ///         return self.name
    /// ```
    ///
    /// A `__str__` that does its own encoding becomes `__bytes__`. If the two give unrelated texts,
    /// the fix is only speculative.
    id: "unicode-method",
    risk: "Callers that wanted bytes from `str(x)` now get text.",
    severity: Severity::Error,
    kinds: &["class_definition", "attribute"],
    triggers: &["__unicode__", "__str__"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    if node.is("attribute") {
        return reference(node);
    }
    let (text, native) = (Member::of(node, "__unicode__"), Member::of(node, "__str__"));
    if text.iter().chain(&native).any(|it| python::is_guarded(it.name)) {
        return None;
    }
    let Some(text) = text else {
        // What is inherited, or what subclasses define, becomes `__str__`.
        let native = native.filter(|it| converts(*it, &["unicode", "str"]) && !it.is_aliased())?;
        let finding = Finding::new(native.name, "this `__str__` would call itself in Python 3");
        return Some(finding.fix(native.remove(Fix::risky("Remove `__str__`").required())));
    };
    let finding = Finding::new(text.name, "Python 3 does not call `__unicode__`");
    let rename = |fix: Fix| text.rename(fix, "__str__");
    let fix = Fix::risky("Make it `__str__`").required();
    if converts(text, &["str"]) || native.is_some_and(|it| it.value == text.value) {
        let fix = text.remove(Fix::risky("Remove `__unicode__`").required());
        return Some(finding.fix(rename_uses(fix, text)));
    }
    let Some(native) = native else {
        return Some(finding.fixes((!reads_own_str(text)).then(|| rename(fix))));
    };
    if native.value.text() == "__unicode__" {
        // In `__str__ = as_text = __unicode__` the assignment outlives its first target.
        let is_shared = native.statement.subtree().filter(|node| node.is("assignment")).count() > 1;
        let others = text.name.binding()?.uses.iter().filter(|usage| is_shared || **usage != native.value);
        let fix = others.fold(fix.replace(text.name, "__str__"), |fix, name| fix.replace(*name, "__str__"));
        return Some(finding.fix(native.remove(fix)));
    }
    if reads_own_str(text) {
        return Some(finding.fixes(adopt_default(text, native)));
    }
    let encodes_it = native.result().and_then(Method::cast).is_some_and(|it| {
        it.name.text() == "encode" && text.result().is_some_and(|result| result.text() == it.receiver.text())
    });
    let is_same =
        text.result().zip(native.result()).is_some_and(|(text, native)| plain(text) == plain(native));
    let reads_text = native.value.subtree().any(|it| asks_self(it, &["unicode"]));
    if converts(native, &["unicode", "str"]) || encodes_it || is_same {
        return Some(finding.fixes(lower_aliases(native.remove(rename(fix)), native, text)));
    }
    if reads_text || [text, native].iter().any(|it| it.value.text().contains("ncod")) {
        return Some(finding.fix(native.rename(rename(fix), "__bytes__")));
    }
    let fix = Fix::speculative("Make it `__str__`").symptoms(&["returned non-string", "AssertionError"]);
    let finding =
        finding.severity(Severity::Warning).advice("choose which of the two texts `str` should give");
    Some(finding.fixes((!native.is_aliased()).then(|| native.remove(rename(fix)))))
}

/// An expression's text without what only says which kind of string it is.
fn plain(value: Node) -> String {
    let call = Call::cast(value).filter(|it| matches!(it.callee.builtin(), Some("str" | "unicode")));
    call.and_then(Call::exactly).map_or(value, |[inner]| inner).text().trim_start_matches('u').to_owned()
}

fn rename_uses(fix: Fix, text: Member) -> Fix {
    text.name
        .binding()
        .into_iter()
        .flat_map(|it| &it.uses)
        .fold(fix, |fix, name| fix.replace(*name, "__str__"))
}

/// Moves each alias such as `__repr__ = __str__` below the method that takes over the name.
fn lower_aliases(fix: Fix, native: Member, text: Member) -> Option<Fix> {
    let statements = native.name.binding()?.uses.iter().filter_map(|it| it.statement());
    statements.filter(|it| it.start() < text.statement.start()).try_fold(fix, |fix, alias| {
        text.add_below(python::remove_statement(fix, alias), &[alias.text().to_owned()])
    })
}

/// Whether this is `kind(self)` or `self.__kind__(...)`, for one of some kinds of string.
fn asks_self(node: Node, kinds: &[&str]) -> bool {
    let Some(call) = Call::cast(node) else { return false };
    let first = node.scope().field("parameters").and_then(|it| it.parts().next());
    let is_self = |it: Node| first.is_some_and(|first| first.text() == it.text());
    match (call.method(), call.exactly()) {
        (Some(method), _) => {
            is_self(method.receiver) && kinds.iter().any(|it| method.name.text() == format!("__{it}__"))
        }
        (None, Some([value])) => {
            is_self(value) && call.callee.builtin().is_some_and(|it| kinds.contains(&it))
        }
        _ => false,
    }
}

fn reads_own_str(member: Member) -> bool {
    member.value.subtree().any(|it| asks_self(it, &["str"]))
}

/// Whether a method only hands on, encodes or decodes one of the object's own strings.
fn converts(member: Member, kinds: &[&str]) -> bool {
    let inner = |value: &Node| {
        let call = Call::cast(*value)?;
        match call.method() {
            Some(method) => matches!(method.name.text(), "encode" | "decode").then_some(method.receiver),
            None => {
                call.positional().first().copied().filter(|_| matches!(call.callee.text(), "str" | "unicode"))
            }
        }
    };
    let has_no_options = |it: Node| Method::cast(it).is_none_or(|method| method.call.arguments().is_empty());
    (kinds == ["str"] && member.value.text() == "__str__")
        || std::iter::successors(member.result(), inner).any(|it| asks_self(it, kinds) && has_no_options(it))
}

/// For a `__unicode__` that asks `__str__` for text with an argument, which becomes the default.
fn adopt_default(text: Member, native: Member) -> Option<Fix> {
    let call = Call::cast(text.result()?).filter(|it| asks_self(it.node, &["str"]))?;
    let parameter = native.value.field("parameters")?.parts().nth(1)?;
    let argument = call.argument(0, parameter.field("name")?.text()).filter(|it| it.is("none"))?;
    let fix = Fix::risky("Make `__str__` return text by default").required();
    Some(rename_uses(text.remove(fix.replace(parameter.field("value")?, argument)), text))
}

/// For `value.__unicode__`, once the method that it reads has been renamed.
fn reference(attribute: Node) -> Option<Finding> {
    let name = attribute.field("attribute").filter(|it| it.text() == "__unicode__")?;
    let receiver = attribute.field("object")?;
    let is_self = classes::of_self(receiver).is_some();
    let lineage = match (classes::of_self(receiver), classes::of_super(receiver)) {
        (Some(class), _) => Some(Lineage::of(class)),
        (_, Some(class)) => Some(Lineage::ancestors(class)),
        _ => classes::is_class_like(receiver).then(|| Lineage::of(receiver)),
    };
    let survives =
        lineage.map_or_else(|| !index::definers("__unicode__").is_empty(), |it| it.has("__unicode__"));
    if survives
        || (is_self && members::function_name(attribute) == "__str__")
        || python::is_guarded(attribute)
    {
        return None;
    }
    let fix = Fix::risky("Use `str`").required();
    let call = Call::of_callee(attribute).filter(|it| {
        it.arguments().is_empty() && classes::of_super(receiver).is_none() && !it.node.has_comment()
    });
    let fix = match call {
        Some(call) => fix
            .insert_before(receiver, code![builtin("str"), "("])
            .replace(Span::new(receiver.end(), call.node.end()), ")"),
        None => fix.replace(name, "__str__"),
    };
    Some(Finding::new(name, "`__unicode__` is `__str__` in Python 3").fix(fix))
}
