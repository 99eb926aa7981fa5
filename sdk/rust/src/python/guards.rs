//! Recognises code that already copes with more than one version of Python.

use super::{Call, Str, target};
use crate::Node;

const MISSING: [&str; 4] = ["NameError", "AttributeError", "ImportError", "ModuleNotFoundError"];

/// Whether a version check or a fallback keeps this use of an old name from failing on the target.
pub fn is_guarded(node: Node) -> bool {
    let mut inner = node;
    for outer in node.ancestors() {
        let guarded = match outer.kind() {
            "try_statement" => is_fallback(outer, inner, node),
            "if_statement" => {
                let mut branches = std::iter::once(outer).chain(outer.fields("alternative"));
                let own = if inner.field_name() == "alternative" { inner } else { outer };
                let earlier = branches.by_ref().take_while(|branch| *branch != own);
                let mut earlier = earlier.filter_map(|branch| branch.field("condition"));
                let own = own.field("condition").filter(|condition| !condition.holds(node));
                earlier.any(|condition| excludes(condition, true, node))
                    || own.is_some_and(|condition| excludes(condition, false, node))
            }
            "conditional_expression" => match outer.parts().collect::<Vec<_>>()[..] {
                [yes, condition, _] => inner != condition && excludes(condition, inner != yes, node),
                _ => false,
            },
            "boolean_operator" if inner.field_name() == "right" => {
                outer.field("left").is_some_and(|left| excludes(left, outer.child("or").is_some(), node))
            }
            "block" => {
                outer.parts().take_while(|it| *it != inner).any(|earlier| leaves_on_target(earlier, node))
            }
            _ => false,
        };
        if guarded {
            return true;
        }
        inner = outer;
    }
    false
}

/// Whether `statement` is like `if PY3: return ...`.
fn leaves_on_target(statement: Node, name: Node) -> bool {
    let last = statement.of_kind("if_statement").and_then(|it| it.field("consequence")?.parts().last());
    last.is_some_and(|last| {
        matches!(last.kind(), "return_statement" | "raise_statement" | "continue_statement")
    }) && statement.field("condition").is_some_and(|condition| excludes(condition, true, name))
}

/// Whether `name`, in one `part` of a `try`, is an attempt that may fail or the fallback for one.
fn is_fallback(statement: Node, part: Node, name: Node) -> bool {
    let catches =
        |clause: Node, error: &str| clause.field("value").is_some_and(|it| it.text().contains(error));
    // Around names that are only being tried out, any of these handlers is a fallback.
    let is_probe = statement.field("body").is_some_and(only_binds);
    let answers_probe = |clause: Node| {
        let catches_all = clause.field("value").is_none_or(|class| class.text() == "Exception");
        is_probe && (catches_all || MISSING.iter().any(|error| catches(clause, error)))
    };
    let mut handlers = statement.children().filter(|child| child.is("except_clause"));
    if part.field_name() == "body" {
        let error = match name.statement().map(Node::kind) {
            Some("import_statement" | "import_from_statement") => "ImportError",
            _ if name.is("identifier") && name.field_name() != "attribute" => "NameError",
            _ => "AttributeError",
        };
        return name.scope() == statement.scope()
            && handlers.any(|clause| answers_probe(clause) || catches(clause, error));
    }
    // After a failed import, a stand-in of any size may run on the target too.
    let tries_import = statement.field("body").is_some_and(|body| body.text().contains("import "));
    let may_run_on_target = tries_import && !part.child("block").is_some_and(only_binds);
    !may_run_on_target && !part.is("finally_clause") && handlers.any(answers_probe)
}

/// Whether a block does nothing but import, mention and assign names.
fn only_binds(block: Node) -> bool {
    block.parts().all(|statement| {
        matches!(statement.kind(), "import_statement" | "import_from_statement" | "pass_statement")
            || (statement.is("expression_statement") && statement.subtree().all(|it| !it.is("call")))
    })
}

/// Whether `condition` is sure to be `value` on the target, or asks whether `name` exists.
fn excludes(condition: Node, value: bool, name: Node) -> bool {
    let last_word = name.text().rsplit('.').next().unwrap_or_default();
    let probes = condition.subtree().filter_map(Call::cast).any(|call| {
        call.callee.text() == "hasattr"
            && call.exactly().is_some_and(|[object, attribute]| {
                Str::cast(attribute).is_some_and(|it| it.body() == last_word)
                    || (object.qualified().is_some() && name.text().starts_with(object.text()))
            })
    });
    probes || on_target(condition, 0) == Some(value)
}

