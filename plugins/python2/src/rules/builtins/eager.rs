use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use super::lazy::Lazy;

rule! {
    /// Guesses that a view or an iterator must be a list after all, where a test fails.
    ///
    /// Code out of sight may change a dict during a loop over it, or depend on when `map` calls its
    /// function. `map` also used to pad the shorter of several sequences with `None`.
    ///
    /// ```python2
    /// for listener in listeners.values():
    ///     listener.close()
    /// ```
    ///
    /// ```python
    /// for listener in list(listeners.values()):
    ///     listener.close()
    /// ```
    id: "eager",
    risk: "A loop over the list still visits entries that were removed meanwhile.",
    kinds: &["call"],
    triggers: &["items", "keys", "values", "map", "filter", "zip", "range"],
    dialects: &["python2"],
    on_failure: true,
}

fn check(node: Node) -> Option<Finding> {
    let lazy = Lazy::cast(node)?;
    let name = lazy.name.text();
    let is_consumed = Call::of_argument(node).is_some_and(|(call, _)| {
        matches!(
            call.callee.text(),
            "dict" | "iter" | "len" | "list" | "max" | "min" | "next" | "set" | "sorted" | "sum" | "tuple"
        ) || call.callee.text().ends_with(".join")
    });
    let is_looped = node.parent().is_some_and(|it| matches!(it.kind(), "for_statement" | "for_in_clause"));
    let class = if lazy.is_view() { format!("dict_{name}") } else { format!("'{name}'") };
    let symptoms: &[&str] = match (lazy.is_view(), is_looped) {
        (true, true) => {
            &["changed size during iteration", "keys changed during iteration", "mutated during iteration"]
        }
        (true, false) => &[&class, "during iteration"],
        _ if lazy.is_iterator() => &[&class, "during iteration", "AssertionError"],
        _ => &[&class],
    };
    let is_idle = is_consumed || (is_looped && name == "range") || lazy.as_statement().is_some();
    let list = (!is_idle).then(|| lazy.in_list(Fix::speculative("Make a list")).symptoms(symptoms));
    let fixes: Vec<Fix> = list.into_iter().chain(padded(lazy)).collect();
    (!fixes.is_empty())
        .then(|| Finding::new(lazy.name, format!("`{name}` returned a whole list in Python 2")).fixes(fixes))
}

fn padded(lazy: Lazy) -> Option<Fix> {
    let arguments = lazy.call.positional();
    let [_, first, .., last] = arguments[..] else { return None };
    (lazy.name.text() == "map" && !lazy.call.has_splat()).then(|| {
        Fix::speculative("Pad the shorter sequences with `None`")
            .replace(lazy.name, code![import("itertools"), ".starmap"])
            .insert_before(first, code![import("itertools"), ".zip_longest("])
            .insert_after(last, ")")
            .symptoms(&["AssertionError", "IndexError"])
    })
}
