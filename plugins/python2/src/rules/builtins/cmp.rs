use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call, Precedence, Type, operand};

use super::lazy::space_before;
use crate::builtins::{Removed, is_repeatable};
use crate::classes;
use crate::rules::library::follows_dead_import;

rule! {
    /// Finds the `cmp` function, which has no successor.
    ///
    /// The name raises `NameError`. A result that is only compared with zero becomes a plain
    /// comparison, and a call on simple operands becomes a difference of two.
    ///
    /// ```python
    /// def direction(old, new):
    ///     if cmp(old.rank(), new.rank()) < 0:
    ///         return 2
    ///     return cmp(new.score, old.score)
    /// ```
    ///
    /// ```python
    /// def direction(old, new):
    ///     if old.rank() < new.rank():
    ///         return 2
    ///     return (new.score > old.score) - (new.score < old.score)
    /// ```
    ///
    /// A file gets a small `cmp` function of its own if it has many calls, passes `cmp` around, or has
    /// operands that must not be evaluated twice. If the tests compare `None` or unrelated types, they
    /// may choose a function that orders those as Python 2 did.
    id: "cmp",
    known_as: &["F821"],
    risk: "`<` raises TypeError for `None`, dicts and unrelated types, which `cmp` ordered.",
    severity: Severity::Error,
    kinds: &["module"],
    words: &["cmp"],
    local: true,
}

const PLAIN: &str = "def cmp(a, b):
\t\"\"\"Return -1, 0 or 1 as a is less than, equal to or greater than b.\"\"\"
\treturn 0 if a == b else -1 if a < b else 1";

const TOTAL: &str = "def cmp(a, b):
\t\"\"\"Return -1, 0 or 1. None sorts first, and unrelated types sort by name.\"\"\"
\ttry:
\t\treturn 0 if a == b else -1 if a < b else 1
\texcept TypeError:
\t\tif type(a) is type(b) and isinstance(a, (list, tuple)):
\t\t\treturn next(filter(None, map(cmp, a, b)), cmp(len(a), len(b)))
\t\tif isinstance(a, dict) and isinstance(b, dict):
\t\t\treturn cmp(len(a), len(b)) or cmp(sorted(a.items()), sorted(b.items()))
\t\ta, b = [(x is not None, type(x).__name__, id(x)) for x in (a, b)]
\t\treturn (a > b) - (a < b)";

/// With more calls than this, a function reads better than the differences.
const MAX_INLINED: usize = 3;

fn check(root: Node) -> Vec<Finding> {
    let names = root.subtree().filter(|it| it.is("identifier"));
    let (waiting, uses): (Vec<Removed>, Vec<Removed>) = names
        .filter_map(|it| Removed::cast(it, &["cmp"]))
        .filter(|old| !follows_dead_import(old.node))
        .partition(|old| is_left_to_others(old.node));
    let needs_value: Vec<Removed> =
        uses.iter().copied().filter(|old| as_comparison(*old).is_none()).collect();
    let inlines =
        needs_value.len() <= MAX_INLINED && needs_value.iter().all(|old| as_difference(*old).is_some());
    let finding = |old: Removed| {
        // Every use of a group calls the function, and the first one brings it.
        let define = |text: &str, grade: Grade, title: &str, group: &[Removed]| {
            let fix = Fix::new(grade, title).group(format!("cmp:{}:{title}", root.file().path()));
            let fix = old.replace(fix, "cmp");
            if group.first().is_some_and(|it| it.node == old.node) {
                insert(fix, text, old.node)
            } else {
                fix
            }
        };
        let first = as_comparison(old).or_else(|| as_difference(old).filter(|_| inlines));
        let first = first.unwrap_or_else(|| define(PLAIN, Grade::Risky, "Define `cmp`", &needs_value));
        let total = define(TOTAL, Grade::Speculative, "Define a `cmp` that orders any two values", &uses);
        old.finding()
            .fix(first)
            .fix(total.symptoms(&["not supported between instances", "unorderable types"]))
    };
    uses.iter().copied().map(finding).chain(waiting.into_iter().map(Removed::finding)).collect()
}

/// Whether another rule is about to take this use away, or to leave it in a form that is ported next round.
fn is_left_to_others(name: Node) -> bool {
    (project::is_selected("sort-cmp") && sorts_list(name))
        || (project::is_selected("cmp-method") && is_whole_order(name))
}

/// For `sorted(items, cmp)` and `items.sort(lambda a, b: cmp(...))`.
fn sorts_list(name: Node) -> bool {
    let function = Some(name.scope()).filter(|it| it.is("lambda")).unwrap_or(name);
    let argument = function.fills("keyword_argument", "value").unwrap_or(function);
    let call = argument.parent().and_then(|it| it.fills("call", "arguments")).and_then(Call::cast);
    let Some(call) = call.filter(|it| !it.has_splat() && !it.node.has_comment()) else { return false };
    let Some(method) = call.method() else {
        return call.callee.is_builtin("sorted") && call.argument(1, "cmp") == Some(function);
    };
    // An object of one of the project's classes may have a `sort` of its own.
    let made = method.receiver.binding().and_then(Binding::value).unwrap_or(method.receiver);
    let is_instance = classes::of_self(method.receiver).is_some()
        || Call::cast(made)
            .is_some_and(|it| it.callee.text() == "super" || it.callee.text().contains(char::is_uppercase));
    method.name.text() == "sort" && !is_instance && call.argument(0, "cmp") == Some(function)
}

