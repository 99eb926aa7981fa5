use recoat_sdk::prelude::*;
use recoat_sdk::python::{Precedence, operand};

rule! {
    /// Guesses that tests are written in a way that nose ran, and that pytest no longer does.
    ///
    /// pytest refuses a whole file if one of its tests yields checks, and since version 8 it does not call `setup` or
    /// `teardown`.
    ///
    /// ```python
    /// # file: test_words.py
    /// def test_lengths():
    ///     for word in ["a", "b"]:
    ///         yield check_length, word, 1
    /// ```
    ///
    /// ```python
    /// # file: test_words.py
    /// def test_lengths():
    ///     for word in ["a", "b"]:
    ///         check_length(word, 1)
    /// ```
    id: "nose-style",
    risk: "The checks of one test now stop at the first that fails.",
    kinds: &["module"],
    triggers: &["yield", "def setup", "def teardown"],
    on_failure: true,
}

const HOOKS: [&str; 2] = ["setup", "teardown"];

fn check(module: Node) -> Vec<Finding> {
    if !module.file().is_test() {
        return Vec::new();
    }
    let owners: Vec<Node> =
        module.subtree().filter(|node| matches!(node.kind(), "module" | "class_definition")).collect();
    let has_tests =
        |owner: &Node| definitions(*owner).any(|function| is_named(function, "function_definition", "test"));
    // A base class may hold the hooks for the tests of its subclasses.
    let is_suite = |owner: &Node| {
        has_tests(owner) || owner.field("name").is_none_or(|name| name.text().contains("Test"))
    };
    let suites: Vec<Node> = owners.iter().copied().filter(is_suite).collect();
    yielding_tests(&suites).into_iter().chain(suites.iter().filter_map(|suite| hooks(*suite))).collect()
}

fn is_named(node: Node, kind: &str, prefix: &str) -> bool {
    node.is(kind) && node.field("name").is_some_and(|name| name.text().starts_with(prefix))
}

/// What a module or a class defines.
fn definitions(owner: Node) -> impl Iterator<Item = Node> {
    owner
        .field("body")
        .unwrap_or(owner)
        .parts()
        .map(|statement| statement.field("definition").unwrap_or(statement))
}

/// One fix for the whole file, since any test that is left keeps all the others from running.
fn yielding_tests(owners: &[Node]) -> Option<Finding> {
    let is_fixture =
        |test: &Node| test.parent().is_some_and(|outer| outer.text().starts_with("@pytest.fixture"));
    let tests = owners.iter().flat_map(|owner| definitions(*owner));
    let tests = tests.filter(|test| is_named(*test, "function_definition", "test") && !is_fixture(test));
    let own_yields = |test: Node| {
        test.subtree().filter(move |node| node.is("yield") && node.is_named() && node.scope() == test)
    };
    let yields: Vec<Node> = tests.flat_map(own_yields).collect();
    let fix = Fix::speculative("Call each check")
        .symptoms(&["'yield' keyword is allowed in fixtures", "yield tests"]);
    let name = yields.first()?.scope().field("name")?;
    let fix = yields.iter().try_fold(fix, |fix, check| call(fix, *check))?;
    Some(Finding::new(name, "pytest runs no test that yields").fix(fix))
}

fn call(fix: Fix, check: Node) -> Option<Fix> {
    check.parent()?.of_kind("expression_statement")?;
    let value = check.parts().next()?.unwrapped();
    if !matches!(value.kind(), "expression_list" | "tuple") {
        let is_function =
            value.binding().and_then(Binding::value).is_some_and(|made| made.is("function_definition"));
        return is_function.then(|| fix.replace(check, code![value, "()"]));
    }
    let items: Vec<Node> = value.parts().collect();
    let (function, last) = (items.first()?, items.last()?);
    let callee = operand(*function, Precedence::Atom);
    Some(match items.get(1) {
        Some(first) if !function.is("string") => fix
            .replace(Span::new(check.start(), first.start()), format!("{callee}("))
            .replace(Span::new(last.end(), check.end()), ")"),
        Some(_) => return None,
        None => fix.replace(check, format!("{callee}()")),
    })
}

fn hooks(owner: Node) -> Option<Finding> {
    let names =
        definitions(owner).filter_map(|function| function.of_kind("function_definition")?.field("name"));
    let names: Vec<Node> = names.filter(|name| HOOKS.contains(&name.text())).collect();
    let rename = |fix: Fix, name: &Node| {
        let is_of_class = name
            .parent()
            .and_then(Node::parent)
            .is_some_and(|outer| outer.text().starts_with("@classmethod"));
        let scope = match owner.kind() {
            "module" => "module",
            _ if is_of_class => "class",
            _ => "method",
        };
        let uses = name.binding().into_iter().flat_map(|variable| variable.uses.iter().copied());
        uses.chain([*name]).fold(fix, |fix, place| fix.replace(place, format!("{}_{scope}", name.text())))
    };
    let fix = Fix::speculative("Use the name that pytest calls").symptoms(&[
        "has no attribute",
        "is not defined",
        "Error",
    ]);
    let is_called = HOOKS.iter().any(|hook| owner.file().text().contains(&format!(".{hook}(")));
    let first = *names.first().filter(|_| !is_called)?;
    Some(
        Finding::new(first, format!("pytest does not call `{}`", first.text()))
            .fix(names.iter().fold(fix, rename)),
    )
}
