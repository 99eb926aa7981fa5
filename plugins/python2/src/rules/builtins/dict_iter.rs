use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Precedence, Type, operand};

use super::lazy::space_before;
use crate::consumption::Consumption;
use crate::duck_typing::{has_other_way, is_duck_typing};
use crate::mappings::{METHODS, Provider};
use crate::{classes, survey};

rule! {
    /// Finds `iteritems`, `has_key` and the other methods that dicts lost in Python 3.
    ///
    /// Each raises `AttributeError`. `items`, `keys` and `values` are lazy now, and replace both the
    /// `iter` and the `view` methods. They return views, so `iter` is added where the result is more
    /// than looped over. `has_key` becomes `in`.
    ///
    /// ```python
    /// def restock(stock, orders):
    ///     for name, count in orders.iteritems():
    ///         if not stock.has_key(name):
    ///             stock[name] = count
    ///     return next(stock.itervalues())
    /// ```
    ///
    /// ```python
    /// def restock(stock, orders):
    ///     for name, count in orders.items():
    ///         if name not in stock:
    ///             stock[name] = count
    ///     return next(iter(stock.values()))
    /// ```
    ///
    /// Calls on the project's own classes that define these methods are left alone. If such a class
    /// lacks the new method and `dict-successor` cannot add it, the fix for an object of unknown type is
    /// only speculative. Outside a port, it is so whenever there is such a class.
    id: "dict-iter",
    known_as: &["W601"],
    risk: "An object that is no dict may have the old method and lack the new one.",
    severity: Severity::Error,
    kinds: &["attribute"],
    words: &["has_key", "iteritems", "iterkeys", "itervalues", "viewitems", "viewkeys", "viewvalues"],
    survey: true,
    local: true,
    anchored: true,
}

fn check(attribute: Node) -> Option<Finding> {
    let (receiver, name) = (attribute.field("object")?, attribute.field("attribute")?);
    let (old, new) = METHODS.into_iter().find(|(old, _)| *old == name.text())?;
    let (provider, call) = (Provider::of(receiver, old), Call::of_callee(attribute));
    let is_bound = |call: Call| call.arguments().len() == usize::from(old == "has_key");
    let passes_self =
        |call: Call| call.positional().first().is_some_and(|it| classes::of_self(*it).is_some());
    // Rules out functions such as `six.iteritems`, and methods that take other arguments.
    let is_method = provider.is_some()
        || match call {
            Some(call) if is_bound(call) => !is_module(receiver),
            Some(call) => passes_self(call) && !may_be_module(receiver),
            None => !may_be_module(receiver),
        };
    if !is_method
        || provider == Some(Provider::Class)
        || attribute.is_target()
        || has_other_way(attribute, &[new])
    {
        return None;
    }

    let file = attribute.file();
    // Code that already runs on Python 3 most likely means the project's own method, if there is one.
    let may_be_own = !file.is_python2() && !index::definers(old).is_empty();
    let in_doubt = provider.is_none() && (may_be_own || survey::some_class_needs(old, file));
    // Code that was written for Python 3 more likely calls some library's method of that name.
    let may_work = provider.is_none() && !file.is_python2() && file.attribute("syntax") == Some("python3");
    let grade = match Type::of(receiver) {
        Some(Type::Dict) if call.is_some() => Grade::Safe,
        _ if in_doubt => Grade::Speculative,
        _ => Grade::Risky,
    };
    // Lists and strings have `__contains__` too.
    let only_asks =
        old == "has_key" && attribute.parent().is_some_and(|parent| parent.is("expression_statement"));
    let new = if only_asks { "keys" } else { new };
    let start = |title: &str| {
        Fix::new(grade, title)
            .required_if(!in_doubt && !may_work)
            // A `__getattr__` often raises with the bare name.
            .symptoms(&[
                &format!("has no attribute '{old}'"),
                &format!("AttributeError: '{old}'"),
                &format!("AttributeError: {old}"),
            ])
    };
    // Inside its own `items`, a class must reach the inherited one.
    let recurses = classes::is_self_in(receiver, new);
    let is_super = Call::cast(receiver).is_some_and(|call| call.callee.is_builtin("super"));
    let as_operator = call.filter(|call| old == "has_key" && is_bound(*call) && !recurses && !is_super);
    let fix = as_operator.and_then(Call::method).and_then(|method| membership(start("Use `in`"), method));
    let fix = fix.unwrap_or_else(|| {
        let fix = start(&format!("Use `{new}`")).replace(name, new);
        match (call.filter(|_| old.starts_with("iter")), recurses) {
            (Some(call), _) => keep_iterator(fix, call, recurses.then_some(receiver)),
            (None, true) => fix.replace(receiver, code![builtin("super"), "()"]),
            (None, false) => fix,
        }
    });
    let finding = Finding::new(name, format!("dicts have no `{old}` in Python 3")).fix(fix);
    Some(match in_doubt || may_work {
        true => finding
            .severity(Severity::Warning)
            .advice(format!("this is fine if the object has its own `{old}`")),
        false => finding,
    })
}

