//! Recognises code that already copes with more than one version of Python.

use std::cell::Cell;

use super::versions::{is_obscure_check, on_target};
use super::{Call, Str};
use crate::Node;

const MISSING: [&str; 4] = ["NameError", "AttributeError", "ImportError", "ModuleNotFoundError"];

/// How many calls of the file's own functions are followed to find a guard.
const CALL_DEPTH: u32 = 2;

thread_local! {
    static GUARDS_COUNT: Cell<bool> = const { Cell::new(true) };
}

/// Runs a check as if nothing were guarded. A rule can so offer guesses for code whose guard does not help after all.
pub fn disregarding_guards(check: impl FnOnce()) {
    GUARDS_COUNT.set(false);
    check();
    GUARDS_COUNT.set(true);
}

/// Whether a version check, a fallback or a silent handler keeps this use of an old name from failing on
/// the target. Mending such a use would bring code back to life that its author may want dead.
pub fn is_guarded(node: Node) -> bool {
    is_anticipated(node) || is_swallowed(node)
}

/// Whether the code says in so many words that this old name may be missing.
pub fn is_anticipated(node: Node) -> bool {
    GUARDS_COUNT.get() && is_guarded_at(node, node, CALL_DEPTH)
}

/// Whether a handler for every error hides the failure of this name, and does no more than set variables.
/// In Python 2 code that tells nothing, since the name did not fail there.
fn is_swallowed(node: Node) -> bool {
    let hides = |outer: Node| {
        let Some(attempt) = outer.fills("try_statement", "body") else {
            return suppressed(outer).any(catches_everything);
        };
        handlers(attempt).any(|handler| {
            handler.field("value").is_none_or(catches_everything)
                && handler.child("block").is_some_and(only_binds)
        })
    };
    !node.file().is_python2() && running_around(node).any(hides)
}

