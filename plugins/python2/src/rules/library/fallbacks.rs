//! Decides whether the code around an old import already works on the target.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, is_guarded};
use recoat_table_engine::names::root;
use recoat_table_engine::{Row, assignments_to, imported_names};

use super::removed_name::TABLE as NAMES;
use super::renamed_module::TABLE as MODULES;

/// Standard modules that old code tries first because they were new at the time.
const NEWER: [&str; 9] =
    ["ast", "collections", "functools", "hashlib", "itertools", "json", "operator", "threading", "types"];

/// What code fell back on before Python 2.6, and which Python 3 has since lost too.
const FOR_OLDER_PYTHONS: [&str; 2] = ["cgi.parse_qs", "cgi.parse_qsl"];

/// Whether a statement never runs on the target, or has a fallback that does what it did.
pub fn is_spared(statement: Node) -> bool {
    if !statement.file().is_python2() && is_left_dead(statement) {
        return true;
    }
    let around = statement.ancestors().take_while(|it| !it.is("function_definition"));
    let Some(attempt) = around.into_iter().find(|it| it.is("try_statement")) else {
        return is_guarded(statement);
    };
    let branches = statement.ancestors().take_while(|it| *it != attempt).filter(|it| it.is("if_statement"));
    if branches.last().is_some_and(|branch| is_guarded(statement) && !is_guarded(branch)) {
        return true;
    }
    let Some(body) = attempt.field("body") else { return false };
    let mut handlers = attempt.children().filter(|it| it.is("except_clause") && catches_import_error(*it));
    let is_handled = if body.holds(statement) {
        handlers.next().is_some_and(|handler| stands_in(handler, statement))
    } else {
        attempt.children().any(|it| it.is("except_clause") && it.holds(statement))
            && succeeds(body, statement)
    };
    is_handled || is_spared(attempt)
}

/// Whether the code copes without a name of a module, or puts it back. If the module is gone, its import decides.
pub fn is_use_spared(node: Node, row: Row) -> bool {
    let may_be_put_back = row.name != "sys.exitfunc" && MODULES.module(row.owner()).is_none();
    !(node.is("attribute") && is_gone(row.owner()))
        && (is_guarded(node) || (may_be_put_back && assignments_to(node).next().is_some()))
}

/// Whether importing the module fails on the target. `urllib` lives on as an empty package.
fn is_gone(module: &str) -> bool {
    MODULES.module(module).is_some_and(|row| row.change.keeps.is_empty())
}

/// Whether the import's failure is caught and the program goes on. Python 3 code is taken to mean that.
fn is_left_dead(statement: Node) -> bool {
    let goes_on = |handler: Node| {
        let mut statements = handler.child("block").into_iter().flat_map(Node::parts);
        !statements.any(|next| fails(next) || gives_up(next))
    };
    let Some(attempt) = statement.enclosing("try_statement") else { return is_guarded(statement) };
    let Some(body) = attempt.field("body") else { return false };
    let handler = attempt.children().find(|child| child.is("except_clause") && catches_import_error(*child));
    // The `else` runs only after the body has worked.
    let is_skipped = attempt.child("else_clause").is_some_and(|clause| clause.holds(statement))
        && imports(body).any(fails);
    let is_attempted = body.holds(statement) && statement.scope() == attempt.scope();
    match handler.filter(|_| is_attempted || is_skipped) {
        Some(handler) => goes_on(handler) || is_left_dead(attempt),
        // After a name that was tried out, unlike after an import, the `else` is for Python 2 too.
        None if attempt.child("else_clause").is_some_and(|clause| clause.holds(statement)) => {
            imports(body).next().is_none() && is_guarded(statement)
        }
        None => body.holds(statement) && is_guarded(statement),
    }
}

/// Whether Python 3 code is never reached, because an import before it fails and is left dead.
pub fn follows_dead_import(node: Node) -> bool {
    let has_dead_import =
        |block: Node| block.parts().any(|statement| statement.end() <= node.start() && is_dead(statement));
    let is_skipped_by = |attempt: Node| {
        let leaves = |handler: Node| {
            let last = handler.child("block").and_then(|block| block.parts().last());
            last.is_some_and(|last| matches!(last.kind(), "return_statement" | "continue_statement"))
        };
        let mut handlers = attempt.children().filter(|child| child.is("except_clause")).peekable();
        let is_after = attempt.end() <= node.start() && handlers.peek().is_some() && handlers.all(leaves);
        let is_within = attempt
            .field("body")
            .into_iter()
            .chain(attempt.child("else_clause"))
            .any(|part| part.holds(node));
        (is_within || is_after) && attempt.field("body").is_some_and(has_dead_import)
    };
    let mut nearby =
        node.ancestors().filter(|outer| matches!(outer.kind(), "block" | "module")).flat_map(Node::parts);
    !node.file().is_python2()
        && nearby.any(|statement| statement.is("try_statement") && is_skipped_by(statement))
}