/// The truth of a version check on the target. `None` for any other expression.
fn on_target(condition: Node, depth: u32) -> Option<bool> {
    let node = condition.unwrapped();
    let inner = |field: &str| on_target(node.field(field)?, depth + 1);
    match node.kind() {
        _ if depth > 8 => None,
        "not_operator" => inner("argument").map(|truth| !truth),
        "boolean_operator" => {
            let decisive = node.child("or").is_some();
            match (inner("left"), inner("right")) {
                (left, right) if left == Some(decisive) || right == Some(decisive) => Some(decisive),
                (left, right) => left.and(right),
            }
        }
        "comparison_operator" => compare(node),
        "identifier" | "attribute" => {
            let defined = node.binding().and_then(|binding| on_target(binding.value()?, depth + 1));
            defined.or_else(|| flag(node.field("attribute").unwrap_or(node).text()))
        }
        "call" => {
            let method = Call::cast(node)?.method().filter(|it| it.name.text() == "startswith")?;
            let [prefix] =
                method.call.exactly().filter(|_| method.receiver.text().ends_with("sys.version"))?;
            Some(format!("{}.{}.", target().0, target().1).starts_with(Str::cast(prefix)?.body()))
        }
        _ => None,
    }
}

/// The truth of a flag such as `PY2`, `is_py3k` or `PYTHON_3`.
fn flag(name: &str) -> Option<bool> {
    let name = name.to_ascii_lowercase().replace('_', "");
    let name = ["is", "on", "in", "using"].iter().find_map(|word| name.strip_prefix(word)).unwrap_or(&name);
    match name.strip_prefix("python").or_else(|| name.strip_prefix("py"))? {
        "2" | "2k" | "2x" | "26" | "27" => Some(false),
        "3" | "3k" | "3x" | "3plus" => Some(true),
        _ => None,
    }
}

fn compare(node: Node) -> Option<bool> {
    let [left, right] = node.parts().collect::<Vec<_>>()[..] else { return None };
    let operator = node.field("operators")?.text();
    if matches!((left.text(), right.text()), ("str", "bytes") | ("bytes", "str")) {
        return Some(matches!(operator, "!=" | "is not"));
    }
    let ordering = match (version(left), version(right)) {
        (Some(actual), None) => actual.cmp(&constant(right)?),
        (None, Some(actual)) => constant(left)?.cmp(&actual),
        _ => return None,
    };
    match operator {
        "<" => Some(ordering.is_lt()),
        "<=" => Some(ordering.is_le()),
        "==" => Some(ordering.is_eq()),
        "!=" | "<>" => Some(ordering.is_ne()),
        ">=" => Some(ordering.is_ge()),
        ">" => Some(ordering.is_gt()),
        _ => None,
    }
}

/// The target's value of `sys.version_info` or a part of it.
fn version(node: Node) -> Option<Vec<u32>> {
    let node = node.binding().and_then(|binding| binding.value()).unwrap_or(node);
    let text: String = node.text().split_whitespace().collect();
    let (major, minor) = target();
    if text.ends_with("hexversion") {
        return Some(vec![major << 24 | minor << 16 | 0xf0]);
    }
    let (_, part) = text.split_once("version_info").or_else(|| text.split_once("sys.version"))?;
    match part {
        "" | "[:3]" | "[0:3]" => Some(vec![major, minor, 0]),
        "[:2]" | "[0:2]" => Some(vec![major, minor]),
        "[0]" | ".major" | "[:1]" => Some(vec![major]),
        "[1]" | ".minor" => Some(vec![minor]),
        _ => None,
    }
}

fn constant(node: Node) -> Option<Vec<u32>> {
    if let Some(text) = Str::cast(node) {
        return text.body().split('.').map(|part| part.parse().ok()).collect();
    }
    let number = |node: Node| match node.text().strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16).ok(),
        None => node.text().parse().ok(),
    };
    if node.is("tuple") { node.parts().map(number).collect() } else { Some(vec![number(node)?]) }
}
