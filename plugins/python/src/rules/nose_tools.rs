use recoat_sdk::packages;
use recoat_sdk::python::{indent_unit, target};
use recoat_table_engine::Hooks;
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("nose", HOOKS);

const HOOKS: Hooks = Hooks {
    is_gone,
    rewriter: |row| {
        let word = row.word();
        (word.starts_with("assert_") || matches!(word, "eq_" | "ok_" | "raises" | "attr")).then_some(rewrite)
    },
    follows_exports: false,
    ..Hooks::DEFAULT
};

rule! {
    /// Finds uses of nose, which does not run on Python 3.12.
    ///
    /// Its assertions become `assert` or those of pytest. One with no such form becomes the method of `unittest` that it
    /// stood for.
    ///
    /// ```python
    /// # file: test_words.py
    /// from nose.tools import eq_, raises
    ///
    /// def test_upper():
    ///     eq_("a".upper(), "A")
    ///
    /// @raises(TypeError)
    /// def test_join():
    ///     "".join([1])
    /// ```
    ///
    /// ```python
    /// # file: test_words.py
    /// import pytest
    ///
    /// def test_upper():
    ///     assert "a".upper() == "A"
    ///
    /// def test_join():
    ///     with pytest.raises(TypeError):
    ///         "".join([1])
    /// ```
    ///
    /// While the project has nose and a Python that runs it, they are reported only if the rule or its plugin is named.
    ///
    #[doc = docs!()]
    id: "nose-tools",
    tags: &["deprecation"],
    kinds: &["import_statement", "import_from_statement"],
    words: WORDS,
}

/// The assertions that are a comparison, without their `assert_`.
const OPERATORS: [(&str, &str); 17] = [
    ("equal", "=="),
    ("equals", "=="),
    ("dict_equal", "=="),
    ("list_equal", "=="),
    ("multi_line_equal", "=="),
    ("set_equal", "=="),
    ("tuple_equal", "=="),
    ("not_equal", "!="),
    ("not_equals", "!="),
    ("greater", ">"),
    ("greater_equal", ">="),
    ("less", "<"),
    ("less_equal", "<="),
    ("in", "in"),
    ("not_in", "not in"),
    ("is", "is"),
    ("is_not", "is not"),
];

fn check(statement: Node) -> Vec<Finding> {
    if is_gone() || project::is_asked_for() { TABLE.findings(statement) } else { Vec::new() }
}

fn is_gone() -> bool {
    let versions = packages::versions("nose");
    let has_fork = ["pynose", "nose-py3"].iter().any(|fork| packages::versions(fork).after.is_some());
    !has_fork && (target() >= (3, 12) || (versions.before.is_some() && versions.after.is_none()))
}

fn rewrite(usage: Node, word: &str) -> Vec<Fix> {
    let name = match word {
        "eq_" => "equal",
        "ok_" => "true",
        "raises" => return Vec::from_iter(raising_test(usage)),
        "attr" => return Vec::from_iter(mark(usage)),
        _ => word.trim_start_matches("assert_"),
    };
    let call = Call::of_callee(usage).filter(|call| !call.has_splat());
    let plain = call.and_then(|call| as_statement(call, name).or_else(|| as_raises(call, name)));
    let by_unittest = || {
        let name =
            name.replace("equals", "equal").replace("regexp_matches", "regex").replace("regexp", "regex");
        let words = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]);
        let method = format!(".TestCase().assert{}", words.collect::<String>());
        Fix::safe("Use the assertion of `unittest`").replace(usage, code![import("unittest"), method])
    };
    vec![plain.unwrap_or_else(by_unittest)]
}

fn as_statement(call: Call, name: &str) -> Option<Fix> {
    call.node.parent()?.of_kind("expression_statement").filter(|_| !call.list.has_comment())?;
    let operator = OPERATORS.iter().find(|(known, _)| *known == name).map(|(_, operator)| operator);
    let count = if operator.is_some() || name.ends_with("is_instance") { 2 } else { 1 };
    let (given, message) = (call.positional(), call.argument(count, "msg"));
    if given.len() < count || call.arguments().len() != count + usize::from(message.is_some()) {
        return None;
    }
    let side = |index: usize| operand(given[index], Precedence::BitOr);
    let test = match (operator, name) {
        (Some(operator), _) => format!("{} {operator} {}", side(0), side(1)),
        (_, "true") => operand(given[0], Precedence::Or),
        (_, "false") => format!("not {}", operand(given[0], Precedence::Not)),
        (_, "is_none") => format!("{} is None", side(0)),
        (_, "is_not_none") => format!("{} is not None", side(0)),
        (_, "is_instance") => format!("isinstance({}, {})", given[0].text(), given[1].text()),
        (_, "not_is_instance") => format!("not isinstance({}, {})", given[0].text(), given[1].text()),
        _ => return None,
    };
    let message = message.map(|message| format!(", {}", operand(message, Precedence::Lambda)));
    Some(
        Fix::safe("Use `assert`").replace(call.node, format!("assert {test}{}", message.unwrap_or_default())),
    )
}

/// What `with ... as caught` gives has other attributes in pytest, so that form stays with `unittest`.
fn as_raises(call: Call, name: &str) -> Option<Fix> {
    let fix = Fix::safe("Use `pytest.raises`").replace(call.callee, code![import("pytest"), ".raises"]);
    let is_named = call.node.parent()?.is("as_pattern");
    match (name, call.exactly()) {
        _ if is_named || call.keyword("msg").is_some() => None,
        ("raises", _) => Some(fix),
        ("raises_regex" | "raises_regexp", Some([_, pattern])) => Some(fix.insert_before(pattern, "match=")),
        _ => None,
    }
}

fn raising_test(usage: Node) -> Option<Fix> {
    let (call, test) = (Call::of_callee(usage)?, bodies::decorated_by(usage)?);
    let errors = Vec::from_iter(call.arguments().into_iter().map(Node::text)).join(", ");
    let errors =
        if call.arguments().len() == 1 && !call.has_splat() { errors } else { format!("({errors},)") };
    let body: Vec<Node> = recoat_sdk::python::body_statements(test).collect();
    let (first, last) = (*body.first()?, *body.last()?);
    let (indent, fix) = (first.indent()?, bodies::remove_decorator(Fix::safe("Use `pytest.raises`"), usage)?);
    let deeper = format!("{indent}{}", indent_unit(test));
    let fix =
        fix.insert_before(first, code!["with ", import("pytest"), format!(".raises({errors}):\n{deeper}")]);
    Some(bodies::reindent(fix, first, last, indent, &deeper))
}

fn mark(usage: Node) -> Option<Fix> {
    let call = Call::of_callee(usage).filter(|_| bodies::decorated_by(usage).is_some())?;
    let name = match call.arguments()[..] {
        [only] => arguments::text_of(only).or_else(|| Some(only.field("name")?.text()))?,
        _ => return None,
    };
    let is_word = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    is_word.then(|| {
        Fix::risky("Use a mark of pytest").replace(call.node, code![import("pytest"), ".mark.", name])
    })
}