/// Whether the code at `place`, which leads to `name`, is guarded against the absence of `name`.
fn is_guarded_at(place: Node, name: Node, depth: u32) -> bool {
    let mut inner = place;
    for outer in place.ancestors() {
        let is_running = || running_around(place).any(|around| around == outer);
        let guarded = match outer.kind() {
            "try_statement" if is_read_either_way(outer, name) => false,
            "try_statement" if inner.field_name() == "body" => is_attempt(outer, name) && is_running(),
            "try_statement" => is_fallback(outer, inner),
            "with_statement" => suppressed(inner).any(|class| names_error(class, name)) && is_running(),
            "if_statement" => {
                let mut branches = std::iter::once(outer).chain(outer.fields("alternative"));
                let own = if inner.field_name() == "alternative" { inner } else { outer };
                let earlier = branches.by_ref().take_while(|branch| *branch != own);
                let mut earlier = earlier.filter_map(|branch| branch.field("condition"));
                let own = own.field("condition").filter(|condition| !condition.holds(place));
                earlier.any(|condition| excludes(condition, true, name))
                    || own.is_some_and(|condition| excludes(condition, false, name))
            }
            "conditional_expression" => match outer.parts().collect::<Vec<_>>()[..] {
                [yes, condition, _] => inner != condition && excludes(condition, inner != yes, name),
                _ => false,
            },
            "boolean_operator" if inner.field_name() == "right" => {
                outer.field("left").is_some_and(|left| excludes(left, outer.child("or").is_some(), name))
            }
            "block" => {
                let mut earlier = outer.parts().take_while(|statement| *statement != inner);
                earlier.any(|statement| leaves_on_target(statement, name))
            }
            "decorated_definition" if inner.field_name() == "definition" => {
                outer.parts().any(|decorator| skips_on_target(decorator, name))
            }
            "function_definition" if inner.field_name() == "body" && depth > 0 => {
                is_called_only_under_guard(outer, name, depth - 1)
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

/// The nodes around this one that are still being executed when it is. A function's body runs later.
fn running_around(node: Node) -> impl Iterator<Item = Node> {
    node.ancestors().take_while(move |outer| {
        !matches!(outer.kind(), "function_definition" | "lambda")
            || !outer.field("body").is_some_and(|body| body.holds(node))
    })
}

/// Whether a private function is only ever used where `name` is guarded. Other files may call a public one.
fn is_called_only_under_guard(function: Node, name: Node, depth: u32) -> bool {
    let scope = function.scope();
    let private =
        function.field("name").filter(|own| own.text().starts_with('_') && scope.parent().is_none());
    let Some(variable) = private.filter(|_| !function.file().is_python2()).and_then(Node::binding) else {
        return false;
    };
    function.file().require_whole();
    let is_guarded_call =
        |usage: &Node| Call::of_callee(*usage).is_some() && is_guarded_at(*usage, name, depth);
    !variable.uses.is_empty() && variable.uses.iter().all(is_guarded_call)
}

/// Whether `statement` is like `if PY3: return ...`.
fn leaves_on_target(statement: Node, name: Node) -> bool {
    let last = statement.of_kind("if_statement").and_then(|it| it.field("consequence")?.parts().last());
    last.is_some_and(|last| {
        matches!(last.kind(), "return_statement" | "raise_statement" | "continue_statement")
    }) && statement.field("condition").is_some_and(|condition| excludes(condition, true, name))
}

/// Whether `decorator` is like `@unittest.skipIf(PY3, ...)`.
fn skips_on_target(decorator: Node, name: Node) -> bool {
    let Some(call) = decorator.of_kind("decorator").and_then(|node| Call::cast(node.parts().next()?)) else {
        return false;
    };
    let skips_when = match call.callee.field("attribute").unwrap_or(call.callee).text() {
        "skipIf" | "skipif" => true,
        "skipUnless" => false,
        _ => return false,
    };
    call.argument(0, "condition").is_some_and(|condition| excludes(condition, skips_when, name))
}

fn handlers(attempt: Node) -> impl Iterator<Item = Node> {
    attempt.children().filter(|child| child.is("except_clause"))
}

/// The classes that `contextlib.suppress` is given, if this is the body of a `with`.
fn suppressed(body: Node) -> impl Iterator<Item = Node> {
    let clause = body.fills("with_statement", "body").and_then(|statement| statement.child("with_clause"));
    let calls = clause.into_iter().flat_map(Node::subtree).filter_map(Call::cast);
    let suppresses = |call: &Call| call.callee.meanings().iter().any(|name| name.ends_with(".suppress"));
    calls.filter(suppresses).flat_map(Call::positional)
}

fn catches_everything(class: Node) -> bool {
    matches!(class.text().split_whitespace().next(), Some("Exception" | "BaseException"))
}

/// Whether the classes of a handler include the one that a missing `name` raises.
fn names_error(classes: Node, name: Node) -> bool {
    let errors: &[&str] = match name.statement().map(Node::kind) {
        Some("import_statement" | "import_from_statement") => &["ImportError", "ModuleNotFoundError"],
        _ if name.is("identifier") && name.field_name() != "attribute" => &["NameError"],
        _ => &["AttributeError"],
    };
    errors.iter().any(|error| classes.text().contains(error))
}

/// Whether a `try` only tries out some names, and has a handler for their absence.
fn is_probe(attempt: Node) -> bool {
    let answers = |classes: Node| {
        classes.text() == "Exception" || MISSING.iter().any(|error| classes.text().contains(error))
    };
    attempt.field("body").is_some_and(only_binds)
        && handlers(attempt).any(|handler| handler.field("value").is_none_or(answers))
}

/// Whether both the body of a `try` and its handler read a module's attribute, so that the `try` is about another.
fn is_read_either_way(attempt: Node, name: Node) -> bool {
    let reads = |part: Node| {
        part.subtree().any(|other| other.is("attribute") && other.text() == name.text() && !other.is_target())
    };
    name.is("attribute")
        && attempt.field("body").is_some_and(reads)
        && handlers(attempt).next().is_some_and(reads)
}

/// Whether a `try` expects that `name`, in its body, may be missing.
fn is_attempt(attempt: Node, name: Node) -> bool {
    let mut classes = handlers(attempt).filter_map(|handler| handler.field("value"));
    is_probe(attempt) || classes.any(|classes| names_error(classes, name))
}

/// Whether a handler or the `else` of a `try` is the fallback for names that are being tried out.
fn is_fallback(attempt: Node, part: Node) -> bool {
    // After a failed import, a stand-in of any size may run on the target too.
    let tries_import = attempt.field("body").is_some_and(|body| body.text().contains("import "));
    let may_run_on_target = tries_import && !part.child("block").is_some_and(only_binds);
    !may_run_on_target && !part.is("finally_clause") && is_probe(attempt)
}

/// Whether a block does nothing but import, mention and assign names.
fn only_binds(block: Node) -> bool {
    block.parts().all(|statement| {
        matches!(statement.kind(), "import_statement" | "import_from_statement" | "pass_statement")
            || (statement.is("expression_statement") && statement.subtree().all(|it| !it.is("call")))
    })
}

/// Whether `condition` is sure to be `value` on the target, or may be asking whether `name` exists.
fn excludes(condition: Node, value: bool, name: Node) -> bool {
    match on_target(condition, 0) {
        Some(truth) if truth == value => true,
        Some(_) => asks_for(condition, name),
        None => {
            asks_for(condition, name)
                || (!name.file().is_python2() && is_obscure_check(condition))
                || condition.subtree().any(|flag| records_presence(flag, name))
        }
    }
}

fn last_word(name: Node) -> &'static str {
    name.text().rsplit(['.', ' ']).next().unwrap_or_default()
}

/// Whether an expression looks for `name` with `hasattr`, `getattr`, `find_spec` or `in dir(...)`.
fn asks_for(expression: Node, name: Node) -> bool {
    let spells_name = |node: Node| Str::cast(node).is_some_and(|literal| literal.body() == last_word(name));
    expression.subtree().any(|node| {
        let Some(call) = Call::cast(node) else {
            let is_namespace = |searched: Node| {
                ["dir(", "vars(", "globals(", "__dict__", "__builtins__", "sys.modules"]
                    .iter()
                    .any(|text| searched.text().contains(text))
            };
            return spells_name(node) && node.next_part().is_some_and(is_namespace);
        };
        match (last_word(call.callee), &call.positional()[..]) {
            ("hasattr", &[object, attribute]) => {
                spells_name(attribute)
                    || (object.qualified().is_some() && name.text().starts_with(object.text()))
            }
            ("getattr", &[_, attribute, _]) | ("find_spec", &[attribute]) => spells_name(attribute),
            ("getattr" | "delattr", _) => false,
            // A project's own form of `hasattr`.
            (function, &[_, attribute]) if function.contains("attr") => spells_name(attribute),
            _ => false,
        }
    })
}

/// Whether `flag` is a variable that holds the outcome of looking for `name`, or of trying it out.
fn records_presence(flag: Node, name: Node) -> bool {
    let records = |target: Node| {
        let tries_name = |attempt: Node| {
            let mut tried = attempt.field("body").into_iter().flat_map(Node::subtree);
            is_probe(attempt) && tried.any(|word| word != name && word.text() == last_word(name))
        };
        let value = target.fills("assignment", "left").and_then(|assignment| assignment.field("right"));
        value.is_some_and(|value| {
            asks_for(value, name) || target.enclosing("try_statement").is_some_and(tries_name)
        })
    };
    let variable = flag.of_kind("identifier").and_then(Node::binding);
    variable.is_some_and(|variable| variable.definitions.iter().any(|definition| records(definition.node)))
}