/// For the `__cmp__` of a class that has no other comparison, and inherits none.
fn is_whole_order(name: Node) -> bool {
    let (method, file) = (name.scope(), name.file());
    let class = method.scope();
    method.field("name").is_some_and(|it| it.text() == "__cmp__")
        && file.is_python2()
        && method.indent().is_some()
        && class.is("class_definition")
        && classes::member(class, "__cmp__").and_then(Binding::value) == Some(method)
        && classes::bases(class).next().is_none()
        && classes::member(class, "__eq__").is_none()
}

fn operands(old: Removed) -> Option<(Call, Node, Node)> {
    let call = Call::of_callee(old.node).filter(|it| old.node.is("identifier") && !it.node.has_comment())?;
    call.exactly().map(|[left, right]| (call, left, right))
}

fn grade(left: Node, right: Node) -> Grade {
    let kind = Type::of(left).filter(|it| matches!(it, Type::Int | Type::Str));
    if kind.is_some() && kind == Type::of(right) { Grade::Safe } else { Grade::Risky }
}

/// For `cmp(a, b) < 0`, `not cmp(a, b)` and `if cmp(a, b)`.
fn as_comparison(old: Removed) -> Option<Fix> {
    let (call, left, right) = operands(old)?;
    let parent = call.node.parent()?;
    let (site, operator) = match parent.kind() {
        "not_operator" => (parent, "=="),
        "if_statement" | "elif_clause" | "while_statement" => (call.node, "!="),
        "comparison_operator" => {
            let [_, other] = parent.parts().collect::<Vec<_>>()[..] else { return None };
            let operator = match (parent.field("operators")?.kind(), other.text()) {
                (same @ ("<" | "<=" | "==" | "!=" | ">=" | ">"), "0") => same,
                ("==", "-1") => "<",
                ("==", "1") => ">",
                _ => return None,
            };
            (parent, operator)
        }
        _ => return None,
    };
    let brackets = |it: Node| if operand(it, Precedence::BitOr) == it.text() { ("", "") } else { ("(", ")") };
    let (first, second) = (brackets(left), brackets(right));
    let fix = Fix::new(grade(left, right), "Compare the operands").required();
    let fix = fix.replace(Span::new(site.start(), left.start()), first.0);
    let fix =
        fix.replace(Span::new(left.end(), right.start()), format!("{} {operator} {}", first.1, second.0));
    (!site.has_comment()).then(|| fix.replace(Span::new(right.end(), site.end()), second.1))
}

fn as_difference(old: Removed) -> Option<Fix> {
    let (call, left, right) = operands(old)?;
    let is_simple = |it: Node| is_repeatable(it) && !it.unwrapped().is("dictionary") && !it.is("none");
    let (a, b) = (operand(left, Precedence::BitOr), operand(right, Precedence::BitOr));
    let (open, close) = if Precedence::Sum.needs_parentheses_at(call.node) { ("(", ")") } else { ("", "") };
    let code = format!("{}{open}({a} > {b}) - ({a} < {b}){close}", space_before(call.node));
    (is_simple(left) && is_simple(right) && a.len() + b.len() <= 30 && !is_in_cmp_method(call.node))
        .then(|| Fix::new(grade(left, right), "Subtract two comparisons").required().replace(call.node, code))
}

/// `__cmp__` also answers `==`, which must not need an order where the operands are equal.
fn is_in_cmp_method(node: Node) -> bool {
    node.scope().field("name").is_some_and(|name| name.text().trim_matches('_') == "cmp")
}

/// Puts a function above the file's first definition, or above `first_use` if that comes earlier.
fn insert(fix: Fix, function: &str, first_use: Node) -> Fix {
    let file = first_use.file();
    let is_first = |it: &Node| it.holds(first_use) || it.kind().ends_with("_definition");
    let mut at = file.root().parts().find(is_first).map_or(0, |it| file.line_at(it.start()).start);
    // Comments that touch the statement belong to it, unless they open the file.
    let above = |line: &Span| {
        line.start.checked_sub(1).map(|end| file.line_at(end)).filter(|it| file.slice(*it).starts_with('#'))
    };
    let top = std::iter::successors(Some(file.line_at(at)), above).last();
    at = top.map(|line| line.start).filter(|start| *start > 0).unwrap_or(at);
    let text = function.replace('\t', python::indent_unit(first_use));
    fix.insert_before(Span::at(at), format!("{text}\n\n\n"))
}
