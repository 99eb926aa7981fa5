use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call};

use super::{generators, members};

rule! {
    /// Finds generators that end by letting `StopIteration` escape.
    ///
    /// Since Python 3.7 that raises `RuntimeError`. It may be raised outright, or come from `next`
    /// or from a function of the same file.
    ///
    /// ```python2
    /// def body(lines):
    ///     next(lines)
    ///     for line in lines:
    ///         if not line:
    ///             raise StopIteration
    ///         yield line
    /// ```
    ///
    /// ```python
    /// def body(lines):
    ///     try:
    ///         next(lines)
    ///     except StopIteration:
    ///         return
    ///     for line in lines:
    ///         if not line:
    ///             return
    ///         yield line
    /// ```
    id: "stop-iteration",
    risk: "An iterator that runs out too early ends the generator in silence, as it did in Python 2.",
    severity: Severity::Error,
    kinds: &["function_definition", "generator_expression"],
    triggers: &["StopIteration", "next"],
    dialects: &["python2"],
}

const MESSAGE: &str = "`StopIteration` that leaves a generator becomes `RuntimeError`";

fn check(generator: Node) -> Vec<Finding> {
    if python::target() < (3, 7) {
        return Vec::new();
    }
    if generator.is("generator_expression") {
        let leak =
            generator.field("body").and_then(|body| body.subtree().find(|it| generators::may_stop(*it, 0)));
        let advice = "use a loop or `itertools.islice` if the iterator can run out";
        return Vec::from_iter(
            leak.map(|it| Finding::new(it, MESSAGE).severity(Severity::Warning).advice(advice)),
        );
    }
    if !generators::is_generator(generator) {
        return Vec::new();
    }
    let escapes = |it: &Node| {
        (generators::raises_stop(*it) || is_reraise(*it) || generators::may_stop(*it, 2))
            && !generators::is_caught(*it)
    };
    let in_own_frame =
        |it: &Node| !it.ancestors().any(|outer| outer.is("generator_expression") && generator.holds(outer));
    let (calls, raises): (Vec<_>, Vec<_>) =
        members::own_nodes(generator).filter(escapes).filter(in_own_frame).partition(|it| it.is("call"));
    let outright = raises.into_iter().map(|raise| {
        let is_plain = !raise.has_comment() && raise.subtree().filter_map(Call::cast).count() <= 1;
        let fix = Fix::safe("Return").required();
        Finding::new(raise, MESSAGE).fixes(match is_plain {
            true => Some(fix.replace(raise, "return")),
            false => generators::return_on_stop(fix, raise, raise),
        })
    });
    let leak = calls.first().zip(calls.last()).map(|(first, last)| {
        let fix = Fix::safe("Return when the iterator runs out").required();
        Finding::new(*first, MESSAGE).fixes(generators::return_on_stop(fix, *first, *last))
    });
    outright.chain(leak).collect()
}

/// Whether this is the bare `raise` of a handler for `StopIteration` alone.
fn is_reraise(node: Node) -> bool {
    node.is("raise_statement")
        && node.parts().next().is_none()
        && node.enclosing("except_clause").and_then(|it| it.field("value")).is_some_and(|class| {
            class
                .of_kind("as_pattern")
                .and_then(|it| it.parts().next())
                .unwrap_or(class)
                .is_builtin("StopIteration")
        })
}
