use recoat_upgrades::prelude::*;

rule! {
    /// Finds ways to call pytest that the project's version refuses or understands differently.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 4 | A case of `parametrize` is marked with `pytest.param`. |
    /// | 5 | `raises` runs no code in a string, and `str` of its result no longer holds the whole message. |
    /// | 8 | `warns(None)` is an error. |
    /// | 9.1 | `parametrize` warns of a generator. |
    ///
    /// ```python
    /// # file: test_sums.py
    /// import pytest
    ///
    /// @pytest.mark.parametrize("a, b", [(1, 1), pytest.mark.xfail((1, 2))])
    /// def test_same(a, b):
    ///     assert a == b
    /// ```
    ///
    /// ```python
    /// # file: test_sums.py
    /// import pytest
    ///
    /// @pytest.mark.parametrize("a, b", [(1, 1), pytest.param(1, 2, marks=pytest.mark.xfail)])
    /// def test_same(a, b):
    ///     assert a == b
    /// ```
    id: "pytest-calls",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["pytest"],
}

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node) else { return Vec::new() };
    match last_name(call.callee) {
        "warns" if call.callee.means("pytest.warns") => Vec::from_iter(warns_none(call)),
        "raises" if call.callee.means("pytest.raises") => {
            [code_in_string(call), shown_as_text(call)].into_iter().flatten().collect()
        }
        "parametrize" if call.callee.means("pytest.mark.parametrize") => cases(call).unwrap_or_default(),
        _ => Vec::new(),
    }
}

/// Without `warns` the test would assert less, which the guard refuses. So the only fix is for a test that expects a warning.
fn warns_none(call: Call) -> Option<Finding> {
    let [none] = call.exactly().filter(|[category]| category.is("none"))?;
    let fix = Fix::speculative("Expect any warning")
        .symptoms(&["must be derived from Warning"])
        .replace(none, builtin("Warning"));
    let finding = Finding::new(call.node, "`warns(None)` is an error")
        .advice("To expect no warning, use the fixture `recwarn`.");
    Release::of("pytest", "8").removed(finding.fix(fix))
}

/// The uses of the variable of `with call as variable`.
fn results(call: Call) -> impl Iterator<Item = Node> {
    let target =
        call.node.parent().and_then(|pattern| pattern.of_kind("as_pattern")?.field("alias")?.parts().next());
    let variable = target.and_then(Node::binding);
    let next = variable.and_then(|variable| {
        variable.definitions.iter().find(|later| later.node.start() > target.map_or(0, Node::start))
    });
    let is_own = move |usage: &Node| {
        usage.start() > call.node.end() && next.is_none_or(|next| usage.start() < next.node.start())
    };
    variable.into_iter().flat_map(|variable| variable.uses.iter().copied()).filter(is_own)
}

fn code_in_string(call: Call) -> Option<Finding> {
    let [_, code] = call.exactly()?;
    let text = Str::cast(code).filter(|literal| !literal.is_formatted())?.value()?;
    let is_expression = !text.contains(['\n', ';']) && !text.contains(" = ");
    let fix = is_expression.then(|| Fix::risky("Use a lambda").replace(code, format!("lambda: {text}")));
    Release::of("pytest", "5").removed(Finding::new(code, "`raises` runs no code in a string").fixes(fix))
}

fn shown_as_text(call: Call) -> Option<Finding> {
    let is_shown =
        |result: &Node| Call::of_argument(*result).is_some_and(|(shown, _)| shown.callee.is_builtin("str"));
    let shown: Vec<Node> = results(call).filter(is_shown).collect();
    let fix = Fix::speculative("Use the error itself").symptoms(&["ExceptionInfo"]);
    let fix = shown.iter().fold(fix, |fix, result| fix.insert_after(*result, ".value"));
    Release::of("pytest", "5")
        .guess(Finding::new(*shown.first()?, "this is not the error's message").fix(fix))
}

fn cases(call: Call) -> Option<Vec<Finding>> {
    let (names, values) = (call.argument(0, "argnames")?, call.argument(1, "argvalues")?);
    let is_lazy = Call::cast(values).is_some_and(|made| {
        matches!(made.callee.builtin(), Some("enumerate" | "filter" | "map" | "zip"))
            || made.callee.qualified().is_some_and(|name| name.starts_with("itertools."))
    });
    if is_lazy || values.is("generator_expression") {
        let fix = arguments::wrap(Fix::safe("Make a list"), values, builtin("list"));
        let finding = Finding::new(values, "cases that can be read only once are deprecated").fix(fix);
        return Some(Vec::from_iter(Release::of("pytest", "9.1").deprecated(finding)));
    }
    let has_several =
        arguments::text_of(names).map_or(names.parts().count() > 1, |names| names.contains(','));
    let cases = values.parts().filter(|_| matches!(values.kind(), "list" | "tuple"));
    Some(cases.filter_map(|case| marked_case(Call::cast(case)?, has_several)).collect())
}

fn marked_case(call: Call, has_several: bool) -> Option<Finding> {
    let mark = Call::cast(call.callee).map_or(call.callee, |made| made.callee);
    mark.qualified().filter(|name| name.starts_with("pytest.mark."))?;
    let case = *call.positional().last()?;
    let others = Vec::from_iter(call.arguments().into_iter().filter(|other| *other != case).map(Node::text));
    let marks = if others.is_empty() {
        call.callee.text().to_owned()
    } else {
        format!("{}({})", call.callee.text(), others.join(", "))
    };
    let values = match case.kind() {
        "tuple" | "list" if has_several => Vec::from_iter(case.parts().map(Node::text)).join(", "),
        _ if has_several => format!("*{}", case.text()),
        _ => case.text().to_owned(),
    };
    let fix = Fix::safe("Use `pytest.param`")
        .replace(call.node, code![import("pytest"), format!(".param({values}, marks={marks})")]);
    let finding = Finding::new(call.node, "a mark does not wrap a case")
        .fixes((!call.node.has_comment()).then_some(fix));
    Release::of("pytest", "4").removed(finding)
}
