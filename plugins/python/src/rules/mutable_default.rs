use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Precedence, Str, indent_unit, insert_first};

use crate::defaults::{Reach, is_looked_up, is_named_as_cache, is_read_by_framework};
use crate::mutation::is_mutated;
use recoat_sdk::python::classes::{is_method, last_name};

rule! {
    /// Finds parameters whose default is a list, a dict or another mutable container.
    ///
    /// A default is made once, when the function is defined. Whatever one call adds to it, the next call
    /// finds there.
    ///
    /// ```python
    /// def collect(item, found=[]):
    ///     """Adds an item to those found."""
    ///     found.append(item)
    ///     return found
    /// ```
    ///
    /// ```python
    /// def collect(item, found=None):
    ///     """Adds an item to those found."""
    ///     if found is None:
    ///         found = []
    ///     found.append(item)
    ///     return found
    /// ```
    ///
    /// The fix is risky if the default is only read, and speculative if it is changed, stored or returned. There
    /// is none if the default is filled and also looked up, is handed to another function or is built from
    /// variables, if `None` already means something, or if the body has no line of its own.
    ///
    /// Two kinds of default are not reported. One is a cache by its name, such as `_seen` or `memo`. The other
    /// may be read by a framework, because its function has a decorator or is passed to a library. If the
    /// function changes such a default, that is reported with no fix.
    id: "mutable-default",
    known_as: &["B006"],
    risk: "Calls no longer share the default, which breaks a cache kept there. A caller that passes `None` \
           now gets the default, and code that reads the signature sees `None`.",
    kinds: &["default_parameter", "typed_default_parameter"],
    local: true,
    words: &["Counter", "OrderedDict", "builtins", "defaultdict", "deque"],
    triggers: &[
        "=[", "= [", "={", "= {", "=list", "= list", "=dict", "= dict", "=set", "= set", "=bytearray", "= bytearray",
        // Anything may follow these.
        "=(", "= (", "=  ", "=\t", "= \t", "=\n", "= \n", "=\\", "= \\", "=#", "= #",
    ],
    anchored: true,
}

const CONTAINERS: [&str; 8] = [
    "builtins.bytearray",
    "builtins.dict",
    "builtins.list",
    "builtins.set",
    "collections.Counter",
    "collections.OrderedDict",
    "collections.defaultdict",
    "collections.deque",
];

/// Annotations by which a function promises not to change its argument.
const READ_ONLY: [&str; 6] = ["AbstractSet", "Collection", "Container", "Iterable", "Mapping", "Sequence"];

fn check(parameter: Node) -> Option<Finding> {
    let default = parameter.field("value").filter(|value| is_container(value.unwrapped()))?;
    // What the function's callers pass decides whether there is a fix.
    parameter.file().require_whole();
    let variable = parameter.field("name")?.binding()?;
    let mutated = is_mutated(variable);
    let annotated = parameter.field("type").and_then(|it| it.text().split('[').next()?.rsplit('.').next());
    if !mutated && annotated.is_some_and(|name| READ_ONLY.contains(&name)) {
        return None;
    }
    let reach = Reach::of(variable);
    let is_cache = is_named_as_cache(variable) && (mutated || reach > Reach::Nowhere);
    let is_for_framework = is_read_by_framework(variable.scope);
    if is_cache || (is_for_framework && !mutated) {
        return None;
    }
    let state = if mutated { "changed" } else { "mutable" };
    let finding = Finding::new(
        default,
        format!("the default of `{}` is {state}, and all calls share it", variable.name),
    );
    let may_be_meant = is_for_framework || reach == Reach::HandedOn || (mutated && is_looked_up(variable));
    let grade = if mutated || reach == Reach::Kept { Grade::Speculative } else { Grade::Risky };
    Some(match fix(parameter, default, variable, grade).filter(|_| !may_be_meant) {
        Some(fix) => finding.fix(fix),
        None => finding.advice("Use an immutable default, or a marker for which the body makes a new value."),
    })
}

fn is_container(node: Node) -> bool {
    match node.kind() {
        "call" => {
            node.field("function").is_some_and(|callee| CONTAINERS.iter().any(|name| callee.means(name)))
        }
        kind => matches!(kind.trim_end_matches("_comprehension"), "list" | "dictionary" | "set"),
    }
}

fn fix(parameter: Node, default: Node, variable: &Binding, grade: Grade) -> Option<Fix> {
    let function = variable.scope.of_kind("function_definition")?;
    let body = function.field("body")?;
    let can_move = !default.text().contains('\n') && is_constant(default, body);
    if !can_move
        || parameter.has_error()
        || gives_none_a_meaning(default, variable)
        || is_relied_on(parameter, function)
    {
        return None;
    }
    let mut fix = Fix::new(grade, "Default to `None`").replace(default, "None");
    let is_read = !variable.uses.is_empty()
        || body.subtree().any(|it| matches!(it.text(), "locals" | "vars" | "eval" | "exec"));
    if is_read {
        let name = &variable.name;
        let guard =
            [format!("if {name} is None:"), format!("{}{name} = {}", indent_unit(function), default.text())];
        let (place, text) = insert_first(function, &guard)?;
        fix = fix.replace(place, text);
    }
    match parameter.field("type") {
        Some(annotation) => allow_none(fix, annotation),
        None => Some(fix),
    }
}

