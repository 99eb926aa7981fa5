//! Turns Python 2's class, value and traceback into one exception.
//!
//! What the value meant depended on its type: an instance of the class was raised as it was, a tuple
//! was spread, `None` gave no arguments, and anything else was the one argument.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Str, Type};

use super::print::backslashes;
use crate::classes;

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// The value is `None`.
    Empty,
    Argument,
    Spread,
    Instance,
    /// An instance or an argument, which the new code tells apart when it runs.
    Either,
}

#[derive(Clone, Copy)]
pub struct Raised {
    /// The first operand as written, which may be a tuple that starts with the class.
    first: Node,
    class: Node,
    value: Node,
    traceback: Option<Node>,
}

const BUILTIN_BASES: [(&str, &[&str]); 4] = [
    ("LookupError", &["KeyError", "IndexError"]),
    ("ArithmeticError", &["ZeroDivisionError", "OverflowError", "FloatingPointError"]),
    ("EnvironmentError", &["IOError", "OSError"]),
    ("ValueError", &["UnicodeError", "UnicodeDecodeError", "UnicodeEncodeError"]),
];

impl Raised {
    pub fn new(operands: &[Node]) -> Option<Self> {
        let (&first, &value) = (operands.first()?, operands.get(1).filter(|_| operands.len() <= 3)?);
        Some(Self { first, class: leading(first), value, traceback: operands.get(2).copied() })
    }

    /// Best first.
    pub fn fixes(self) -> Vec<Fix> {
        if Str::all(self.class).is_some() {
            let fix = Fix::risky("Raise an `Exception`")
                .insert_before(self.first, code![builtin("Exception"), "("]);
            return vec![self.finish(fix, ")")];
        }
        let readings = self.readings();
        let best = if readings.len() == 1 { Grade::Safe } else { Grade::Risky };
        let grades = std::iter::once(best).chain(std::iter::repeat(Grade::Speculative));
        readings.into_iter().zip(grades).map(|(reading, grade)| self.fix(reading, grade)).collect()
    }

    fn readings(self) -> Vec<Reading> {
        use Reading::{Argument, Either, Empty, Instance, Spread};
        let value = self.value.unwrapped();
        match Type::of(value) {
            _ if value.is("none") => return vec![Empty],
            Some(Type::Tuple) => return vec![Spread],
            Some(_) => return vec![Argument],
            None if is_message(value) => return vec![Argument],
            None if self.is_instance() => return vec![Instance],
            None => {}
        }
        let is_repeatable = is_path(self.class) && is_path(value);
        if last_name(value) == "args" {
            vec![Spread, Argument]
        } else if !is_class(self.class) && self.looks_saved() {
            vec![Instance, Argument]
        } else if !is_class(self.class) && is_repeatable && !names_message(value) {
            vec![Either, Spread]
        } else if is_repeatable && self.was_caught() {
            vec![Either, Argument]
        } else if is_repeatable {
            vec![Argument, Either, Spread]
        } else {
            vec![Argument, Instance, Spread]
        }
    }

    /// Whether the value is surely an instance of the class.
    fn is_instance(self) -> bool {
        let (class, value) = (self.class.text(), self.value.unwrapped());
        if [format!("{}.__class__", value.text()), format!("type({})", value.text())]
            .contains(&class.to_owned())
        {
            return true;
        }
        let binding = value.of_kind("identifier").and_then(Node::binding);
        let made = binding.and_then(Binding::value).unwrap_or(value);
        if Call::cast(made).is_some_and(|call| is_class(call.callee) && derives(call.callee, class, 0)) {
            return true;
        }
        let handles = |clause: Node| {
            let named = clause.of_kind("except_clause")?.field("value")?;
            let (caught, name) = match named.of_kind("as_pattern") {
                Some(pattern) => (pattern.parts().next()?, pattern.field("alias")?),
                None => (named, named.next_part()?),
            };
            let is_replaced =
                |it: &Definition| it.node != name && it.kind == "assignment" && clause.holds(it.node);
            (name.text() == value.text() && !binding?.definitions.iter().any(is_replaced)).then_some(caught)
        };
        value.ancestors().find_map(handles).map(Node::unwrapped).is_some_and(|caught| match caught.kind() {
            "tuple" => caught.parts().all(|it| derives(it, class, 0)),
            _ => derives(caught, class, 0),
        })
    }

    /// Whether an earlier handler for this very class may have set the value.
    fn was_caught(self) -> bool {
        let binding = self.value.of_kind("identifier").and_then(Node::binding);
        let names = binding.into_iter().flat_map(|it| &it.definitions).filter(|it| it.kind == "except");
        let mut caught = names.filter_map(|it| {
            let named = it.node.enclosing("except_clause")?.field("value")?;
            Some(named.of_kind("as_pattern").and_then(|it| it.parts().next()).unwrap_or(named))
        });
        self.value.enclosing("except_clause").is_none() && caught.any(|it| it.text() == self.class.text())
    }

    /// Whether the operands seem to be the parts of one `sys.exc_info()`.
    fn looks_saved(self) -> bool {
        let value = self.value.unwrapped();
        let (class_text, value_text) = (self.class.text(), value.text());
        if let (Some(one), Some(other)) = (class_text.strip_suffix("[0]"), value_text.strip_suffix("[1]")) {
            return one == other && (self.traceback.is_some() || one.contains("exc"));
        }
        let definitions =
            value.of_kind("identifier").and_then(Node::binding).map_or(&[][..], |it| &it.definitions);
        let is_unpacked = definitions.iter().any(|it| {
            let follows_class = it.node.previous_part().is_some_and(|before| before.text() == class_text);
            let from_exc_info =
                it.node.enclosing("assignment").is_some_and(|it| it.text().contains("exc_info"));
            follows_class && (from_exc_info || (self.traceback.is_some() && it.kind != "parameter"))
        });
        is_unpacked || ["exc_val", "exc_value"].contains(&last_name(value).trim_start_matches('_'))
    }

