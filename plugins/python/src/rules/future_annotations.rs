use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

use recoat_sdk::python::classes::{LocalLineage, decorators, last_name};

rule! {
    /// Finds files that have annotations but no `from __future__ import annotations`.
    ///
    /// With that import, annotations are not evaluated. They cost nothing at start-up, and may name classes
    /// defined further down or use syntax that is newer than the interpreter. Python 3.14 defers annotations
    /// by itself, so the rule speaks only if the project's oldest Python is from 3.7 to 3.13.
    ///
    /// ```python
    /// """Shapes."""
    /// import math
    ///
    /// def area(radius: float) -> float:
    ///     return math.pi * radius**2
    /// ```
    ///
    /// ```python
    /// """Shapes."""
    /// from __future__ import annotations
    /// import math
    ///
    /// def area(radius: float) -> float:
    ///     return math.pi * radius**2
    /// ```
    ///
    /// The fix is risky if another file, a decorator, a base class or a function that is handed annotated code
    /// could read the annotations, as any file can those of a public name. There is none if the file itself reads them, or if one has an effect.
    id: "future-annotations",
    known_as: &["FA100", "FA102", "I002"],
    risk: "Annotations become strings. Code that reads them at run time must resolve them, and cannot if \
           they name a function's local variables.",
    severity: Severity::Info,
    default: false,
    kinds: &["module"],
    triggers: &[":"],
    dialects: &["python3"],
}

/// Names whose use shows that the code expects annotations to be objects.
const READERS: [&str; 6] = [
    "__annotations__",
    "annotation",
    "annotations",
    "return_annotation",
    "get_annotations",
    "__dataclass_fields__",
];

/// Decorators that never look at annotations.
const BLIND: [&str; 13] = [
    "abstractmethod",
    "asynccontextmanager",
    "cache",
    "cached_property",
    "classmethod",
    "contextmanager",
    "deleter",
    "lru_cache",
    "overload",
    "property",
    "setter",
    "staticmethod",
    "wraps",
];

fn check(module: Node) -> Option<Finding> {
    let file = module.file();
    if !((3, 7)..(3, 14)).contains(&project::oldest_python())
        || file.path().ends_with(".pyi")
        || file.has_future("annotations")
    {
        return None;
    }
    let is_annotation = |node: &Node| matches!(node.field_name(), "type" | "return_type");
    let annotations: Vec<Node> = module.subtree().filter(is_annotation).collect();
    let finding = Finding::new(*annotations.first()?, "annotations are evaluated when this file runs");
    if module.subtree().any(reads_annotations) || annotations.iter().any(|it| has_effect(*it)) {
        return Some(finding.advice("This file relies on that. Check it before you add the future import."));
    }
    let inspects =
        ["signature", "argspec", "get_type_hints", "NameError"].iter().any(|it| file.text().contains(it));
    let is_safe = !inspects && annotations.iter().all(|it| is_unread(*it));
    let grade = if is_safe { Grade::Safe } else { Grade::Risky };
    let fix = Fix::new(grade, "Add `from __future__ import annotations`");
    Some(finding.fix(fix.add_import(import("__future__").name("annotations"))))
}

fn reads_annotations(node: Node) -> bool {
    match node.kind() {
        "identifier" if node.field_name() == "attribute" => READERS.contains(&node.text()),
        "identifier" | "string_content" => matches!(node.text(), "__annotations__" | "get_annotations"),
        _ => false,
    }
}

/// A call in `Annotated[...]` only builds metadata.
fn has_effect(annotation: Node) -> bool {
    annotation.subtree().any(|node| match node.kind() {
        "call" => !annotation.text().contains("Annotated["),
        kind => matches!(kind, "named_expression" | "yield" | "await"),
    })
}

/// Whether nothing in the file hands the annotated function or class to code that might inspect it.
fn is_unread(annotation: Node) -> bool {
    let is_variable = annotation.parent().is_some_and(|parent| parent.is("assignment"));
    let owner = match annotation.enclosing("function_definition") {
        Some(function) if !is_variable => function,
        _ if annotation.scope().is("class_definition") => annotation.scope(),
        // A local variable's annotation is never evaluated, while a module keeps those of its own.
        _ => return annotation.scope().parent().is_some(),
    };
    let is_plain = |definition: Node| {
        let uses = definition.field("name").and_then(Node::binding).map_or(&[][..], |binding| &binding.uses);
        let is_kept = |name: &Node| {
            Call::of_callee(*name).is_some()
                || name.enclosing("type").is_some()
                || name.fills("attribute", "object").is_some_and(|it| Call::of_callee(it).is_some())
                || Call::of_argument(*name).is_some_and(|(call, _)| call.callee.is_builtin("isinstance"))
        };
        decorators(definition).all(|it| BLIND.contains(&last_name(it))) && uses.iter().all(is_kept)
    };
    let class = Some(owner.scope()).filter(|_| !is_variable).unwrap_or(owner).of_kind("class_definition");
    let is_simple = |class: Node| {
        let lineage = LocalLineage::of(class);
        lineage.foreign.is_empty()
            && !lineage.defines("__init_subclass__")
            && is_plain(class)
            && class.field("superclasses").is_none_or(|list| list.child("keyword_argument").is_none())
    };
    let is_private = class.unwrap_or(owner).field("name").is_some_and(|name| name.text().starts_with('_'));
    // As a string, an annotation inside a function could not be resolved against that function's names.
    is_private
        && is_plain(owner)
        && class.is_none_or(is_simple)
        && owner.enclosing("function_definition").is_none()
}
