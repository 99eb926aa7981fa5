use recoat_upgrades::prelude::*;

rule! {
    /// Finds annotations that the oldest supported Python can write more plainly.
    ///
    /// `list[int]` needs Python 3.9, and `int | None` needs 3.10.
    ///
    /// ```python
    /// from typing import List, Optional
    ///
    /// def first(names: List[str]) -> Optional[str]: ...
    /// ```
    ///
    /// ```python
    /// def first(names: list[str]) -> str | None: ...
    /// ```
    ///
    /// `|` refuses a quoted name, a function and some variables, so a union with one of those stays. Outside
    /// annotations nothing changes.
    id: "typing-syntax",
    default: false,
    on_request: true,
    severity: Severity::Info,
    known_as: &["UP006", "UP007", "UP045"],
    kinds: &["identifier"],
    words: &["Optional", "Union", "List", "Dict", "Set", "FrozenSet", "Tuple", "Type"],
}

const NAMES: [&str; 8] = [
    "typing.Dict",
    "typing.FrozenSet",
    "typing.List",
    "typing.Optional",
    "typing.Set",
    "typing.Tuple",
    "typing.Type",
    "typing.Union",
];
const BUILTIN_CLASSES: [&str; 14] = [
    "bool",
    "bytearray",
    "bytes",
    "complex",
    "dict",
    "float",
    "frozenset",
    "int",
    "list",
    "object",
    "set",
    "str",
    "tuple",
    "type",
];

fn check(node: Node) -> Vec<Finding> {
    let uses = node.references(&NAMES).into_iter().filter(|(name, _)| name.enclosing("type").is_some());
    let finding = |(name, full_name): (Node, &str)| {
        let word = full_name.trim_start_matches("typing.");
        let fix = match word {
            "Optional" | "Union" => {
                union(name, word == "Optional").filter(|_| project::oldest_python() >= (3, 10))?
            }
            _ if project::oldest_python() < (3, 9) => return None,
            _ => Fix::safe("Use the builtin").replace(name, builtin(&word.to_lowercase())),
        };
        Some(
            Finding::new(name, format!("`{word}` has a plainer form")).fix(arguments::drop_import(fix, name)),
        )
    };
    uses.filter_map(finding).collect()
}

fn union(name: Node, is_optional: bool) -> Option<Fix> {
    let whole = name.parent().filter(|outer| outer.start() == name.start() && !outer.has_comment())?;
    let members: Vec<Node> = match whole.kind() {
        "generic_type" => whole.child("type_parameter")?.parts().collect(),
        _ => whole.of_kind("subscript")?.fields("subscript").collect(),
    };
    let (first, last) = (*members.first()?, *members.last()?);
    if !members.iter().all(|member| takes_bar(*member))
        || first.text() == "None"
        || whole.text().contains('\n')
    {
        return None;
    }
    let fix = Fix::safe("Use `|`").delete(Span::new(whole.start(), first.start()));
    let fix = members
        .windows(2)
        .fold(fix, |fix, pair| fix.replace(Span::new(pair[0].end(), pair[1].start()), " | "));
    Some(fix.replace(Span::new(last.end(), whole.end()), if is_optional { " | None" } else { "" }))
}

/// Whether it is surely a class or another operand that `|` takes.
fn takes_bar(member: Node) -> bool {
    match member.kind() {
        "type" | "generic_type" | "subscript" => member.parts().next().is_some_and(takes_bar),
        "union_type" | "binary_operator" => member.parts().all(takes_bar),
        "none" => true,
        "identifier" | "attribute" | "member_type" => {
            let is_imported = member.qualified().is_some_and(|name| {
                name.starts_with("typing.")
                    || (!name.starts_with("builtins.")
                        && !index::is_own(&name)
                        && classes::is_class_like(member))
            });
            member.builtin().is_some_and(|name| BUILTIN_CLASSES.contains(&name))
                || is_imported
                || index::class_of(member).is_some()
        }
        _ => false,
    }
}
