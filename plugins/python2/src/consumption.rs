//! How the value of an expression is consumed, which decides whether a list, a view or an iterator will do.

use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use crate::builtins::is_searched;

/// What the code asks of a value, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Consumption {
    /// It is looped over once, so any iterable will do.
    Iterated,
    /// It is measured, truth-tested or looped over again, which a view allows.
    Measured,
    /// It is indexed or reversed, which a range allows.
    Indexed,
    /// It is handed to code that is out of sight.
    Other,
    /// It is changed, added, compared or printed as only a list can be.
    Listed,
    /// It is used as no list can be: advanced by hand, say, or as a set.
    Unlisted,
}

use Consumption::{Indexed, Iterated, Listed, Measured, Other, Unlisted};

const ITERATING_METHODS: [&str; 17] = [
    "difference",
    "difference_update",
    "extend",
    "extendleft",
    "fromkeys",
    "intersection",
    "intersection_update",
    "isdisjoint",
    "issubset",
    "issuperset",
    "join",
    "symmetric_difference",
    "symmetric_difference_update",
    "union",
    "update",
    "writelines",
    "writerows",
];

const LIST_METHODS: [&str; 7] = ["append", "extend", "insert", "pop", "remove", "reverse", "sort"];

impl Consumption {
    pub fn of(node: Node) -> Self {
        Trail::of(node).consumption
    }
}

/// Where a value goes.
pub struct Trail {
    pub consumption: Consumption,
    /// The expressions that stand for it: itself, and each read of a variable that holds it.
    pub reads: Vec<Node>,
}

impl Trail {
    pub fn of(node: Node) -> Self {
        let mut trail = Self { consumption: Other, reads: Vec::new() };
        trail.consumption = trail.follow(node, 4);
        trail
    }

    /// `fuel` bounds how many variables the value is followed through.
    fn follow(&mut self, node: Node, fuel: u32) -> Consumption {
        let node = node.wrapped();
        let Some(parent) = node.parent() else { return Other };
        self.reads.push(node);
        match parent.kind() {
            "for_statement" | "for_in_clause" | "list_splat" => Iterated,
            "yield" if parent.child("from").is_some() => Iterated,
            "comparison_operator" if is_searched(node) => Iterated,
            "comparison_operator" if parent.parts().any(|it| it.is("none")) => Measured,
            "comparison_operator" | "print_statement" | "backticks" | "interpolation" => Listed,
            "if_statement" | "elif_clause" | "while_statement" | "not_operator" | "if_clause" => Measured,
            "assert_statement" if node.previous_part().is_none() => Measured,
            "conditional_expression" if parent.parts().nth(1) == Some(node) => Measured,
            "conditional_expression" => self.follow(parent, fuel),
            "boolean_operator" if node.field_name() == "left" && parent.child("and").is_some() => Measured,
            "boolean_operator" if node.field_name() == "left" => self.follow(parent, fuel).max(Measured),
            "boolean_operator" => self.follow(parent, fuel),
            "binary_operator" => match parent.field("operator").map(Node::text) {
                Some("&" | "|" | "^" | "-") => Unlisted,
                _ => Listed,
            },
            "subscript" if node.field_name() == "value" => match parent.child("slice") {
                _ if parent.is_target() => Listed,
                Some(_) => self.follow(parent, fuel).max(Indexed),
                None => Indexed,
            },
            "attribute" => match parent.field("attribute").map_or("", Node::text) {
                "count" | "index" => Indexed,
                "__iter__" => Iterated,
                name if LIST_METHODS.contains(&name) || name.starts_with("__") => Listed,
                _ => Unlisted,
            },
            "argument_list" => self.argument(node, fuel).unwrap_or(Other),
            "augmented_assignment" if parent.child("+=").is_some() && node.field_name() == "right" => {
                Iterated
            }
            "assignment" if parent.parent().is_some_and(|it| it.is("expression_statement")) => {
                parent.field("left").map_or(Other, |target| match target.kind() {
                    "pattern_list" | "tuple_pattern" | "list_pattern" => Iterated,
                    "subscript" if target.child("slice").is_some() => Iterated,
                    _ => self.variable(target, fuel).unwrap_or(Other),
                })
            }
            _ => Other,
        }
    }

    fn argument(&mut self, node: Node, fuel: u32) -> Option<Consumption> {
        let (call, index) = Call::of_argument(node)?;
        if let Some(function) = call.callee.qualified() {
            return by_function(&function, call, index);
        }
        if let Some(method) = call.method() {
            return by_method(method.name.text(), index);
        }
        let function = call.callee.binding()?.value()?.of_kind("function_definition")?;
        // A decorator could do anything, and a generator runs later.
        let is_plain =
            !function.parent()?.is("decorated_definition") && function.subtree().all(|it| !it.is("yield"));
        let parameters = function.field("parameters").filter(|_| is_plain && !call.has_splat())?;
        let parameter = parameters.parts().take_while(|it| !it.text().starts_with('*')).nth(index)?;
        self.variable(parameter.field("name").unwrap_or(parameter), fuel)
    }