/// Whether a plain `import` binds this name, as in `curses.has_key(code)`.
fn is_module(name: Node) -> bool {
    let first = name.binding().and_then(|binding| binding.definitions.first());
    first.is_some_and(|definition| definition.node.enclosing("import_statement").is_some())
}

/// Whether an expression is an imported name in lower case, as modules are.
fn may_be_module(node: Node) -> bool {
    let last_word = node.text().rsplit('.').next().unwrap_or_default();
    !node.meanings().is_empty() && !last_word.contains(char::is_uppercase)
}

/// Wraps the view in `iter`, unless it is only looped over. `inherited` is a receiver to turn into `super()`.
fn keep_iterator(fix: Fix, call: Call, inherited: Option<Node>) -> Fix {
    let end = call.node.end();
    let step = Method::of_receiver(call.node).filter(|it| {
        it.name.text() == "next"
            && it.receiver == call.node
            && it.call.arguments().is_empty()
            && !it.call.node.has_comment()
    });
    let (open, close) = match step {
        Some(step) => {
            (code![builtin("next"), "(", builtin("iter"), "("], Some((step.call.node.end(), ")))")))
        }
        None if Consumption::of(call.node) == Consumption::Iterated => (code![], None),
        None => (code![builtin("iter"), "("], Some((end, "))"))),
    };
    // Rewriting the last parenthesis keeps clear of what another fix adds after the call.
    let fix = close.into_iter().fold(fix, |fix, (until, text)| fix.replace(Span::new(end - 1, until), text));
    match (inherited, close) {
        (Some(receiver), _) => fix.replace(receiver, code![open, builtin("super"), "()"]),
        (None, Some(_)) => fix.insert_before(call.node, code![space_before(call.node), open]),
        (None, None) => fix,
    }
}

/// Turns `mapping.has_key(key)` into `key in mapping`. `None` if that would change the order of two
/// side effects, or lose a comment.
fn membership(fix: Fix, method: Method) -> Option<Fix> {
    let (call, mapping, file) = (method.call, method.receiver, method.receiver.file());
    let [key] = call.exactly().filter(|_| call.list.is("argument_list"))?;
    if (has_effect(mapping) && has_effect(key)) || call.callee.has_comment() {
        return None;
    }
    let negation = call.node.wrapped().fills("not_operator", "argument").filter(|it| !it.has_comment());
    let site = negation.unwrap_or(call.node);
    // As the key of another `has_key`, it is about to become an operand of `in`.
    let is_key = Call::of_argument(site).is_some_and(|(outer, _)| outer.callee.text().ends_with(".has_key"));
    let (open, close) =
        if is_key || Precedence::Comparison.needs_parentheses_at(site) { ("(", ")") } else { ("", "") };
    let touches_word = file.text()[site.end() as usize..].starts_with(char::is_alphanumeric);
    let operator = if negation.is_some() { " not in " } else { " in " };
    let before = code![space_before(site), open];
    let keys = if is_duck_typing(call.callee, &[]) { ".keys()" } else { "" };
    let after = code![operator, mapping, keys, close, if touches_word { " " } else { "" }];
    if call.list.has_comment() {
        let fix = call.list.child(",").into_iter().fold(fix, Fix::delete);
        let fix = fix.replace(Span::new(site.start(), call.list.start()), before);
        return Some(fix.replace(Span::new(call.list.end() - 1, site.end()), code![")", after]));
    }
    let (open, close) = if operand(key, Precedence::BitOr) == key.text() { ("", "") } else { ("(", ")") };
    let fix = fix.replace(Span::new(site.start(), key.start()), before.then(open));
    Some(fix.replace(Span::new(key.end(), site.end()), code![close, after]))
}

/// Whether an expression calls anything but a builtin or a string method that only computes a value.
fn has_effect(expression: Node) -> bool {
    expression.subtree().filter_map(Call::cast).any(|call| match call.method() {
        Some(method) => !matches!(method.name.text(), "get" | "join" | "lower" | "strip" | "upper"),
        None => call.callee.builtin().is_none_or(|name| name == "next"),
    })
}