    fn fix(self, reading: Reading, grade: Grade) -> Fix {
        let (first, value) = (self.first, self.value);
        let has_traceback = self.traceback.is_some_and(|it| !it.is("none"));
        let before_value = Span::new(first.start(), value.start());
        let (title, symptoms): (_, &[&str]) = match reading {
            Reading::Empty | Reading::Argument => {
                ("Call the exception class", &["must derive from", "with_traceback"])
            }
            Reading::Spread => ("Spread the tuple", &["positional argument", "AssertionError", "to unpack"]),
            Reading::Instance | Reading::Either => ("Raise the instance itself", &[]),
        };
        let mut fix = Fix::new(grade, title).required();
        if grade == Grade::Speculative && !symptoms.is_empty() {
            fix = fix.symptoms(symptoms);
        }
        if reading == Reading::Instance {
            let (open, close) = parentheses(has_traceback && Precedence::of(value) < Precedence::Atom);
            return self.finish(fix.replace(before_value, open), close);
        }
        if reading == Reading::Either {
            let ((open, close), class) = (parentheses(has_traceback), self.class);
            let test = code![open, value, " if ", builtin("isinstance"), "(", value, ", ", class, ") else "];
            return self.finish(fix.replace(before_value, code![test, class, "("]), &format!("){close}"));
        }
        let (open, close) = parentheses(Precedence::of(self.class) < Precedence::Atom);
        if self.class.start() > first.start() || !open.is_empty() {
            fix = fix.replace(Span::new(first.start(), self.class.start()), open);
        }
        let gap = Span::new(self.class.end(), value.start());
        if reading == Reading::Empty {
            let call = if has_traceback && is_class(self.class) { "()" } else { "" };
            return self.finish(fix.replace(Span::new(gap.start, value.end()), code![close, call]), "");
        }
        // The value's own parentheses become the call's.
        if value.is("tuple") || (value.is("parenthesized_expression") && reading == Reading::Argument) {
            return self.finish(fix.replace(gap, close), "");
        }
        let line_break = value.indent().map(|indent| format!("\n{indent}")).unwrap_or_default();
        let star = if reading == Reading::Spread { "*" } else { "" };
        fix = backslashes(value, value.span()).into_iter().fold(fix, Fix::delete);
        self.finish(fix.replace(gap, code![close, "(", line_break, star]), ")")
    }

    /// Closes the exception's expression and attaches the traceback.
    fn finish(self, fix: Fix, closing: &str) -> Fix {
        let end = self.value.end();
        match self.traceback {
            None if closing.is_empty() => fix,
            None => fix.insert_after(self.value, closing),
            Some(none) if none.is("none") => fix.replace(Span::new(end, none.end()), closing),
            Some(traceback) => {
                let line_break = traceback.indent().map(|indent| format!("\n{indent}")).unwrap_or_default();
                let call = code![closing, ".with_traceback(", line_break];
                fix.replace(Span::new(end, traceback.start()), call).insert_after(traceback, ")")
            }
        }
    }
}

fn parentheses(needed: bool) -> (&'static str, &'static str) {
    if needed { ("(", ")") } else { ("", "") }
}

/// Python 2 raises the first item of a tuple, however deeply it is nested.
pub fn leading(operand: Node) -> Node {
    let first_item = |node: &Node| node.unwrapped().of_kind("tuple")?.parts().next();
    std::iter::successors(Some(operand), first_item).last().unwrap_or(operand)
}

fn last_name(node: Node) -> &'static str {
    node.of_kind("identifier").or_else(|| node.field("attribute")).map_or("", Node::text)
}

/// Whether evaluating it twice does no harm.
fn is_path(node: Node) -> bool {
    node.subtree()
        .filter(|it| it.is_named())
        .all(|it| matches!(it.kind(), "identifier" | "attribute" | "subscript" | "integer"))
}

/// Whether it names one class, and is no variable that holds a class or an instance.
pub fn is_class(node: Node) -> bool {
    let name = last_name(node).trim_start_matches('_');
    let binding = node.of_kind("identifier").and_then(Node::binding);
    let is_local =
        binding.is_some_and(|it| it.scope.is("function_definition") && it.kind == BindingKind::Local);
    name.starts_with(char::is_uppercase)
        || (!is_local && name.ends_with("error"))
        || binding.and_then(Binding::value).is_some_and(|it| it.is("class_definition"))
}

fn is_message(value: Node) -> bool {
    match value.kind() {
        "backticks" => true,
        "binary_operator" => {
            value.parts().any(|it| Type::of(it) == Some(Type::Str) || is_message(it.unwrapped()))
        }
        _ => Call::cast(value)
            .is_some_and(|call| ["str", "repr", "unicode", "_"].contains(&call.callee.text())),
    }
}

fn names_message(value: Node) -> bool {
    ["msg", "message", "text", "reason"].iter().any(|word| last_name(value).to_lowercase().ends_with(word))
}

/// Whether the class that `name` reads is `base`, or is known to inherit from it.
fn derives(name: Node, base: &str, depth: u8) -> bool {
    let text = name.text();
    let definition = name.of_kind("identifier").and_then(Node::binding).and_then(Binding::value);
    text == base
        || base == "BaseException"
        || (base == "Exception" && text.ends_with("Error"))
        || BUILTIN_BASES.iter().any(|(parent, children)| *parent == base && children.contains(&text))
        || (depth < 8
            && definition.is_some_and(|class| classes::bases(class).any(|it| derives(it, base, depth + 1))))
}