    /// The most that the reads of a function's variable ask of the value that `target` gives it.
    fn variable(&mut self, target: Node, fuel: u32) -> Option<Consumption> {
        let binding = target.of_kind("identifier")?.binding()?;
        let fuel = fuel.checked_sub(1)?;
        if binding.definitions.iter().any(|it| it.kind == "augmented") {
            return Some(Listed);
        }
        let reads: Vec<Node> =
            binding.uses.iter().copied().filter(|read| may_see(*read, target, binding)).collect();
        let is_hidden = !binding.scope.is("function_definition")
            || reads.is_empty()
            || reads.iter().any(|read| read.scope() != binding.scope);
        let least = match reads[..] {
            _ if is_hidden => Other,
            [only] if !repeats(only, target) => Iterated,
            _ => Measured,
        };
        // Where the variable has other values too, a use that no list allows may be meant for those.
        let is_shared = binding.definitions.len() > 1;
        let asked = reads.into_iter().map(|read| self.follow(read, fuel));
        Some(asked.map(|it| if it == Unlisted && is_shared { Other } else { it }).fold(least, Ord::max))
    }
}

/// Whether `read` can get the value that `target` gives a variable.
fn may_see(read: Node, target: Node, binding: &Binding) -> bool {
    let Some(statement) = target.statement().filter(|it| it.is("expression_statement")) else { return true };
    let is_loop = |it: &Node| matches!(it.kind(), "for_statement" | "while_statement");
    if read.scope() != target.scope() || target.ancestors().filter(is_loop).any(|it| it.holds(read)) {
        return true;
    }
    let replaces = |later: Node| {
        later.is("expression_statement")
            && later.parent() == statement.parent()
            && later.start() > statement.start()
            && later.end() <= read.start()
            && later.parent().is_some_and(|block| block.holds(read))
    };
    let mut assignments = binding.definitions.iter().filter(|it| it.kind == "assignment");
    read.start() >= statement.end() && !assignments.any(|it| it.node.statement().is_some_and(replaces))
}

/// Whether `read` may run more than once for each time that `target` gets a value.
fn repeats(read: Node, target: Node) -> bool {
    read.start() < target.start()
        || read.ancestors().take_while(|outer| !outer.holds(target)).any(|outer| match outer.kind() {
            "while_statement" => true,
            "for_statement" => !outer.field("right").is_some_and(|iterable| iterable.holds(read)),
            _ => outer.child("for_in_clause").is_some_and(|first| !first.holds(read)),
        })
}

fn by_function(function: &str, call: Call, index: usize) -> Option<Consumption> {
    Some(match (function.rsplit_once('.').unwrap_or_default(), index) {
        (("builtins", "zip"), _)
        | (("builtins", "map" | "filter"), 1..)
        | (
            ("builtins" | "functools", "reduce" | "apply")
            | ("heapq", "nlargest" | "nsmallest")
            | ("array", "array"),
            1,
        )
        | (
            (
                "builtins",
                "all" | "any" | "bytearray" | "dict" | "enumerate" | "frozenset" | "list" | "set" | "sorted"
                | "sum" | "tuple",
            )
            | ("collections", "Counter" | "OrderedDict" | "deque")
            | ("sets", "Set" | "ImmutableSet")
            | ("string", "joinfields")
            | ("math", "fsum"),
            0,
        ) => Iterated,
        (("builtins", "min" | "max" | "iter"), _) if call.positional().len() == 1 => Iterated,
        (("itertools", name), _) if name != "repeat" => Iterated,
        (("builtins", "len" | "bool"), _) => Measured,
        (("builtins", "reversed") | ("random", "choice" | "sample"), 0) => Indexed,
        (("builtins", "print" | "repr" | "str" | "unicode" | "cmp") | ("random", "shuffle"), _) => Listed,
        (("builtins", "next"), 0) => Unlisted,
        (("os.path", _), _) => Other,
        ((_, name), _) => by_method(name, index)?,
    })
}

fn by_method(name: &str, index: usize) -> Option<Consumption> {
    match (name, index) {
        ("assertItemsEqual" | "assertCountEqual", 0 | 1) => Some(Iterated),
        ("assertIn" | "assertNotIn", 1) => Some(Iterated),
        ("assertTrue" | "assertFalse" | "assert_" | "failIf" | "failUnless", 0) => Some(Measured),
        _ => (index == 0 && ITERATING_METHODS.contains(&name)).then_some(Iterated),
    }
}
