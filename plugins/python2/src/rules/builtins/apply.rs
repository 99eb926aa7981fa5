use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, operand};

use crate::builtins::Removed;

rule! {
    /// Finds `apply`, which `*` and `**` in a call replace.
    ///
    /// The name raises `NameError`.
    ///
    /// ```python
    /// def retry(action, args, options):
    ///     apply(log, ("retrying", action))
    ///     return apply(action, args, options)
    /// ```
    ///
    /// ```python
    /// def retry(action, args, options):
    ///     log("retrying", action)
    ///     return action(*args, **options)
    /// ```
    id: "apply",
    known_as: &["F821"],
    severity: Severity::Error,
    kinds: &["identifier"],
    words: &["apply"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Option<Finding> {
    let old = Removed::cast(node, &["apply"])?;
    let fix = match Call::of_callee(old.node).filter(|it| !it.has_splat()) {
        Some(call) => unpack(call),
        None => as_function(old),
    };
    Some(old.finding().advice("call the function with `*args` and `**kwargs`").fixes(fix))
}

fn unpack(call: Call) -> Option<Fix> {
    let (arguments, file) = (call.positional(), call.node.file());
    let (&function, rest) = arguments
        .split_first()
        .filter(|_| call.arguments().len() == arguments.len() && arguments.len() <= 3)?;
    let head = Span::new(call.node.start(), function.start());
    let comma = call.list.child(",").map_or(function.end(), Node::end);
    let next = rest.first().map_or(call.node.end() - 1, |it| it.start());
    let gap = Span::new(
        function.end(),
        if file.slice(Span::new(comma, next)).contains('\n') { comma } else { next },
    );
    let is_bare = operand(function, Precedence::Atom) == function.text() && !file.slice(head).contains('#');
    let fix = Fix::safe("Call the function itself").required();
    let mut fix = match is_bare {
        true => fix.delete(head).replace(gap, "("),
        false => fix.delete(Span::new(call.node.start(), call.list.start())).replace(gap, ")("),
    };
    if let Some(&items) = rest.first() {
        fix = match (items.parts().next(), items.parts().last(), rest.get(1)) {
            _ if !matches!(items.kind(), "tuple" | "list") || call.list.has_comment() => {
                fix.insert_before(items, "*")
            }
            (Some(first), Some(last), _) => {
                fix.delete(Span::new(items.start(), first.start())).delete(Span::new(last.end(), items.end()))
            }
            (_, _, next) => {
                fix.delete(Span::new(items.start(), next.map_or(call.node.end() - 1, |it| it.start())))
            }
        };
    }
    Some(rest.get(1).into_iter().fold(fix, |fix, keywords| fix.insert_before(*keywords, "**")))
}

/// For `@apply`, `map(apply, functions)` and the like.
fn as_function(old: Removed) -> Option<Fix> {
    let is_decorator = old.node.parent()?.is("decorator");
    let code = match is_decorator {
        true if project::oldest_python() >= (3, 11) => code![import("operator"), ".call"],
        true if project::oldest_python() >= (3, 9) => code!["lambda function: function()"],
        true => return None,
        false => {
            let (open, close) =
                if Precedence::Lambda.needs_parentheses_at(old.node) { ("(", ")") } else { ("", "") };
            code![open, "lambda function, args=(), kwargs={}: function(*args, **kwargs)", close]
        }
    };
    Some(old.replace(Fix::safe("Call the function itself"), code))
}
