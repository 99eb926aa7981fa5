use recoat_upgrades::prelude::*;

rule! {
    /// Finds `lru_cache()` and `lru_cache(maxsize=None)`, which have shorter forms since Python 3.8 and 3.9.
    ///
    /// ```python
    /// import functools
    ///
    /// @functools.lru_cache(maxsize=None)
    /// def load(name): ...
    /// ```
    ///
    /// ```python
    /// import functools
    ///
    /// @functools.cache
    /// def load(name): ...
    /// ```
    id: "lru-cache",
    default: false,
    on_request: true,
    severity: Severity::Info,
    known_as: &["UP011", "UP033"],
    kinds: &["decorator"],
    words: &["lru_cache"],
}

fn check(decorator: Node) -> Option<Finding> {
    let call =
        Call::cast(decorator.parts().next()?).filter(|call| call.callee.means("functools.lru_cache"))?;
    let is_unbounded = call.argument(0, "maxsize").is_some_and(|size| size.is("none"));
    let fix = match call.arguments().len() {
        _ if call.list.has_comment() => return None,
        0 if project::oldest_python() >= (3, 8) => Fix::safe("Drop the parentheses"),
        1 if is_unbounded && project::oldest_python() >= (3, 9) => {
            arguments::respell(Fix::safe("Use `cache`"), call.callee, "functools", "cache")
        }
        _ => return None,
    };
    Some(Finding::new(call.node, "this cache has a shorter form").fix(fix.delete(call.list)))
}
