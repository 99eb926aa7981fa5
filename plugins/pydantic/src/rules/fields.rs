use recoat_upgrades::bodies::Assignment;
use recoat_upgrades::prelude::*;

use crate::models::{V2, declaration, fields, generic, is_model};

rule! {
    /// Finds fields whose default or type pydantic 1 worked out by itself.
    ///
    /// `Optional` and `Any` implied a default of `None`, a default of `None` implied `Optional`, and a field with no
    /// annotation took the type of its default.
    ///
    /// ```python
    /// from typing import Optional
    /// from pydantic import BaseModel
    ///
    /// class Guest(BaseModel):
    ///     phone: Optional[str]
    ///     age: int = None
    ///     nights = 1
    /// ```
    ///
    /// ```python
    /// from typing import Optional
    /// from pydantic import BaseModel
    ///
    /// class Guest(BaseModel):
    ///     phone: Optional[str] = None
    ///     age: Optional[int] = None
    ///     nights: int = 1
    /// ```
    ///
    /// A class is a model if any of its bases is, in whichever file. The first two are valid in version 2, so they are
    /// reported only for a project that comes from version 1.
    id: "fields",
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &["class"],
}

fn check(class: Node) -> Vec<Finding> {
    if fields(class).next().is_none() || !is_model(class) {
        return Vec::new();
    }
    let of_field = |field: Assignment| match field.annotation {
        Some(annotation) if takes_none(annotation, 4) => implied_default(field),
        Some(annotation) => implied_optional(field, annotation),
        None => unannotated(class, field),
    };
    fields(class).filter_map(of_field).collect()
}

/// `depth` bounds how many aliases are followed.
fn takes_none(annotation: Node, depth: u32) -> bool {
    match generic(annotation) {
        Some(("Optional", _)) => true,
        Some(("Union" | "Literal", members)) => {
            members.into_iter().any(|member| member.is("none") || takes_none(member, depth))
        }
        Some(("Annotated", members)) => members.first().is_some_and(|first| takes_none(*first, depth)),
        Some(_) => false,
        None => match arguments::text_of(annotation) {
            Some(text) => {
                text.starts_with("Optional[")
                    || text.starts_with("typing.Optional[")
                    || text.ends_with("| None")
                    || text == "Any"
            }
            None => {
                let aliased = annotation.binding().and_then(Binding::value).filter(|_| depth > 0);
                matches!(last_name(annotation), "Any" | "object" | "None")
                    || aliased.is_some_and(|value| takes_none(value, depth - 1))
            }
        },
    }
}

fn implied_default(field: Assignment) -> Option<Finding> {
    let fix = Fix::safe("Give it the default `None`").symptoms(&["Field required"]);
    let fix = match (field.value, declaration(field)) {
        _ if field.annotation?.text().contains("default_factory") || field.name.text() == "__root__" => {
            return None;
        }
        (None, _) => fix.insert_after(field.statement, " = None"),
        (_, Some(call))
            if call.argument(0, "default").is_none()
                && call.keyword("default_factory").is_none()
                && !call.has_splat() =>
        {
            match call.arguments().first() {
                Some(first) => fix.insert_before(
                    *first,
                    first.indent().map_or("None, ".to_owned(), |indent| format!("None,\n{indent}")),
                ),
                None => arguments::append(fix, call, "None"),
            }
        }
        _ => return None,
    };
    V2.changed(Finding::new(field.name, format!("`{}` is required", field.name.text())).fix(fix))
}

fn implied_optional(field: Assignment, annotation: Node) -> Option<Finding> {
    declaration(field)
        .map_or(field.value, |call| call.argument(0, "default"))
        .filter(|default| default.is("none"))?;
    let fix = Fix::safe("Use `Optional`").symptoms(&["input_value=None"]).wrap(
        annotation,
        code![import("typing").name("Optional"), "["],
        "]",
    );
    // An alias in another file may be optional already.
    let is_alias =
        index::origin(annotation).is_some_and(index::is_own) && index::class_of(annotation).is_none();
    let finding = Finding::new(field.name, format!("`{}` refuses `None`", field.name.text())).fix(fix);
    if is_alias { V2.guess(finding) } else { V2.changed(finding) }
}

fn unannotated(class: Node, field: Assignment) -> Option<Finding> {
    let default =
        declaration(field).map_or(field.value, |call| call.argument(0, "default").or(Some(call.node)))?;
    let is_descriptor = Call::cast(default).is_some_and(|call| {
        call.callee.is("call")
            || last_name(call.callee).ends_with("property")
            || last_name(call.callee).ends_with("method")
    });
    let defined = default.binding().and_then(Binding::value);
    if is_descriptor
        || default.is("lambda")
        || defined.is_some_and(|value| value.is("function_definition"))
        || field.name.text() == "Config"
    {
        return None;
    }
    let lineage = classes::LocalLineage::of(class).local;
    let inherited = lineage.iter().find_map(|base| bodies::assignment(*base, field.name.text())?.annotation);
    let fix = |annotation: Code| {
        Fix::risky("Annotate it")
            .symptoms(&["non-annotated attribute"])
            .insert_after(field.name, code![": ", annotation])
    };
    let any = || Code::from(import("typing").name("Any"));
    let best = inherited.map(Code::from).or_else(|| type_of(default));
    let is_class = index::class_of(default).is_some();
    let of_class = code![import("typing").name("ClassVar")];
    let fixes: Vec<Fix> = if is_class && inherited.is_none() {
        vec![fix(of_class)]
    } else {
        best.into_iter().chain([any()]).map(fix).collect()
    };
    V2.removed_if(Finding::new(field.name, "a field needs an annotation").fixes(fixes), !is_class)
}

fn type_of(default: Node) -> Option<Code> {
    let name = match Type::of(default) {
        Some(Type::None) => return None,
        Some(known) => format!("{known:?}").to_lowercase(),
        None => {
            let class = Call::cast(default).map(|call| call.callee).or(default.field("object"))?;
            return (classes::is_class_like(class) && last_name(class) != "Field").then(|| class.into());
        }
    };
    Some(builtin(&name).into())
}