/// Whether an expression has the same value in the function's body, at any time, as in its header.
fn is_constant(node: Node, body: Node) -> bool {
    let all_parts = || node.parts().all(|part| is_constant(part, body));
    match node.kind() {
        "integer" | "float" | "true" | "false" | "none" | "ellipsis" => true,
        "string" => node.child("interpolation").is_none(),
        "list"
        | "set"
        | "dictionary"
        | "pair"
        | "tuple"
        | "argument_list"
        | "parenthesized_expression"
        | "unary_operator"
        | "binary_operator"
        | "concatenated_string" => all_parts(),
        "keyword_argument" => node.field("value").is_some_and(|value| is_constant(value, body)),
        "call" => is_container(node) && all_parts(),
        "attribute" => {
            CONTAINERS.iter().any(|it| node.means(it))
                && node.field("object").is_some_and(|it| is_constant(it, body))
        }
        "identifier" => match node.binding() {
            Some(outer) if outer.kind == BindingKind::Builtin => body.is_free(node.text()),
            Some(outer) => {
                outer.qualified.as_ref().is_some_and(|it| it.split('.').next() == Some("collections"))
                    && body.lookup(node.text()).is_some_and(|inner| inner.scope == outer.scope)
            }
            None => false,
        },
        _ => false,
    }
}

/// Whether the function treats `None` otherwise than its default.
fn gives_none_a_meaning(default: Node, variable: &Binding) -> bool {
    let is_empty = Call::cast(default).map_or(default, |call| call.list).parts().next().is_none();
    variable.uses.iter().map(|usage| usage.wrapped()).any(|usage| {
        usage.parent().is_some_and(|parent| match parent.kind() {
            "comparison_operator" => parent.subtree().any(|it| it.is("none")),
            // `None` is false, like an empty default and unlike any other.
            "not_operator" | "boolean_operator" | "conditional_expression" => !is_empty,
            _ => usage.field_name() == "condition" && !is_empty,
        })
    })
}

/// Whether the file passes `None` for the parameter, or looks at the function's defaults.
fn is_relied_on(parameter: Node, function: Node) -> bool {
    let name_of = |node: Node| node.field("name").map_or("", Node::text);
    let callee = if name_of(function) == "__init__" { name_of(function.scope()) } else { name_of(function) };
    let earlier = parameter.parent().into_iter().flat_map(Node::parts).take_while(|it| *it != parameter);
    let index = earlier
        .filter(|it| !it.is("positional_separator"))
        .count()
        .saturating_sub(is_method(function).into());
    let mentions =
        function.file().root().subtree().filter(|node| node.text() == callee && node.is("identifier"));
    mentions.map(|name| name.fills("attribute", "attribute").unwrap_or(name)).any(|name| {
        let passed = Call::of_callee(name).and_then(|call| call.argument(index, name_of(parameter)));
        let reader = name.fills("attribute", "object").or_else(|| Some(Call::of_argument(name)?.0.callee));
        passed.is_some_and(|value| value.is("none"))
            || reader
                .map(last_name)
                .is_some_and(|it| ["defaults", "signature", "argspec"].iter().any(|word| it.contains(word)))
    })
}

/// Widens an annotation to take `None`, in syntax that the oldest Python can evaluate.
fn allow_none(fix: Fix, annotation: Node) -> Option<Fix> {
    let inner = if annotation.is("type") { annotation.parts().next()? } else { annotation };
    let text = annotation.text();
    // Around `Annotated`, a union would hide the metadata from whoever reads it.
    if text.split('[').next().is_some_and(|head| head.ends_with("Annotated")) {
        let first = inner.field("subscript").or_else(|| inner.child("type_parameter")?.parts().next());
        return allow_none(fix, first?);
    }
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| *word != "typing");
    if matches!(words.next(), Some("Any" | "object" | "Optional"))
        || text.ends_with("| None")
        || text.starts_with("None |")
    {
        return Some(fix);
    }
    // Deferred annotations are still evaluated by whoever asks for them, unless the file already rules that out.
    let file = annotation.file();
    let has_unions = project::oldest_python() >= (3, 10)
        || (file.has_future("annotations") && file.text().contains(" | None"));
    Some(match Str::cast(inner) {
        Some(quoted) if has_unions => fix.insert_after(quoted.body_span(), " | None"),
        None if has_unions && Precedence::of(inner) >= Precedence::BitOr => {
            fix.insert_after(annotation, " | None")
        }
        _ if project::oldest_python() < (3, 5) => return None,
        _ => fix.wrap(annotation, code![import("typing").name("Optional"), "["], "]"),
    })
}
