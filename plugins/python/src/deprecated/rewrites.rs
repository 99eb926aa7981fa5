//! The fixes for old names that depend on the code around them.

use recoat_table_engine::{Rewriter, Row, definition};
use recoat_upgrades::prelude::*;

use super::coroutines;

const MAKE_SUITE: &str = r#"def make_suite(case, prefix="test"):
    """A suite of those methods of a test case whose names have this prefix."""
    loader = ${unittest}.TestLoader()
    loader.testMethodPrefix = prefix
    return loader.loadTestsFromTestCase(case)"#;

pub fn for_row(row: Row) -> Option<Rewriter> {
    match (row.owner(), row.word()) {
        ("datetime.datetime", _) => Some(naive_utc),
        ("asyncio", "coroutine") => Some(coroutines::replace_decorator),
        ("ast", _) => Some(constant),
        ("unittest", "makeSuite") => Some(make_suite),
        _ => None,
    }
}

/// The successors give a time zone, which code that compares or prints the result does not expect.
fn naive_utc(usage: Node, word: &str) -> Vec<Fix> {
    let fix = || {
        let (class, name) = (usage.field("object")?, usage.field("attribute")?);
        let utc = code![arguments::sibling(class, "datetime", "timezone"), ".utc"];
        let (new, naive) = (word.trim_start_matches("utc"), ".replace(tzinfo=None)");
        let fix = Fix::safe(format!("Use `{new}` with UTC")).replace(name, new);
        let Some(call) = Call::of_callee(usage) else {
            let is_passed = usage.parent()?.is("keyword_argument") && new == "now";
            return is_passed
                .then(|| fix.at_best(Grade::Risky).wrap(usage, "lambda: ", code!["(", utc, ")", naive]));
        };
        if call.has_splat() || call.arguments().len() != usize::from(new != "now") {
            return None;
        }
        let fix = arguments::append(fix, call, utc);
        let next = Method::of_receiver(call.node).filter(|method| method.name.text() == "replace");
        Some(match next.and_then(|method| Some((method.call, method.call.keyword("tzinfo")?))) {
            Some((next, zone)) if next.arguments().len() == 1 && zone.text().ends_with("timezone.utc") => {
                fix.delete(Span::new(call.node.end(), next.node.end()))
            }
            Some(_) => fix,
            None => fix.insert_after(call.node, naive),
        })
    };
    Vec::from_iter((project::oldest_python() >= (3, 2)).then(fix).flatten())
}

fn make_suite(usage: Node, _: &str) -> Vec<Fix> {
    let fix = || {
        let call = Call::of_callee(usage).filter(|call| !call.has_splat() && !call.list.has_comment())?;
        let loader = code![import("unittest"), ".TestLoader().loadTestsFromTestCase"];
        let by_loader = Fix::safe("Use `unittest.TestLoader().loadTestsFromTestCase`").replace(usage, loader);
        match (&call.arguments()[..], call.argument(1, "prefix")) {
            ([case], None) if !case.is("keyword_argument") => Some(by_loader),
            ([case, last], Some(prefix)) if arguments::text_of(prefix) == Some("test") => {
                Some(by_loader.delete(Span::new(case.end(), last.end())))
            }
            ([_, _], Some(_)) => {
                let (fix, name) = definition::provide(Fix::safe("Define `make_suite`"), MAKE_SUITE, usage)?;
                Some(fix.replace(usage, name))
            }
            _ => None,
        }
    };
    Vec::from_iter(fix())
}

/// `ast.Str` and its like, as what makes a node or as what `isinstance` asks about.
fn constant(usage: Node, word: &str) -> Vec<Fix> {
    let fix = Fix::risky("Use `ast.Constant`");
    let class = arguments::sibling(usage, "ast", "Constant");
    if let Some(call) = Call::of_callee(usage) {
        let old = arguments::keywords(call).into_iter().filter(|(name, _)| matches!(name.text(), "s" | "n"));
        let fix = old.fold(fix.replace(usage, class), |fix, (name, _)| fix.replace(name, "value"));
        return vec![if word == "Ellipsis" { arguments::append(fix, call, "...") } else { fix }];
    }
    let check = || {
        let (call, _) = Call::of_argument(usage).filter(|(call, _)| call.callee.is_builtin("isinstance"))?;
        let [subject, _] = call.exactly().filter(|[subject, _]| arguments::is_inert(*subject))?;
        let value = format!("{}.value", operand(subject, Precedence::Atom));
        let test = match word {
            "Str" => format!("isinstance({value}, str)"),
            "Bytes" => format!("isinstance({value}, bytes)"),
            "Num" => format!("type({value}) in (int, float, complex)"),
            "NameConstant" => format!("type({value}) in (bool, type(None))"),
            _ => format!("{value} is ..."),
        };
        let (open, close) =
            if Precedence::And.needs_parentheses_at(call.node) { ("(", ")") } else { ("", "") };
        let fix = fix.replace(usage, class).wrap(call.node, open, format!(" and {test}{close}"));
        // The old fields of the same node, in the code that this check leads to.
        let is_old_field = |read: &Node| {
            read.is("attribute")
                && matches!(last_name(*read), "s" | "n")
                && last_name(*read) == if word == "Num" { "n" } else { "s" }
                && read.field("object").is_some_and(|object| object.text() == subject.text())
        };
        let branch = call.node.ancestors().find(|outer| outer.is("elif_clause")).or(call.node.statement())?;
        let end = branch.field("consequence").unwrap_or(branch).end();
        let fields = branch.subtree().filter(|read| read.end() <= end).filter(is_old_field);
        Some(
            fields
                .filter_map(|read| read.field("attribute"))
                .fold(fix, |fix, field| fix.replace(field, "value")),
        )
    };
    Vec::from_iter(check())
}
