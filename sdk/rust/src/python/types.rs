//! The type of an expression, where one file's text settles it.

use super::{Call, Str};
use crate::Node;

/// A builtin type exactly, never a subclass of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// In a Python 2 file, `str` or `unicode`.
    Str,
    Bytes,
    Int,
    Float,
    Bool,
    None,
    List,
    Tuple,
    Dict,
    Set,
}

const TEXT_METHODS: [&str; 17] = [
    "capitalize",
    "center",
    "expandtabs",
    "format",
    "join",
    "ljust",
    "lower",
    "lstrip",
    "replace",
    "rjust",
    "rstrip",
    "strip",
    "swapcase",
    "title",
    "translate",
    "upper",
    "zfill",
];

impl Type {
    /// `None` unless every value that the expression can have is of one type. Annotations are not trusted.
    pub fn of(node: Node) -> Option<Self> {
        infer(node, 6)
    }
}

/// `fuel` bounds the depth, so that variables defined by each other end the search.
fn infer(node: Node, fuel: u32) -> Option<Type> {
    let node = node.unwrapped();
    let fuel = fuel.checked_sub(1)?;
    let field = |name: &str| infer(node.field(name)?, fuel);
    let same = |a: Option<Type>, b: Option<Type>| a.filter(|_| a == b);
    Some(match node.kind() {
        "string" | "concatenated_string" => match Str::all(node)?.first()? {
            first if first.prefix.contains(['t', 'T']) => return None,
            first if first.is_bytes() => Type::Bytes,
            _ => Type::Str,
        },
        "backticks" => Type::Str,
        "integer" | "float" if node.text().ends_with(['j', 'J']) => return None,
        "integer" => Type::Int,
        "float" => Type::Float,
        "true" | "false" | "not_operator" => Type::Bool,
        "none" => Type::None,
        "list" | "list_comprehension" => Type::List,
        "tuple" | "expression_list" => Type::Tuple,
        "dictionary" | "dictionary_comprehension" => Type::Dict,
        "set" | "set_comprehension" => Type::Set,
        "unary_operator" => field("argument").filter(|it| matches!(it, Type::Int | Type::Float))?,
        "boolean_operator" => same(field("left"), field("right"))?,
        "conditional_expression" => {
            same(infer(node.parts().next()?, fuel), infer(node.parts().last()?, fuel))?
        }
        "binary_operator" => arithmetic(node.field("operator")?.text(), field("left"), field("right"), node)?,
        "subscript" if node.field("subscript")?.is("slice") => {
            field("value").filter(|it| matches!(it, Type::Str | Type::Bytes | Type::List | Type::Tuple))?
        }
        "subscript" => field("value").filter(|it| *it == Type::Str)?,
        "attribute" if is_class_name(node) => Type::Str,
        "call" => result(Call::cast(node)?, fuel)?,
        "identifier" => variable(node, fuel)?,
        _ => return None,
    })
}

/// Whether this is like `type(x).__name__` or `x.__class__.__name__`.
fn is_class_name(node: Node) -> bool {
    let is_named = |node: Node, name: &str| node.field("attribute").is_some_and(|it| it.text() == name);
    let is_class = |node: Node| {
        is_named(node, "__class__") || Call::cast(node).is_some_and(|it| it.callee.is_builtin("type"))
    };
    (is_named(node, "__name__") || is_named(node, "__qualname__"))
        && node.field("object").is_some_and(is_class)
}

fn arithmetic(operator: &str, left: Option<Type>, right: Option<Type>, at: Node) -> Option<Type> {
    use Type::{Bytes, Float, Int, List, Str, Tuple};
    let classic_division = || at.file().is_python2() && !at.file().has_future("division");
    match (left?, operator, right) {
        (text @ (Str | Bytes), "%", _) => Some(text),
        (sequence @ (Str | Bytes | List | Tuple), "*", Some(Int)) => Some(sequence),
        (sequence @ (Str | Bytes | List | Tuple), "+", right) if right == left => Some(sequence),
        (_, "**", _) => None,
        (Int, "/", Some(Int)) => (!classic_division()).then_some(Float),
        (Int, _, Some(Int)) => Some(Int),
        (Int | Float, _, Some(Int | Float)) => Some(Float),
        _ => None,
    }
}

fn result(call: Call, fuel: u32) -> Option<Type> {
    if let Some(method) = call.method() {
        let receiver = infer(method.receiver, fuel)?;
        return match (receiver, method.name.text()) {
            (Type::Str | Type::Bytes, name) if TEXT_METHODS.contains(&name) => Some(receiver),
            (Type::Str | Type::Bytes, "split" | "rsplit" | "splitlines") => Some(Type::List),
            (Type::Str | Type::Bytes | Type::List | Type::Tuple, "find" | "rfind" | "index" | "count") => {
                Some(Type::Int)
            }
            (Type::Dict | Type::List | Type::Set, "copy") => Some(receiver),
            _ => None,
        };
    }
    let found = match call.callee.text() {
        "str" | "repr" | "ascii" | "chr" | "hex" | "oct" | "bin" | "format" | "unicode" | "unichr" => {
            Type::Str
        }
        "int" | "long" | "len" | "ord" | "id" | "hash" => Type::Int,
        "float" => Type::Float,
        "bool" | "isinstance" | "hasattr" | "callable" | "any" | "all" => Type::Bool,
        "bytes" => Type::Bytes,
        "list" | "sorted" | "dir" => Type::List,
        "tuple" | "divmod" => Type::Tuple,
        "dict" | "locals" | "globals" => Type::Dict,
        "set" => Type::Set,
        _ => return None,
    };
    call.callee.builtin().map(|_| found)
}

fn variable(node: Node, fuel: u32) -> Option<Type> {
    let definitions = &node.binding()?.definitions;
    let of_definition = |name: Node, kind: &str, value: Option<Node>, so_far: Option<Type>| match kind {
        "assignment" | "walrus" => infer(value?, fuel),
        "augmented" => {
            let statement = name.parent()?;
            let operator = statement.field("operator")?.text().trim_end_matches('=');
            arithmetic(operator, so_far, infer(statement.field("right")?, fuel), name)
        }
        "loop" => {
            let is_pair = |it: &Node| matches!(it.kind(), "pattern_list" | "tuple_pattern");
            let pair = name.parent().filter(|it| is_pair(it) && it.parts().next() == Some(name));
            let iterable = Call::cast(pair.unwrap_or(name).parent()?.field("right")?)?;
            let counts = matches!(
                (iterable.callee.builtin()?, pair),
                ("range" | "xrange", None) | ("enumerate", Some(_))
            );
            counts.then_some(Type::Int)
        }
        "parameter" => match name.parent()?.kind() {
            "list_splat_pattern" => Some(Type::Tuple),
            "dictionary_splat_pattern" => Some(Type::Dict),
            _ => None,
        },
        _ => None,
    };
    let mut found = None;
    // Past this many definitions, the search costs more than it is likely to settle.
    for definition in Some(definitions).filter(|all| all.len() <= 8)? {
        let this = of_definition(definition.node, &definition.kind, definition.value, found)?;
        if found.replace(this).is_some_and(|earlier| earlier != this) {
            return None;
        }
    }
    found
}
