use recoat_sdk::prelude::*;
use recoat_sdk::python::{self, Call};

use super::lineage::Lineage;
use super::members;
use crate::classes;

rule! {
    /// Finds code that reads an exception's `message`, or treats the exception as a sequence.
    ///
    /// In Python 3 the first raises `AttributeError` and the second `TypeError`, typically while another
    /// error is being handled. Classes that set their own `message` are left alone.
    ///
    /// ```python2
    /// try:
    ///     connect()
    /// except IOError as error:
    ///     report(error[0], error.message)
    /// ```
    ///
    /// ```python
    /// try:
    ///     connect()
    /// except IOError as error:
    ///     report(error.args[0], str(error))
    /// ```
    id: "exception-value",
    risk: "`message` was the only argument as it was given, and empty if there were several.",
    severity: Severity::Error,
    kinds: &["except_clause", "attribute"],
    triggers: &["except", "message"],
    dialects: &["python2"],
}

fn check(node: Node) -> Vec<Finding> {
    if node.is("attribute") {
        return Vec::from_iter(outside_handler(node));
    }
    let header = Vec::from_iter(node.parts().take_while(|it| !it.is("block")));
    let parts = match header[..] {
        [pattern] if pattern.is("as_pattern") => pattern.parts().collect(),
        _ => header,
    };
    let [caught, target] = parts[..] else { return Vec::new() };
    let name = target.subtree().next_back().filter(|it| it.is("identifier") && it.text() == target.text());
    let Some(binding) = name.and_then(Node::binding) else { return Vec::new() };
    let caught = if caught.is("tuple") { caught.parts().collect() } else { vec![caught.unwrapped()] };
    // `error = exc` carries the exception beyond the block.
    let alias = |read: &Node| {
        let alias = read.fills("assignment", "right")?.field("left")?.of_kind("identifier")?.binding()?;
        let is_exception = |it: &Definition| {
            it.kind == "except" || it.value.is_some_and(|it| it.is("none") || it.text() == read.text())
        };
        alias.definitions.iter().all(is_exception).then_some(alias)
    };
    let is_rebound = |read: &Node| {
        let ends_before = |it: Node| it.statement().is_some_and(|it| it.end() <= read.start());
        binding
            .definitions
            .iter()
            .any(|it| it.kind != "except" && node.holds(it.node) && ends_before(it.node))
    };
    let mut reads =
        Vec::from_iter(binding.uses.iter().copied().filter(|it| node.holds(*it) && !is_rebound(it)));
    let carried = Vec::from_iter(
        reads.iter().filter_map(alias).flat_map(|it| &it.uses).filter(|it| it.start() > node.start()),
    );
    reads.extend(carried);
    reads
        .into_iter()
        .filter_map(|read| as_sequence(read, &caught).or_else(|| message(read, &caught)))
        .collect()
}

/// For `self.message` in an exception class, and for what a test's context manager caught.
fn outside_handler(attribute: Node) -> Option<Finding> {
    attribute.field("attribute").filter(|it| it.text() == "message")?;
    let value = attribute.field("object")?;
    if let Some(class) = classes::of_self(value) {
        let is_set = Lineage::heirs(class).has("message");
        return (Lineage::of(class).is_exception() && !is_set).then(|| message(value, &[class]))?;
    }
    value.field("attribute").filter(|it| matches!(it.text(), "exception" | "value"))?;
    let definitions = &value.field("object")?.of_kind("identifier")?.binding()?.definitions;
    let name = definitions.iter().rfind(|it| it.node.start() < value.start())?.node;
    let manager = name.enclosing("as_pattern").and_then(|it| it.parts().next());
    let call = Call::cast(manager.or_else(|| name.fills("assignment", "left")?.field("right"))?)?;
    call.callee
        .text()
        .to_lowercase()
        .contains("raises")
        .then(|| message(value, &[*call.positional().first()?]))?
}

