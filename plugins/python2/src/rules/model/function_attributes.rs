use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::members::Member;
use crate::classes;
use crate::duck_typing::has_other_way;
use crate::seen::Seen;

rule! {
    /// Finds the `func_*` and `im_*` attributes of functions and methods, and uses of unbound methods.
    ///
    /// Reading one raises `AttributeError` in Python 3, while assigning it or asking `hasattr` goes wrong
    /// in silence. A method that is read from its class is a plain function now.
    ///
    /// ```python2
    /// def describe(callback):
    ///     if hasattr(callback, "im_func"):
    ///         callback = callback.im_func
    ///     return callback.func_name, callback is Handler.run.im_func
    /// ```
    ///
    /// ```python
    /// def describe(callback):
    ///     if hasattr(callback, "__func__"):
    ///         callback = callback.__func__
    ///     return callback.__name__, callback is Handler.run
    /// ```
    id: "function-attributes",
    risk: "An object that is no function may have an attribute of that name.",
    severity: Severity::Error,
    kinds: &["attribute", "string"],
    triggers: &["func_", "im_func", "im_self", "im_class", "type"],
    dialects: &["python2"],
}

const RENAMED: [(&str, &str); 10] = [
    ("func_closure", "__closure__"),
    ("func_code", "__code__"),
    ("func_defaults", "__defaults__"),
    ("func_dict", "__dict__"),
    ("func_doc", "__doc__"),
    ("func_globals", "__globals__"),
    ("func_name", "__name__"),
    ("im_class", "__self__.__class__"),
    ("im_func", "__func__"),
    ("im_self", "__self__"),
];

fn check(node: Node) -> Option<Finding> {
    let (receiver, place, text) = match Str::cast(node) {
        Some(literal) => {
            let (call, _) = Call::of_argument(node).filter(|(_, index)| *index == 1)?;
            matches!(call.callee.text(), "getattr" | "hasattr" | "setattr" | "delattr").then_some(())?;
            (call.positional()[0], literal.body_span(), literal.body())
        }
        None => (node.field("object")?, node.field("attribute")?.span(), node.field("attribute")?.text()),
    };
    let Some((old, new)) = RENAMED.into_iter().find(|(old, _)| *old == text) else {
        return method_type(node);
    };
    let has_fallback =
        node.is("string") && node.scope().subtree().filter_map(Str::cast).any(|it| it.body() == new);
    if classes::of_self(receiver).is_some() || has_fallback || has_other_way(node, &[new]) {
        return None;
    }
    let is_function = receiver.of_kind("identifier").and_then(Node::binding).and_then(Binding::value);
    let is_function = is_function.is_some_and(|it| matches!(it.kind(), "function_definition" | "lambda"));
    let is_certain = is_function || !index::definers(old).iter().any(|class| class.attributes.contains(&old));
    let start = |title: &str, missing: &str| {
        let fix = Fix::new(if is_certain { Grade::Risky } else { Grade::Speculative }, title);
        fix.required_if(is_certain).symptoms(&[&format!("has no attribute '{missing}'")])
    };
    let new = if node.is("string") { new.split('.').next()? } else { new };
    let mut fixes = vec![start(&format!("Use `{new}`"), old).replace(place, new)];
    let owner = receiver.of_kind("attribute").filter(|it| is_unbound(*it)).and_then(|it| it.field("object"));
    let seen = old.starts_with("im_").then(|| Seen::of(receiver)).flatten();
    let was_unbound = seen.is_some_and(|seen| seen.is_sometimes(&["unboundmethod"]));
    let is_always_unbound = seen.map_or(owner.is_some(), |seen| seen.is_always(&["unboundmethod"]));
    match (old, owner) {
        _ if node.is("string") || node.is_target() || node.has_comment() => {}
        ("im_func", Some(_)) if is_always_unbound => {
            fixes.insert(
                0,
                start("Use the function itself", old).delete(Span::new(receiver.end(), node.end())),
            );
        }
        ("im_class", Some(owner)) => {
            fixes.insert(0, start("Use the class", old).delete(Span::new(owner.end(), node.end())))
        }
        ("im_func" | "im_self", _) if receiver.subtree().all(|it| !it.is("call")) => {
            let default = if old == "im_func" { receiver.text() } else { "None" };
            let code = code![builtin("getattr"), "(", receiver, ", \"", new, "\", ", default, ")"];
            fixes.insert(
                usize::from(!was_unbound),
                start("Allow for a plain function", new).replace(node, code),
            );
        }
        _ => {}
    }
    let finding =
        Finding::new(place, format!("functions and methods have no `{old}` in Python 3")).fixes(fixes);
    Some(if is_certain { finding } else { finding.severity(Severity::Warning) })
}

/// Whether an attribute reads a method from its class, and no class method as far as the file shows.
pub fn is_unbound(method: Node) -> bool {
    let Some((owner, name)) = method.field("object").zip(method.field("attribute")) else { return false };
    let member = classes::resolve(owner).and_then(|class| Member::of(class, name.text()));
    let is_class_method = |it: Member| {
        it.value.text().starts_with("classmethod")
            || classes::decorators(it.value).any(|it| it.text() == "classmethod")
    };
    classes::is_class_like(owner) && !member.is_some_and(is_class_method)
}

/// For `type(Class.method)`.
fn method_type(attribute: Node) -> Option<Finding> {
    let (call, _) = Call::of_argument(attribute).filter(|(call, _)| call.callee.is_builtin("type"))?;
    let member =
        Member::of(classes::resolve(attribute.field("object")?)?, attribute.field("attribute")?.text())?;
    let fix = Fix::risky("Use `types.MethodType`")
        .required()
        .replace(call.node, code![import("types"), ".MethodType"]);
    (member.statement.is("function_definition") && call.arguments().len() == 1).then(|| {
        Finding::new(call.node, "a method read from its class is a plain function in Python 3").fix(fix)
    })
}
