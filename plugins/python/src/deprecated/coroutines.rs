//! Turns a generator that was used as a coroutine into `async def`.

use recoat_table_engine::definition;
use recoat_upgrades::prelude::*;

const COROUTINE: &str = r#"def coroutine(function):
    """Lets a plain function be awaited."""
    @${functools}.wraps(function)
    async def run(*args, **kwargs):
        result = function(*args, **kwargs)
        return await result if ${inspect}.isawaitable(result) else result
    return run"#;

pub fn replace_decorator(usage: Node, _: &str) -> Vec<Fix> {
    let Some(function) = bodies::decorated_by(usage) else {
        let provided = definition::provide(Fix::risky("Define `coroutine`"), COROUTINE, usage);
        return Vec::from_iter(provided.map(|(fix, name)| fix.replace(usage, name)));
    };
    let native = bodies::remove_decorator(Fix::risky("Use `async def`"), usage)
        .and_then(|fix| make_async(fix, function));
    let by_types = Fix::risky("Use `types.coroutine`").replace(usage, code![import("types"), ".coroutine"]);
    let is_generator = bodies::own_nodes(function).any(|node| node.is("yield"));
    native.into_iter().chain(is_generator.then_some(by_types)).collect()
}

/// `None` if it yields values of its own, or must stay a generator.
pub fn make_async(fix: Fix, function: Node) -> Option<Fix> {
    if function.child("async").is_some() {
        return Some(fix);
    } else if matches!(name_of(function), "__iter__" | "__await__") {
        return None;
    }
    let mut yields = bodies::own_nodes(function).filter(|node| node.is("yield"));
    yields.try_fold(fix.insert_before(function, "async "), |fix, delegation| {
        let (from, awaited) = (delegation.child("from")?, delegation.parts().next()?);
        if let Some(fix) = hold_lock(fix.clone(), delegation) {
            return Some(fix);
        }
        let fix = fix.replace(Span::new(delegation.start(), from.end()), "await");
        Some(if Precedence::of(awaited) < Precedence::Atom { fix.wrap(awaited, "(", ")") } else { fix })
    })
}

/// `with (yield from lock):` and `with await lock:` become `async with lock:`.
pub fn hold_lock(fix: Fix, awaiting: Node) -> Option<Fix> {
    let (whole, lock) = (awaiting.wrapped(), awaiting.parts().next()?);
    let clause = whole.fills("with_item", "value")?.parent().filter(|clause| clause.parts().count() == 1)?;
    let statement = clause.parent().filter(|statement| statement.child("async").is_none())?;
    let opening = Span::new(clause.start(), lock.start());
    matches!(lock.kind(), "identifier" | "attribute" | "subscript").then(|| {
        fix.insert_before(statement, "async ").delete(opening).delete(Span::new(lock.end(), clause.end()))
    })
}
