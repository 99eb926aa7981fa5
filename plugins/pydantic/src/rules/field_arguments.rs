use recoat_upgrades::prelude::*;

use crate::models::{V2, from_typing, word_of};

rule! {
    /// Finds keywords of `Field` and `constr` that pydantic 2 refuses, ignores or deprecates.
    ///
    /// | Old | New |
    /// |---|---|
    /// | `regex` | `pattern`, with a `^`, since it no longer has to match at the start |
    /// | `min_items`, `max_items` | `min_length`, `max_length` |
    /// | `allow_mutation=False` | `frozen=True` |
    /// | `const=True` | A `Literal` |
    /// | `env` | `validation_alias` |
    /// | Any other | An entry of `json_schema_extra` |
    ///
    /// ```python
    /// from pydantic import BaseModel, Field
    ///
    /// class Parcel(BaseModel):
    ///     code: str = Field(regex="[A-Z]{3}$", example="ABC")
    /// ```
    ///
    /// ```python
    /// from pydantic import BaseModel, Field
    ///
    /// class Parcel(BaseModel):
    ///     code: str = Field(pattern="^[A-Z]{3}$", json_schema_extra={"example": "ABC"})
    /// ```
    id: "field-arguments",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["Field", "constr"],
}

const KNOWN: [&str; 39] = [
    "alias",
    "alias_priority",
    "allow_inf_nan",
    "coerce_numbers_to_str",
    "decimal_places",
    "default",
    "default_factory",
    "deprecated",
    "description",
    "discriminator",
    "examples",
    "exclude",
    "exclude_if",
    "fail_fast",
    "field_title_generator",
    "frozen",
    "ge",
    "gt",
    "include",
    "init",
    "init_var",
    "json_schema_extra",
    "kw_only",
    "le",
    "lt",
    "max_digits",
    "max_length",
    "min_length",
    "multiple_of",
    "pattern",
    "repr",
    "serialization_alias",
    "strict",
    "strip_whitespace",
    "title",
    "to_lower",
    "to_upper",
    "union_mode",
    "validate_default",
];
const OLD: [&str; 8] =
    ["allow_mutation", "const", "env", "max_items", "min_items", "regex", "unique_items", "validation_alias"];

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node).filter(|call| matches!(word_of(call.callee), Some("Field" | "constr")))
    else {
        return Vec::new();
    };
    let keywords = arguments::keywords(call);
    keywords
        .iter()
        .map(|(name, value)| of_keyword(call, *name, *value))
        .chain([extras(call, &keywords)])
        .flatten()
        .collect()
}

fn of_keyword(call: Call, name: Node, value: Node) -> Option<Finding> {
    let finding = |state: &str| Finding::new(name, format!("`{}` is {state}", name.text()));
    let rename = |new: &str| Fix::safe(format!("Use `{new}`")).replace(name, new);
    match name.text() {
        "regex" => V2.removed(
            finding("refused")
                .fixes(anchored(rename("pattern"), value))
                .fix(rename("pattern").at_best(Grade::Risky)),
        ),
        "min_items" | "max_items" => {
            V2.deprecated(finding("deprecated").fix(rename(&name.text().replace("items", "length"))))
        }
        "allow_mutation" => V2.deprecated(finding("deprecated").fix(crate::config_keys::respell(
            Fix::safe("Use `frozen`"),
            name,
            Some(value),
        ))),
        "env" => {
            let fix = rename("validation_alias").at_best(Grade::Risky);
            let choices = code![import("pydantic").name("AliasChoices"), "(*"];
            V2.removed(finding("ignored").fix(if Type::of(value).is_some_and(|known| known != Type::Str) {
                fix.wrap(value, choices, ")")
            } else {
                fix
            }))
        }
        "const" => V2.removed(finding("refused").fixes(literal(call, value))),
        "unique_items" => {
            let fix = arguments::remove(
                Fix::new(if value.is("true") { Grade::Speculative } else { Grade::Safe }, "Drop it"),
                call,
                &[value],
            );
            V2.removed(
                finding("refused")
                    .advice("Use a `set`, or check for repeats in a validator.")
                    .fix(fix.symptoms(&["unique_items"])),
            )
        }
        _ => None,
    }
}

fn anchored(fix: Fix, pattern: Node) -> Option<Fix> {
    let parts = Str::all(pattern.binding().and_then(Binding::value).unwrap_or(pattern));
    let text: Option<String> = parts.as_ref().map(|parts| parts.iter().map(|part| part.body()).collect());
    match (text, Str::cast(pattern)) {
        (Some(text), _) if text.starts_with('^') || text.starts_with("(?") || text.starts_with(".*") => None,
        (Some(text), Some(literal)) if text.contains('|') => Some(fix.wrap(literal.body_span(), "^(?:", ")")),
        (_, Some(literal)) => Some(fix.insert_before(literal.body_span(), "^")),
        (_, None) if arguments::is_inert(pattern) && !pattern.text().contains(['"', '\'']) => {
            Some(fix.wrap(pattern, "f\"^(?:{", "})\""))
        }
        _ => None,
    }
}

fn literal(call: Call, flag: Node) -> Option<Fix> {
    let fix = Fix::risky("Use `Literal`");
    if flag.is("false") {
        return Some(arguments::remove(fix, call, &[flag]));
    }
    let (field, default) = (bodies::Assignment::cast(call.node.statement()?)?, call.argument(0, "default")?);
    let fix = match call.arguments().len() {
        2 if !call.list.has_comment() => arguments::drop_import(fix.replace(call.node, default), call.callee),
        _ => arguments::remove(fix, call, &[flag]),
    };
    let annotation = code![from_typing("Literal", (3, 8)), "[", default, "]"];
    Some(match field.annotation {
        Some(old) => fix.replace(old, annotation),
        None => fix.insert_after(field.name, code![": ", annotation]),
    })
}

fn extras(call: Call, keywords: &[(Node, Node)]) -> Option<Finding> {
    let extra: Vec<_> = keywords
        .iter()
        .filter(|(name, _)| !KNOWN.contains(&name.text()) && !OLD.contains(&name.text()))
        .collect();
    let (first, _) = extra
        .first()
        .filter(|_| last_name(call.callee) == "Field" && call.keyword("json_schema_extra").is_none())?;
    let entries =
        Vec::from_iter(extra.iter().map(|(name, value)| format!("\"{}\": {}", name.text(), value.text())))
            .join(", ");
    let others = Vec::from_iter(extra[1..].iter().map(|(_, value)| *value));
    let fix = arguments::remove(Fix::safe("Use `json_schema_extra`"), call, &others)
        .replace(first.parent()?, format!("json_schema_extra={{{entries}}}"));
    V2.deprecated(Finding::new(*first, "other keywords are deprecated").fix(fix))
}
