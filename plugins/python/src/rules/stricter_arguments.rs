use recoat_upgrades::prelude::*;

rule! {
    /// Finds calls of the standard library with arguments that it no longer converts, and uses of results that have changed.
    ///
    /// | Since | What fails |
    /// |---|---|
    /// | 3.10 | A float for `math.factorial`; `etype=` for `traceback.format_exception` and its like |
    /// | 3.11 | A set for `random.sample`; a tuple or other object for `random.seed` |
    /// | 3.12 | A float for `random.randrange` or `randint`; `entry_points()` as a dictionary; `find_module` of a finder |
    ///
    /// ```python
    /// import random
    ///
    /// winners = random.sample({"a", "b", "c"}, 2)
    /// ticket = random.randint(1, 1e6)
    /// ```
    ///
    /// ```python
    /// import random
    ///
    /// winners = random.sample(tuple({"a", "b", "c"}), 2)
    /// ticket = random.randint(1, int(1e6))
    /// ```
    ///
    /// Where the argument's type is unknown, the fix is tried only if a test raises that error.
    id: "stricter-arguments",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["sample", "seed", "randrange", "randint", "factorial", "etype", "entry_points", "find_module"],
    local: true,
    anchored: true,
}

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node) else { return Vec::new() };
    let is_random = || {
        call.callee.qualified().is_some_and(|name| name.starts_with("random."))
            || call
                .method()
                .and_then(|method| index::type_of(method.receiver))
                .is_some_and(|class| class.starts_with("random."))
    };
    let floats =
        |version| call.positional().into_iter().filter_map(|number| whole(number, version)).collect();
    match last_name(call.callee) {
        "randrange" | "randint" if is_random() => floats("3.12"),
        "factorial" if call.callee.means("math.factorial") => floats("3.10"),
        "sample" if is_random() => Vec::from_iter(sample(call)),
        "seed" if is_random() => Vec::from_iter(seed(call)),
        "format_exception" | "format_exception_only" | "print_exception" => Vec::from_iter(etype(call)),
        "entry_points" => Vec::from_iter(entry_points(call)),
        "find_module" => Vec::from_iter(find_module(call)),
        _ => Vec::new(),
    }
}

fn whole(number: Node, version: &'static str) -> Option<Finding> {
    let known = Type::of(number);
    let symptoms = ["cannot be interpreted as an integer", "non-integer"];
    let fix =
        arguments::wrap(Fix::safe("Use `int`").symptoms(&symptoms).where_raised(), number, builtin("int"));
    let finding = Finding::new(number, "a float is refused here").fix(fix);
    matches!(known, None | Some(Type::Float))
        .then(|| Release::of("python", version).removed_if(finding, known.is_some()))?
}

fn sample(call: Call) -> Option<Finding> {
    let population = call.argument(0, "population")?;
    let is_view =
        Method::cast(population).is_some_and(|method| matches!(method.name.text(), "keys" | "items"));
    let known = Type::of(population);
    let fix = Fix::safe("Make a tuple of it").symptoms(&["must be a sequence"]).where_raised();
    let finding = Finding::new(population, "`sample` takes no set").fix(arguments::wrap(
        fix,
        population,
        builtin("tuple"),
    ));
    let is_open = matches!(known, None | Some(Type::Set)) && !population.text().starts_with("range(");
    is_open.then(|| Release::of("python", "3.11").removed_if(finding, is_view || known.is_some()))?
}

fn seed(call: Call) -> Option<Finding> {
    let value = call.argument(0, "a")?;
    let known = Type::of(value);
    let fix = Fix::safe("Use its hash").symptoms(&["only supported seed types"]).where_raised();
    let finding = Finding::new(value, "`seed` takes only numbers, text and bytes").fix(arguments::wrap(
        fix,
        value,
        builtin("hash"),
    ));
    matches!(known, None | Some(Type::Tuple))
        .then(|| Release::of("python", "3.11").removed_if(finding, known.is_some()))?
}

fn etype(call: Call) -> Option<Finding> {
    call.callee.qualified().filter(|name| name.starts_with("traceback."))?;
    let (name, value) = arguments::keywords(call).into_iter().find(|(name, _)| name.text() == "etype")?;
    let is_first = call.arguments().first() == name.parent().as_ref();
    let fix =
        is_first.then(|| Fix::safe("Pass it by position").delete(Span::new(name.start(), value.start())));
    Release::of("python", "3.10").removed(Finding::new(name, "`etype` is no keyword").fixes(fix))
}

fn entry_points(call: Call) -> Option<Finding> {
    call.exactly::<0>().filter(|_| call.callee.means("importlib.metadata.entry_points"))?;
    let by_method = Method::of_receiver(call.node).filter(|method| method.name.text() == "get");
    let (whole, group) = match by_method {
        Some(method) => (method.call.node, method.call.argument(0, "name")?),
        None => {
            call.node.fills("subscript", "value").and_then(|item| Some((item, item.field("subscript")?)))?
        }
    };
    let grade = if project::oldest_python() >= (3, 10) { Grade::Risky } else { Grade::Speculative };
    let fix = Fix::new(grade, "Ask for the group").symptoms(&["EntryPoints", "KeyError"]);
    let fix = fix
        .replace(Span::new(call.list.start(), group.start()), "(group=")
        .replace(Span::new(group.end(), whole.end()), ")");
    let finding = Finding::new(whole, "`entry_points()` gives no dictionary")
        .fixes((!whole.has_comment()).then_some(fix));
    (!recoat_sdk::python::is_anticipated(whole)).then(|| Release::of("python", "3.12").removed(finding))?
}

/// The finders that `pkgutil.iter_modules` gives.
fn find_module(call: Call) -> Option<Finding> {
    let method = call.method().filter(|method| method.receiver.qualified().is_none())?;
    let fix = Fix::risky("Use `find_spec`").symptoms(&["find_module"]);
    let fix = fix.replace(method.name, "find_spec").insert_after(call.node, ".loader");
    let is_loaded = Method::of_receiver(call.node).is_some_and(|next| next.name.text() == "load_module");
    let is_sure =
        is_loaded && index::definers("find_module").is_empty() && project::oldest_python() >= (3, 4);
    Release::of("python", "3.12")
        .removed_if(Finding::new(method.name, "a finder has no `find_module`").fix(fix), is_sure)
}