fn is_dead(statement: Node) -> bool {
    let module = statement.field("module_name").or(statement.field("name")).map_or("", Node::text);
    fails(statement) && !statement.file().imports_own(module) && is_left_dead(statement)
}

/// Whether a statement of a handler ends the program, other than by skipping a test.
fn gives_up(statement: Node) -> bool {
    let call = statement.of_kind("expression_statement").and_then(|node| Call::cast(node.parts().next()?));
    let exits = call.is_some_and(|call| call.callee.means("sys.exit") || call.callee.is_builtin("exit"));
    exits || (statement.is("raise_statement") && !statement.text().contains("Skip"))
}

/// Leaves it to the tests whether to revive a block that may be meant for Python 2 alone: one that acts on
/// what it imports and is skipped if that fails, in a file that Python 3 can already read.
pub fn defer_to_tests(statement: Node, findings: Vec<Finding>) -> Vec<Finding> {
    let Some(attempt) = statement.enclosing("try_statement") else { return findings };
    let is_skipped_quietly = attempt.children().any(|handler| {
        handler.is("except_clause") && catches_import_error(handler) && imports(handler).next().is_none()
    });
    let mut blocks = attempt.field("body").into_iter().chain(attempt.child("else_clause"));
    let acts = blocks
        .any(|block| block.subtree().any(|node| matches!(node.kind(), "call" | "augmented_assignment")));
    if statement.file().is_plainly_python2() || !is_skipped_quietly || !acts || !is_left_dead(statement) {
        return findings;
    }
    let group = format!("revive {} {}", statement.file().path(), attempt.start());
    let defer = |finding: Finding| {
        finding
            .severity(Severity::Warning)
            .revise_fixes(|fix| Some(fix.required_if(false).at_best(Grade::Speculative).group(&group)))
    };
    findings.into_iter().map(defer).collect()
}

fn catches_import_error(handler: Node) -> bool {
    let classes = ["ImportError", "ModuleNotFoundError", "Exception"];
    handler.field("value").is_none_or(|value| classes.iter().any(|class| value.text().contains(class)))
}

pub fn imports(block: Node) -> impl Iterator<Item = Node> {
    block.subtree().filter(|it| matches!(it.kind(), "import_statement" | "import_from_statement"))
}

/// Whether an import statement asks for something that only Python 2 has.
fn fails(statement: Node) -> bool {
    if !matches!(statement.kind(), "import_statement" | "import_from_statement") {
        return false;
    }
    let is_removed = |name: &str| NAMES.replacement(name).or_else(|| MODULES.replacement(name)).is_some();
    let is_from = statement.is("import_from_statement");
    imported_names(statement)
        .iter()
        .any(|name| is_gone(name) || name == "dummy_threading" || (is_from && is_removed(name)))
}

/// Whether a handler gives the names of a failed import a real value on the target.
fn stands_in(handler: Node, statement: Node) -> bool {
    if imports(handler).next().is_some() {
        let is_unprotected = |it: &Node| it.parent() == handler.child("block");
        let is_lost = |fallback: Node| {
            let is_older = |name: &String| FOR_OLDER_PYTHONS.contains(&name.as_str());
            fails(fallback) || (fallback.file().is_python2() && imported_names(fallback).iter().any(is_older))
        };
        return !imports(handler).all(is_lost) && !imports(handler).filter(is_unprotected).any(is_lost);
    }
    let mut bound = statement.fields("name").filter_map(|it| it.field("alias").or_else(|| it.parts().next()));
    bound.all(|name| {
        let is_stub = |value: Node| matches!(value.text(), "None" | "{}" | "[]" | "()");
        let is_real = |it: &Definition| it.node != name && !it.value.is_some_and(is_stub);
        // After `from itertools import imap as map` fails, the builtin shows through.
        matches!(name.text(), "filter" | "frozenset" | "map" | "set" | "zip")
            || name.binding().is_some_and(|variable| variable.definitions.iter().any(is_real))
    })
}

/// Whether the body of a `try` is sure to work on the target, so that the `fallback` does not run.
fn succeeds(body: Node, fallback: Node) -> bool {
    let homes = || MODULES.changes().flat_map(|change| &change.to);
    let is_standard = |module: &str| {
        let module = root(module);
        NEWER.contains(&module) || homes().any(|new| root(new) == module)
    };
    let works = |statement: Node| {
        let module = statement.field("module_name").or_else(|| statement.field("name"));
        let module = module.map_or("", |it| it.field("name").unwrap_or(it).text());
        // Python 3.10 took the abstract classes out of `collections`.
        let is_abstract =
            module == "collections" && fallback.text().contains("User") && !statement.text().contains("User");
        is_standard(module) && !fails(statement) && !is_abstract
    };
    // An attribute of some object, unlike one of a module, may be missing on any version.
    let asks_object = body.subtree().any(|it| it.is("attribute") && it.meanings().is_empty());
    if imports(body).next().is_some() {
        imports(body).all(works)
    } else {
        !asks_object && is_guarded(fallback)
    }
}
