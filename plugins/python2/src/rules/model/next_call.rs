use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use super::{generators, iterators};
use crate::classes;
use crate::duck_typing::{has_other_way, is_duck_typing};
use crate::seen::Seen;

rule! {
    /// Finds uses of an iterator's method `next`, which became `__next__`.
    ///
    /// Each raises `AttributeError` in Python 3. A call becomes the builtin `next`, unless a variable hides it
    /// or the code catches that error.
    ///
    /// ```python2
    /// def reader(lines):
    ///     rest = iter(lines)
    ///     header = rest.next()
    ///     return header, rest.next
    /// ```
    ///
    /// ```python
    /// def reader(lines):
    ///     rest = iter(lines)
    ///     header = next(rest)
    ///     return header, rest.__next__
    /// ```
    ///
    /// Where the project has a `next` of its own that is no iterator's, and the file does not show what
    /// the object is, the fix is only speculative.
    id: "next-call",
    risk: "An object from a library may have a `next` that is no iterator's.",
    severity: Severity::Error,
    kinds: &["attribute", "string"],
    words: &["next"],
    dialects: &["python2"],
    survey: true,
}

const MESSAGE: &str = "iterators have no method `next` in Python 3";

fn check(node: Node) -> Option<Finding> {
    if node.is("string") {
        return probe(node);
    }
    let name = node.field("attribute").filter(|name| name.text() == "next")?;
    let (receiver, call) = (node.field("object")?, Call::of_callee(node));
    let is_unbound = call.and_then(Call::exactly).is_some_and(|[first]| {
        classes::of_self(first).is_some()
            && (classes::is_class_like(receiver) || receiver.builtin().is_some())
    });
    let has_arguments = call.is_some_and(|call| !call.arguments().is_empty());
    let known = iterators::follows_protocol(receiver);
    if known == Some(false)
        || (has_arguments && !is_unbound)
        || node.is_target()
        || has_other_way(node, &["__next__", "next"])
    {
        return None;
    }
    let is_likely = known.is_some()
        || generators::is_caught_by_name(node)
        || match call {
            Some(_) if iterators::has_ordinary_method() || iterators::uses_keeper(node.file()) => {
                is_named_so(receiver) || Seen::of(receiver).is_some_and(Seen::is_builtin)
            }
            Some(_) => true,
            None if is_expected_to_raise(node) => true,
            None if is_only_called(node) => !iterators::has_ordinary_method() || is_named_so(receiver),
            None => is_handed_on(node) && is_named_so(receiver) && !iterators::has_data_attribute(),
        };
    // Without a call, the name is more often a link or a setting.
    let is_data = call.is_none() && known.is_none() && !is_only_called(node) && !is_expected_to_raise(node);
    if is_data && (!is_handed_on(node) || iterators::has_data_attribute()) {
        return None;
    }
    let grade = match (known, is_likely) {
        (Some(_), _) => Grade::Safe,
        (None, true) => Grade::Risky,
        (None, false) => Grade::Speculative,
    };
    let start = |title| Fix::new(grade, title).required_if(is_likely).symptoms(&["has no attribute 'next'"]);
    let plain = call.filter(|call| {
        let tail = node.file().slice(Span::new(receiver.end(), call.node.end()));
        !is_unbound
            && classes::of_super(receiver).is_none()
            && has_builtin(node)
            && !tail.contains('#')
            && !is_duck_typing(node, &[])
    });
    let fix = match plain {
        Some(call) => {
            let follows_word = node.file().text()[..node.start() as usize].ends_with(char::is_alphanumeric);
            let has_own = matches!(receiver.kind(), "generator_expression" | "parenthesized_expression");
            let (open, close) = if has_own { ("next", "") } else { ("next(", ")") };
            let fix = start("Use the builtin `next`")
                .insert_before(node, code![if follows_word { " " } else { "" }, open]);
            fix.replace(Span::new(receiver.end(), call.node.end()), close)
        }
        None => start("Use `__next__`").replace(name, "__next__"),
    };
    let finding = Finding::new(name, MESSAGE).fix(fix);
    Some(match is_likely {
        true => finding,
        false => finding.severity(Severity::Warning).advice("this is fine if the object is no iterator"),
    })
}

/// For `hasattr(value, "next")`.
fn probe(string: Node) -> Option<Finding> {
    let literal = Str::cast(string).filter(|it| it.body() == "next")?;
    let (call, _) = Call::of_argument(string).filter(|(_, index)| *index == 1)?;
    let is_probe = matches!(call.callee.builtin(), Some("getattr" | "hasattr"));
    let has_new = string.scope().subtree().filter_map(Str::cast).any(|it| it.body() == "__next__");
    let known = iterators::follows_protocol(*call.positional().first()?);
    let is_likely = known.is_some() || !(iterators::has_data_attribute() || iterators::has_ordinary_method());
    let fix = Fix::new(if is_likely { Grade::Risky } else { Grade::Speculative }, "Use `__next__`");
    let fix = fix.required_if(is_likely).replace(literal.body_span(), "__next__");
    (is_probe && !has_new && known != Some(false)).then(|| Finding::new(string, MESSAGE).fix(fix))
}

/// Whether `next` means the builtin here, which a fallback for older versions leaves in place.
fn has_builtin(place: Node) -> bool {
    place.lookup("next").is_none_or(|binding| {
        let is_fallback = |it: &Definition| {
            it.node.enclosing("try_statement").is_some_and(|it| it.text().contains("NameError"))
        };
        binding.scope.is("module") && binding.definitions.iter().all(is_fallback)
    })
}

/// The last name of the dotted name that a text starts with.
fn bare_name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"._".contains(c)).unwrap_or(text.len());
    text[..end].rsplit('.').next().unwrap_or_default()
}

fn is_named_so(receiver: Node) -> bool {
    let name = bare_name(receiver.text()).trim_start_matches('_').to_lowercase();
    matches!(name.as_str(), "it" | "reader" | "stream")
        || name.contains("iter")
        || name.starts_with("gen")
        || name.ends_with("gen")
}

/// Whether it is the function in `assertRaises(Error, function)`.
fn is_expected_to_raise(attribute: Node) -> bool {
    Call::of_argument(attribute).is_some_and(|(call, index)| {
        let is_step = call.positional()[0].text() == "StopIteration" || !iterators::has_ordinary_method();
        index == 1
            && call.arguments().len() == 2
            && call.callee.text().to_lowercase().ends_with("raises")
            && is_step
    })
}

/// Whether it is kept in a variable, or on `self`, that is then called.
fn is_only_called(attribute: Node) -> bool {
    let is_called = |it: Node| Call::of_callee(it).is_some_and(|call| call.arguments().is_empty());
    attribute.fills("assignment", "right").and_then(|it| it.field("left")).is_some_and(|target| match target
        .of_kind("identifier")
        .and_then(Node::binding)
    {
        Some(binding) => binding.uses.iter().copied().any(is_called),
        None => (target.enclosing("class_definition").into_iter().flat_map(Node::subtree))
            .any(|it| it.text() == target.text() && is_called(it)),
    })
}

/// Whether it is stored, passed or returned, rather than tested or looked into.
fn is_handed_on(attribute: Node) -> bool {
    attribute.parent().is_some_and(|parent| {
        matches!(
            parent.kind(),
            "argument_list"
                | "assignment"
                | "default_parameter"
                | "expression_list"
                | "keyword_argument"
                | "list"
                | "list_comprehension"
                | "return_statement"
                | "tuple"
        )
    })
}
