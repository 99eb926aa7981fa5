//! Whether a number is an integer or a float, from how it is made and how it is used.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str, Type};

/// Bounds each search, so that variables defined by each other end it.
const FUEL: u32 = 5;
const BIT_OPERATORS: [&str; 5] = ["<<", ">>", "&", "|", "^"];
const FRACTIONAL: [&str; 9] = [
    "decimal.Decimal",
    "fractions.Fraction",
    "builtins.complex",
    "builtins.float",
    "time.time",
    "time.clock",
    "time.mktime",
    "random.random",
    "random.uniform",
];

/// The operands and the operator of a binary operation or an augmented assignment.
pub fn operation(node: Node) -> Option<(Node, &'static str, Node)> {
    if !matches!(node.kind(), "binary_operator" | "augmented_assignment") {
        return None;
    }
    Some((node.field("left")?, node.field("operator")?.text().trim_end_matches('='), node.field("right")?))
}

/// Whether Python 2 would surely have had an integer here.
pub fn is_integer(node: Node) -> bool {
    integer(node, FUEL)
}

fn integer(node: Node, fuel: u32) -> bool {
    let (node, Some(fuel)) = (node.unwrapped(), fuel.checked_sub(1)) else { return false };
    if let Some((left, operator, right)) = operation(node) {
        return match operator {
            "**" => integer(left, fuel) && right.is("integer"),
            _ => BIT_OPERATORS.contains(&operator) || (integer(left, fuel) && integer(right, fuel)),
        };
    }
    if let Some(call) = Call::cast(node) {
        return match (call.callee.builtin(), call.method().map(|it| it.name.text())) {
            (Some("abs"), _) => call.exactly().is_some_and(|[value]| integer(value, fuel)),
            (Some("min" | "max"), _) => call.arguments().iter().all(|it| integer(*it, fuel)),
            (_, Some("bit_length" | "calcsize" | "tell" | "toordinal" | "weekday" | "isoweekday")) => true,
            _ => Type::of(node) == Some(Type::Int),
        };
    }
    if node.is("unary_operator") {
        return node.field("argument").is_some_and(|it| integer(it, fuel));
    }
    let Some(binding) = node.of_kind("identifier").and_then(Node::binding) else {
        return Type::of(node) == Some(Type::Int);
    };
    let is_whole = |definition: &Definition| match (definition.kind.as_str(), definition.value) {
        ("assignment", Some(value)) => integer(value, fuel),
        ("augmented", _) => {
            let step = definition.node.parent().and_then(operation);
            step.is_some_and(|(_, operator, right)| operator != "**" && integer(right, fuel))
        }
        _ => false,
    };
    Type::of(node) == Some(Type::Int)
        || ((1..=8).contains(&binding.definitions.len()) && binding.definitions.iter().all(is_whole))
        || (binding.definitions.len() == 1 && is_counted_with(binding, 1))
}

/// Whether Python 2 would surely have divided this without rounding.
pub fn is_fractional(node: Node) -> bool {
    fractional(node, FUEL)
}

fn fractional(node: Node, fuel: u32) -> bool {
    let (node, Some(fuel)) = (node.unwrapped(), fuel.checked_sub(1)) else { return false };
    // `floor` and `ceil` returned floats too.
    let is_math = |name: &str| name.starts_with("math.") && !matches!(name, "math.factorial" | "math.trunc");
    match node.kind() {
        "float" => true,
        "integer" => node.text().ends_with(['j', 'J']),
        "unary_operator" => node.field("argument").is_some_and(|it| fractional(it, fuel)),
        "binary_operator" => {
            operation(node).is_some_and(|(left, _, right)| fractional(left, fuel) || fractional(right, fuel))
        }
        "call" => Call::cast(node).is_some_and(|call| match call.callee.qualified().as_deref() {
            Some("builtins.abs") => call.exactly().is_some_and(|[value]| fractional(value, fuel)),
            Some(name) => FRACTIONAL.contains(&name) || name == "builtins.round" || is_math(name),
            None => call.method().is_some_and(|it| it.name.text() == "total_seconds"),
        }),
        _ if node.qualified().is_some_and(|name| is_math(&name)) => true,
        "identifier" => node.binding().is_some_and(|binding| {
            let mut given = binding.definitions.iter().filter(|it| it.kind != "augmented").peekable();
            given.peek().is_some()
                && given.all(|it| it.kind == "assignment" && it.value.is_some_and(|it| fractional(it, fuel)))
        }),
        _ => false,
    }
}

