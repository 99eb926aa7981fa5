use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use recoat_sdk::python::classes::{LocalLineage, last_name, resolve};

rule! {
    /// Finds `except:` clauses that name no exception class.
    ///
    /// A bare `except:` also catches `KeyboardInterrupt` and `SystemExit`, so it can swallow Ctrl-C and
    /// `sys.exit`.
    ///
    /// ```python
    /// try:
    ///     port = int(text)
    /// except:
    ///     port = 80
    ///
    /// try:
    ///     save()
    /// except:
    ///     roll_back()
    ///     raise
    /// ```
    ///
    /// ```python
    /// try:
    ///     port = int(text)
    /// except Exception:
    ///     port = 80
    ///
    /// try:
    ///     save()
    /// except BaseException:
    ///     roll_back()
    ///     raise
    /// ```
    ///
    /// `except Exception` is risky. `except BaseException` changes nothing in Python 3, so it is safe, and it is the fix
    /// where catching everything is the evident intent: the handler re-raises, the body exits, or an earlier
    /// clause already takes `Exception`.
    id: "bare-except",
    known_as: &["E722", "B001"],
    risk: "`except Exception` lets `SystemExit`, `KeyboardInterrupt`, `GeneratorExit` and asyncio's \
           `CancelledError` pass, and the handler no longer runs for them.",
    kinds: &["except_clause"],
    local: true,
    triggers: &["except:", "except :", "except  ", "except\t", "except\\", "except \\"],
    anchored: true,
}

/// The classes that `except Exception` does not catch.
const BEYOND_EXCEPTION: [&str; 5] =
    ["BaseException", "CancelledError", "GeneratorExit", "KeyboardInterrupt", "SystemExit"];

fn check(clause: Node) -> Option<Finding> {
    let (keyword, colon) = (clause.child("except")?, clause.child(":")?);
    if clause.parts().next().is_some_and(|part| part.start() < colon.start()) {
        return None;
    }
    let head = Span::new(keyword.start(), colon.end());
    let name =
        |fix: Fix, class| fix.replace(Span::new(keyword.end(), colon.start()), code![" ", builtin(class)]);
    Some(if means_everything(clause) {
        // Python 2 can also raise an instance of a classic class, which only a bare clause catches.
        let grade = if project::oldest_python() < (3, 0) { Grade::Risky } else { Grade::Safe };
        Finding::new(head, "bare `except` does not say that it means to catch everything")
            .severity(Severity::Info)
            .fix(name(Fix::new(grade, "Catch `BaseException`"), "BaseException"))
    } else {
        let fix = Fix::risky("Catch `Exception`").symptoms(&["SystemExit", "KeyboardInterrupt"]);
        Finding::new(head, "bare `except` also catches Ctrl-C and `sys.exit`").fix(name(fix, "Exception"))
    })
}

fn means_everything(clause: Node) -> bool {
    let Some(statement) = clause.parent() else { return false };
    let mut classes = statement.children().filter_map(|other| other.of_kind("except_clause")?.field("value"));
    classes.any(|class| class.subtree().any(|name| name.is_builtin("Exception")))
        || clause.subtree().any(|node| passes_on(node, clause))
        || statement.field("body").is_some_and(|body| exits(body, 2))
}

/// Whether a node of a handler re-raises the exception, tells exits apart, or must end a forked child.
fn passes_on(node: Node, clause: Node) -> bool {
    match node.kind() {
        "raise_statement" => {
            let is_bare = node.parts().next().is_none() && node.enclosing("except_clause") == Some(clause);
            is_bare || node.text().contains("exc_info()[1]")
        }
        "call" => node.field("function").is_some_and(|it| matches!(last_name(it), "reraise" | "_exit")),
        "identifier" => {
            BEYOND_EXCEPTION.contains(&node.text())
                && node.statement().is_some_and(|it| !it.is("raise_statement"))
                && node.enclosing("except_clause") == Some(clause)
        }
        _ => false,
    }
}

/// Whether code raises what `Exception` does not cover, itself or within `depth` calls of this file's functions.
fn exits(code: Node, depth: u32) -> bool {
    code.subtree().any(|node| match node.kind() {
        "raise_statement" => node.parts().next().is_some_and(|raised| {
            let class = Call::cast(raised).map_or(raised, |call| call.callee);
            let mut bases = resolve(class).map_or(vec![class], |it| LocalLineage::of(it).foreign).into_iter();
            bases.any(|base| BEYOND_EXCEPTION.contains(&last_name(base)))
        }),
        "call" => node.field("function").is_some_and(|callee| match last_name(callee) {
            "exit" | "quit" => callee.means("sys.exit") || callee.builtin().is_some(),
            "parse_args" => true,
            _ => {
                let function =
                    callee.of_kind("identifier").filter(|_| depth > 0).and_then(|it| it.binding()?.value());
                let function = function.filter(|it| it.is("function_definition"));
                function.inspect(|it| it.file().require_whole()).is_some_and(|it| exits(it, depth - 1))
            }
        }),
        _ => false,
    })
}