fn message(value: Node, caught: &[Node]) -> Option<Finding> {
    let attribute = value.fills("attribute", "object").filter(|it| !it.is_target())?;
    let name = attribute.field("attribute").filter(|it| it.text() == "message")?;
    let lineages = Vec::from_iter(caught.iter().map(|class| Lineage::of(*class)));
    let is_assigned = || value.scope().subtree().any(|it| it.text() == attribute.text() && it.is_target());
    if lineages.iter().all(|it| it.has("message")) || python::is_guarded(attribute) || is_assigned() {
        return None;
    }
    // The object may be of a class that has its own.
    let may_be_caught = |class: &&'static index::Class| {
        let class = Lineage::of_class(class);
        let catches = |caught: &Lineage| {
            let is_general =
                caught.own.is_empty() && caught.reaches(&["Exception", "BaseException", "StandardError"]);
            is_general || class.includes(caught)
        };
        class.is_exception() && lineages.iter().any(catches)
    };
    let is_builtin = |name: &&str| BUILTIN.contains(name);
    let is_certain = lineages.iter().all(|it| !it.foreign.is_empty() && it.foreign.iter().all(is_builtin))
        && !index::definers("message").iter().any(may_be_caught);
    let start =
        |title| Fix::risky(title).required().symptoms(&["has no attribute 'message'", "AssertionError"]);
    let argument = start("Use the first argument").replace(name, "args[0]");
    let text = start("Use `str`").insert_before(value, code![builtin("str"), "("]);
    let text = text.replace(Span::new(value.end(), attribute.end()), ")");
    let either = start("Use `str` unless it has a message");
    let either = either.replace(
        attribute,
        code![builtin("getattr"), "(", value, ", \"message\", ", builtin("str"), "(", value, "))"],
    );
    let differs =
        lineages.iter().any(|it| it.has("__str__") || it.has("__unicode__") || it.reaches(&["KeyError"]));
    let fixes = match () {
        () if classes::of_self(value).is_some() && members::function_name(value).starts_with("__") => {
            vec![argument]
        }
        () if !is_certain => vec![either, argument],
        () if differs => vec![argument, text],
        () => vec![text, argument],
    };
    Some(Finding::new(name, "exceptions have no `message` in Python 3").fixes(fixes))
}

fn as_sequence(read: Node, caught: &[Node]) -> Option<Finding> {
    let unpacks = |it: Node| matches!(it.kind(), "pattern_list" | "tuple_pattern" | "list_pattern");
    let is_sequence = read.fills("subscript", "value").is_some_and(|it| !it.is_target())
        || read.fills("assignment", "right").and_then(|it| it.field("left")).is_some_and(unpacks)
        || read.fills("for_statement", "right").or(read.fills("for_in_clause", "right")).is_some()
        || read.parent()?.is("list_splat")
        || Call::of_argument(read)
            .is_some_and(|(call, _)| matches!(call.callee.builtin(), Some("list" | "tuple")));
    let has_own =
        || caught.iter().map(|it| Lineage::of(*it)).any(|it| it.has("__getitem__") || it.has("__iter__"));
    let fix = Fix::risky("Use `args`").required().insert_after(read, ".args");
    (is_sequence && !has_own())
        .then(|| Finding::new(read, "exceptions are not sequences in Python 3").fix(fix))
}

/// Exceptions of the language, which surely have no `message`.
const BUILTIN: [&str; 24] = [
    "ArithmeticError",
    "AssertionError",
    "AttributeError",
    "BaseException",
    "EOFError",
    "EnvironmentError",
    "Exception",
    "IOError",
    "ImportError",
    "IndexError",
    "KeyError",
    "LookupError",
    "NameError",
    "NotImplementedError",
    "OSError",
    "OverflowError",
    "RuntimeError",
    "StandardError",
    "SyntaxError",
    "TypeError",
    "UnicodeError",
    "ValueError",
    "Warning",
    "ZeroDivisionError",
];
