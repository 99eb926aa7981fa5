use recoat_table_engine::definition;
use recoat_upgrades::prelude::*;

use crate::deprecated::coroutines::{hold_lock, make_async};

rule! {
    /// Finds uses of asyncio that newer versions refuse, though no name is gone.
    ///
    /// `wait` takes only tasks and futures since Python 3.11, and a lock cannot be awaited since 3.9. Where a test fails,
    /// it also tries `async def` for a generator that yields from a coroutine, and a new event loop where
    /// `get_event_loop` finds none.
    ///
    /// ```python
    /// import asyncio
    ///
    /// async def fetch(page): ...
    ///
    /// async def crawl(pages):
    ///     await asyncio.wait([fetch(page) for page in pages])
    /// ```
    ///
    /// ```python
    /// import asyncio
    ///
    /// async def fetch(page): ...
    ///
    /// async def crawl(pages):
    ///     await asyncio.wait([asyncio.ensure_future(fetch(page)) for page in pages])
    /// ```
    id: "asyncio-calls",
    tags: &["deprecation"],
    kinds: &["call", "await", "function_definition"],
    words: &["asyncio"],
}

const CURRENT_LOOP: &str = r#"def current_loop():
    """The thread's event loop, which is made if there is none."""
    try:
        return ${asyncio}.get_event_loop()
    except RuntimeError:
        loop = ${asyncio}.new_event_loop()
        ${asyncio}.set_event_loop(loop)
        return loop"#;

fn check(node: Node) -> Option<Finding> {
    match Call::cast(node) {
        Some(call) if call.callee.means("asyncio.wait") => waits_for_coroutines(call),
        Some(call) if call.callee.means("asyncio.get_event_loop") => needs_loop(call),
        Some(_) => None,
        None if node.is("await") => awaits_lock(node),
        None => bare_generator(node),
    }
}

fn is_coroutine_call(node: Node) -> bool {
    let function = |call: Call| match call.method() {
        Some(method) => classes::member(classes::of_self(method.receiver)?, method.name.text())?.value(),
        None => call.callee.binding()?.value(),
    };
    let is_coroutine = |function: Node| {
        function.child("async").is_some()
            || classes::decorators(function).any(|decorator| decorator.means("asyncio.coroutine"))
    };
    Call::cast(node)
        .is_some_and(|call| call.callee.means("asyncio.sleep") || function(call).is_some_and(is_coroutine))
}

fn waits_for_coroutines(call: Call) -> Option<Finding> {
    let given = call.argument(0, "fs")?;
    let written = given.binding().and_then(Binding::value).unwrap_or(given);
    let mut items: Vec<Node> = match written.kind() {
        "list" | "set" | "tuple" => written.parts().collect(),
        _ => Vec::from_iter(written.field("body")),
    };
    items.retain(|item| is_coroutine_call(*item));
    let task = || arguments::sibling(call.callee, "asyncio", "ensure_future");
    let (release, finding) =
        (Release::of("python", "3.11"), Finding::new(given, "`wait` takes no coroutines"));
    if items.is_empty() {
        let fix = Fix::speculative("Make tasks of them").symptoms(&["Passing coroutines is forbidden"]);
        let is_wrapped = written.text().contains("ensure_future") || written.text().contains("create_task");
        let fix = fix.wrap(given, code!["[", task(), "(each) for each in "], "]");
        return release.guess(finding.fix(fix)).filter(|_| !is_wrapped);
    }
    let fix = items
        .into_iter()
        .fold(Fix::safe("Make tasks of them"), |fix, item| arguments::wrap(fix, item, task()));
    release.removed(finding.fix(fix))
}

fn needs_loop(call: Call) -> Option<Finding> {
    let scope = call.node.scope();
    if scope.child("async").is_some() || name_of(scope).ends_with("current_loop") {
        return None;
    }
    let fix = Fix::speculative("Make a loop if there is none").symptoms(&["no current event loop"]);
    let (fix, name) = definition::provide(fix, CURRENT_LOOP, call.node)?;
    let finding =
        Finding::new(call.node, "`get_event_loop` may find no loop").fix(fix.replace(call.callee, name));
    Release::of("python", "3.10").guess(finding)
}

fn awaits_lock(awaiting: Node) -> Option<Finding> {
    let fix = hold_lock(Fix::risky("Use `async with`").symptoms(&["can't be used in 'await'"]), awaiting)?;
    let is_lock = index::type_of(awaiting.parts().next()?).is_some_and(|class| class.starts_with("asyncio."));
    Release::of("python", "3.9")
        .removed_if(Finding::new(awaiting, "a lock cannot be awaited").fix(fix), is_lock)
}

fn bare_generator(function: Node) -> Option<Finding> {
    let delegates = bodies::own_nodes(function).any(|node| node.is("yield") && node.child("from").is_some());
    if !delegates || classes::decorators(function).any(|decorator| last_name(decorator) == "coroutine") {
        return None;
    }
    let symptoms = [
        "cannot 'yield from' a coroutine",
        "a coroutine was expected",
        "an awaitable is required",
        "generator",
    ];
    let fix = make_async(Fix::speculative("Use `async def`").symptoms(&symptoms), function)?;
    let finding = Finding::new(function.field("name")?, "a plain generator is no coroutine").fix(fix);
    Release::of("python", "3.11").guess(finding)
}
