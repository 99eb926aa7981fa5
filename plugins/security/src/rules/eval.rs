use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str, Type};

use crate::javascript;
use crate::literal::is_literal;
use crate::template::Template;

rule! {
    /// Finds `eval`, which runs whatever code its string holds.
    ///
    /// Whoever controls the string controls the process, and an empty namespace does not stop them.
    /// Most uses only read a number, a string or a container of those, which `ast.literal_eval` does
    /// without running anything. Python 2's `input` evaluates what is typed, so it counts too, in a
    /// file whose syntax shows it to be Python 2.
    ///
    /// ```python
    /// limits = eval("{'low': -1, 'high': [2, 3]}")
    /// ```
    ///
    /// ```python
    /// import ast
    ///
    /// limits = ast.literal_eval("{'low': -1, 'high': [2, 3]}")
    /// ```
    ///
    /// The fix is safe for a constant that spells a literal, and speculative for a string that is not
    /// known. There is none where the string or the use of the result shows that it is no literal.
    ///
    /// In JavaScript and TypeScript it finds `eval`, direct or not, the `Function` constructor, a string
    /// given to `setTimeout` or `setInterval`, and the `vm` module's ways to run one. These have no fix.
    id: "eval",
    known_as: &["S307", "B307", "PGH001"],
    risk: "`ast.literal_eval` raises ValueError for names, arithmetic and calls, which `eval` accepted.",
    severity: Severity::Error,
    kinds: &["identifier", "program"],
    local: true,
    words: &["eval", "Function(", "Function (", "Function  ", "Function\t", "Function;", "Function)("],
    triggers: &[
        "input(", "input (", "input  ", "input\t", "input\\", "input \\",
        // JavaScript's own are spelled so as to be rare in Python, which they would cost a parse.
        "new Function", "= Function", ".Function\n",
        "construct(Function", "Function.apply", "Function.bind", "Function.call",
        "setTimeout", "setInterval", "'vm'", "\"vm\"", "`vm`", "node:vm",
    ],
    tags: &["guard"],
    anchored: true,
}

const EVAL: [&str; 2] = ["builtins.eval", "__builtin__.eval"];

fn check(node: Node) -> Vec<Finding> {
    if node.file().language() != "python" {
        return javascript::evaluations(node);
    }
    let uses = node.references(&EVAL).into_iter().map(|(name, _)| {
        let call = Call::of_callee(name.wrapped());
        Finding::new(call.map_or(name, |call| call.node), "`eval` runs any code that its string holds")
            .advice(
                "read a literal with `ast.literal_eval`, data with `json.loads`, or look a name up in a dict",
            )
            .fixes(call.map_or_else(|| fix_mapped(name), |call| fix_call(name, call)))
    });
    uses.chain(old_input(node)).collect()
}

fn old_input(node: Node) -> Option<Finding> {
    let is_old = node.text() == "input" && node.file().is_plainly_python2() && node.is_builtin("input");
    let call = Call::of_callee(node).filter(|_| is_old)?;
    // `eval(input())` is the ported spelling of the same call, and counts once.
    let is_ported =
        Call::of_argument(call.node).is_some_and(|(outer, _)| outer.callee.text().ends_with("eval"));
    (!is_ported).then(|| {
        Finding::new(call.node, "Python 2's `input` runs any code that is typed")
            .advice("read the text, then convert it with `int`, `float` or `ast.literal_eval`")
    })
}

/// For `map(eval, texts)`.
fn fix_mapped(name: Node) -> Option<Fix> {
    let (call, index) = Call::of_argument(name)?;
    (index == 0 && call.callee.is_builtin("map") && call.arguments().len() == 2)
        .then(|| use_literal_eval(name, Grade::Speculative))
}

fn fix_call(name: Node, call: Call) -> Option<Fix> {
    let arguments = call.positional();
    let (&source, namespaces) =
        arguments.split_first().filter(|_| arguments.len() == call.arguments().len())?;
    let fix = use_literal_eval(name, grade(call, source)?);
    let Some(last) = namespaces.last() else { return Some(fix) };
    let removed = Span::new(source.end(), last.end());
    let can_go =
        namespaces.iter().all(|it| offers_no_names(*it)) && !call.node.file().slice(removed).contains('#');
    can_go.then(|| fix.delete(removed))
}

fn grade(call: Call, source: Node) -> Option<Grade> {
    let template = Template::of(source);
    // Only since 3.10 does `literal_eval` skip leading space as `eval` does.
    let is_indented = template.text.starts_with([' ', '\t']) && project::oldest_python() < (3, 10);
    // Python 2's reads no sets and no signs but the minus.
    let is_too_new = project::oldest_python() < (3, 2) && template.text.contains(['{', '+']);
    // Python 2's `eval` inherits the file's `unicode_literals`, and its `literal_eval` does not.
    let reads_strings_otherwise =
        project::oldest_python() < (3, 0) && call.node.file().has_future("unicode_literals");
    // `eval` also reads bytes as source, which `literal_eval` refuses.
    let is_bytes = Type::of(source) == Some(Type::Bytes);
    if !is_literal(&template.text) || is_bytes || is_indented || is_too_new || reads_strings_otherwise {
        return None;
    }
    if template.is_exact {
        // A variable could be rebound from another file.
        return Some(if source.subtree().any(|it| it.is("identifier")) { Grade::Risky } else { Grade::Safe });
    }
    let origin = source.binding().and_then(Binding::value).unwrap_or(source);
    let is_code_object = Call::cast(origin).is_some_and(|it| it.callee.is_builtin("compile"));
    let result = call.node.wrapped();
    let is_run_for_effect = result.parent().is_some_and(|parent| parent.is("expression_statement"));
    (!is_code_object && !is_run_for_effect && Call::of_callee(result).is_none()).then_some(Grade::Speculative)
}

/// Whether a namespace is `None`, `{}` or `{"__builtins__": {}}`.
fn offers_no_names(namespace: Node) -> bool {
    let hides_builtins = |pair: Node| {
        pair.field("key").and_then(Str::cast).is_some_and(|key| key.body() == "__builtins__")
            && pair.field("value").is_some_and(offers_no_names)
    };
    namespace.is("none") || (namespace.is("dictionary") && namespace.parts().all(hides_builtins))
}

fn use_literal_eval(name: Node, grade: Grade) -> Fix {
    let imported = name.lookup("literal_eval").and_then(|binding| binding.qualified.as_deref());
    let function = match imported {
        Some("ast.literal_eval") => code![import("ast").name("literal_eval")],
        _ => code![import("ast"), ".literal_eval"],
    };
    Fix::new(grade, "Use `ast.literal_eval`").replace(name, function)
}
