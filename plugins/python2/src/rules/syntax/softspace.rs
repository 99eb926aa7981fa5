//! Predicts the space that Python 2's `print` leaves pending after a value.
//!
//! The space is written only if another value follows on that stream. None is left after text that
//! ends in a line break or a tab.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Str, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Softspace {
    Pending,
    Suppressed,
}

impl Softspace {
    /// `None` if the source does not show how the value's text ends.
    pub fn after(value: Node) -> Option<Self> {
        after(value, 5)
    }

    fn after_text(text: &str) -> Self {
        if text.ends_with(['\n', '\t', '\r', '\x0b', '\x0c']) { Self::Suppressed } else { Self::Pending }
    }
}

fn constant(node: Node) -> Option<String> {
    Str::all(node)?.into_iter().map(Str::value).collect()
}

fn after(value: Node, fuel: u32) -> Option<Softspace> {
    let (value, fuel) = (value.unwrapped(), fuel.checked_sub(1)?);
    if let Some(text) = constant(value) {
        return Some(Softspace::after_text(&text));
    }
    if value.is("backticks") || Type::of(value).is_some_and(|it| !matches!(it, Type::Str | Type::Bytes)) {
        return Some(Softspace::Pending);
    }
    if let Some(method) = Method::cast(value) {
        return match method.name.text() {
            "format" => {
                constant(method.receiver).filter(|it| !it.ends_with('}')).map(|it| Softspace::after_text(&it))
            }
            "strip" | "rstrip" => Some(Softspace::Pending),
            "lower" | "upper" | "title" => after(method.receiver, fuel),
            "readline" => Some(Softspace::Suppressed),
            _ => None,
        };
    }
    if let Some(binding) = value.binding() {
        let [definition] = binding.definitions.as_slice() else { return None };
        return match definition.kind.as_str() {
            "loop" => after_element(definition.node.parent()?.field("right")?, fuel),
            _ => after(binding.value()?, fuel),
        };
    }
    let (left, right) = (value.of_kind("binary_operator")?.field("left")?, value.field("right")?);
    match value.field("operator")?.text() {
        "+" => after(right, fuel),
        "*" => constant(left).or_else(|| constant(right)).map(|text| Softspace::after_text(&text)),
        "%" => match constant(left)? {
            format if format.ends_with("%s") => {
                after(right.of_kind("tuple").map_or(Some(right), |it| it.parts().last())?, fuel)
            }
            format => Some(Softspace::after_text(&format)),
        },
        _ => None,
    }
}

fn after_element(iterable: Node, fuel: u32) -> Option<Softspace> {
    let (iterable, fuel) = (iterable.unwrapped(), fuel.checked_sub(1)?);
    if matches!(iterable.kind(), "list" | "tuple") {
        let first = after(iterable.parts().next()?, fuel);
        return first.filter(|_| iterable.parts().all(|element| after(element, fuel) == first));
    }
    if iterable.means("sys.stdin") {
        return Some(Softspace::Suppressed);
    }
    if let Some(binding) = iterable.binding() {
        let opened = binding.definitions.first().filter(|it| it.kind == "with");
        let opened = opened.and_then(|it| it.node.enclosing("as_pattern")?.parts().next());
        return after_element(opened.or_else(|| binding.value())?, fuel);
    }
    let call = Call::cast(iterable)?;
    match call.method().map_or(call.callee, |method| method.name).text() {
        "open" | "file" | "popen" | "urlopen" | "StringIO" | "readlines" | "xreadlines" => {
            Some(Softspace::Suppressed)
        }
        "input" if call.callee.means("fileinput.input") => Some(Softspace::Suppressed),
        "splitlines" if call.arguments().iter().any(|keep| matches!(keep.text(), "True" | "1")) => {
            Some(Softspace::Suppressed)
        }
        "splitlines" | "split" => Some(Softspace::Pending),
        _ => None,
    }
}