/// Whether the value of an expression or an augmented assignment goes where a float could not.
pub fn is_used_as_integer(node: Node) -> bool {
    counted(node, FUEL) || is_formatted_as_integer(node)
}

fn counted(node: Node, fuel: u32) -> bool {
    let Some(fuel) = fuel.checked_sub(1) else { return false };
    let variable = |target: Option<Node>| {
        let binding = target.and_then(|it| it.of_kind("identifier")?.binding());
        // With several values, the use may be of another one.
        binding.is_some_and(|binding| {
            binding.definitions.iter().filter(|it| it.kind != "augmented").count() == 1
                && is_counted_with(binding, fuel)
        })
    };
    if node.is("augmented_assignment") {
        return variable(node.field("left"));
    }
    let node = node.wrapped();
    let Some(parent) = node.parent() else { return false };
    if let Some((left, operator, right)) = operation(parent) {
        let other = Type::of(if node == left { right } else { left });
        let is_sequence = matches!(other, Some(Type::Str | Type::Bytes | Type::List | Type::Tuple));
        return match operator {
            _ if is_sequence => operator == "*",
            "%" if node == right => false,
            _ => BIT_OPERATORS.contains(&operator) || counted(parent, fuel),
        };
    }
    match parent.kind() {
        "slice" => true,
        "subscript" if node.field_name() == "subscript" => {
            // A variable that is a key says nothing about its type.
            let container = parent.field("value").and_then(Type::of);
            container != Some(Type::Dict) && (container.is_some() || !node.is("identifier"))
        }
        "unary_operator" => parent.text().starts_with('~') || counted(parent, fuel),
        "assignment" => node.field_name() == "right" && variable(parent.field("left")),
        _ => Call::of_argument(node).is_some_and(|(call, index)| takes_integer(call, index)),
    }
}

fn is_counted_with(binding: &Binding, fuel: u32) -> bool {
    binding.uses.iter().take(40).any(|it| !it.is_target() && counted(*it, fuel))
}

fn takes_integer(call: Call, index: usize) -> bool {
    match call.callee.qualified().as_deref().map(|name| name.strip_prefix("builtins.").unwrap_or(name)) {
        Some("range" | "xrange" | "chr" | "unichr" | "hex" | "oct" | "bin" | "os.urandom") => true,
        Some("random.randrange" | "random.randint" | "random.getrandbits") => true,
        Some("datetime.date" | "datetime.time" | "datetime.datetime") => true,
        Some("pow") => call.arguments().len() == 3,
        Some("struct.pack") => {
            let format = call.positional().first().and_then(|it| Str::cast(*it));
            index > 0 && format.is_some_and(|it| !it.body().contains(['f', 'd', '?']))
        }
        _ => {
            let sized = ["read", "recv", "seek", "zfill", "ljust", "rjust", "center", "insert"];
            index == 0 && call.method().is_some_and(|it| sized.contains(&it.name.text()))
        }
    }
}

/// Whether this is itself the value of a `%d` or its kin.
fn is_formatted_as_integer(node: Node) -> bool {
    let conversion = || {
        let node = node.wrapped();
        let tuple = node.parent().filter(|it| it.is("tuple"));
        let index = tuple.and_then(|it| it.parts().position(|part| part == node)).unwrap_or(0);
        let (format, operator, _) = operation(tuple.unwrap_or(node).fills("binary_operator", "right")?)?;
        let format = Str::cast(format).filter(|it| operator == "%" && !it.body().contains('*'))?;
        format.body().replace("%%", "").split('%').nth(index + 1)?.chars().find(char::is_ascii_alphabetic)
    };
    conversion().is_some_and(|letter| "diuxXoc".contains(letter))
}
