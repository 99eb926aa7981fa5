use recoat_upgrades::bodies::Assignment;
use recoat_upgrades::prelude::*;

use crate::models::{V2, add_keyword, configure, fields, generic, is_model, is_settings, word_of};

rule! {
    /// Finds models that relied on how pydantic 1 converted their input or wrote their output.
    ///
    /// | Version 1 | What keeps that |
    /// |---|---|
    /// | Made text of a number | `coerce_numbers_to_str=True` |
    /// | Cut a fraction off for an `int` | `BeforeValidator(int)` |
    /// | Took the first member of a union that fits | `union_mode="left_to_right"` |
    /// | Kept a URL as text | `AfterValidator(str)` |
    /// | Wrote all the fields of a subclass | `SerializeAsAny` |
    /// | Matched with Python's `re` | `regex_engine="python-re"` |
    /// | Ignored other variables in a `.env` file | `extra="ignore"` |
    ///
    /// ```python
    /// from pydantic import BaseModel, ConfigDict
    ///
    /// class Room(BaseModel):
    ///     label: str
    ///
    /// room = Room(label=101)
    /// ```
    ///
    /// ```python
    /// from pydantic import BaseModel, ConfigDict
    ///
    /// class Room(BaseModel):
    ///     model_config = ConfigDict(coerce_numbers_to_str=True)
    ///
    ///     label: str
    ///
    /// room = Room(label=101)
    /// ```
    ///
    /// It is reported where the file shows such input. Otherwise each is tried only where a test fails.
    id: "lost-coercion",
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &["class"],
}

fn check(class: Node) -> Vec<Finding> {
    let Some(name) = class.field("name").filter(|_| is_model(class)) else { return Vec::new() };
    let setting = |key: &str, value: &str, message: &str, symptoms: &[&str]| {
        let fix = Fix::safe(format!("Set `{key}`")).symptoms(symptoms);
        Some(Finding::new(name, message).fix(configure(fix, class, key, value)?))
    };
    let is_text = |field: &Assignment| {
        field.annotation.is_some_and(|annotation| annotation.text().to_lowercase().contains("str"))
    };
    let refusals = Vec::from_iter(fields(class).filter(is_text).map(|field| refusal(field, "valid string")));
    let refusals = Vec::from_iter(refusals.iter().map(String::as_str));
    let numbers = setting("coerce_numbers_to_str", "True", "a number is refused for text", &refusals)
        .filter(|_| !refusals.is_empty());
    let numbers = numbers
        .and_then(|finding| if is_given_number(class) { V2.changed(finding) } else { V2.guess(finding) });
    let looks_around = ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|start| class.text().contains(start))
        && class.text().contains("pattern=");
    let engine =
        setting("regex_engine", "\"python-re\"", "a pattern cannot look around", &["regex parse error"]);
    let guesses = [
        setting(
            "arbitrary_types_allowed",
            "True",
            "a field's class needs a schema",
            &["Unable to generate pydantic-core schema"],
        ),
        setting("extra", "\"ignore\"", "other variables are refused", &["Extra inputs are not permitted"])
            .filter(|_| is_settings(class)),
    ];
    let guesses = guesses
        .into_iter()
        .flatten()
        .chain(fields(class).flat_map(of_field))
        .filter_map(|finding| V2.guess(finding));
    numbers
        .into_iter()
        .chain(engine.and_then(|finding| V2.removed_if(finding, looks_around)))
        .chain(guesses)
        .collect()
}

/// The symptom of an error about one field, which goes by its alias if it has one.
fn refusal(field: Assignment, words: &str) -> String {
    let alias = crate::models::declaration(field).and_then(|call| arguments::text_of(call.keyword("alias")?));
    format!("{}\t{words}", alias.unwrap_or(field.name.text()))
}

/// Whether the file makes this model with a number for a field of text.
fn is_given_number(class: Node) -> bool {
    let uses = class.field("name").and_then(Node::binding).map_or(&[][..], |variable| &variable.uses);
    let is_text = |name: Node| {
        fields(class).any(|field| {
            field.name.text() == name.text()
                && field
                    .annotation
                    .is_some_and(|annotation| matches!(annotation.text(), "str" | "Optional[str]"))
        })
    };
    let mut given = uses.iter().filter_map(|usage| Call::of_callee(*usage)).flat_map(arguments::keywords);
    given.any(|(name, value)| matches!(Type::of(value), Some(Type::Int | Type::Float)) && is_text(name))
}

fn of_field(field: Assignment) -> Vec<Finding> {
    let Some(annotation) = field.annotation.filter(|_| !field.statement.text().contains("Validator(")) else {
        return Vec::new();
    };
    let pydantic = |name: &str| import("pydantic").name(name);
    let guess = |title: &str, symptoms: &[&str]| Fix::speculative(title).symptoms(symptoms);
    let annotate = |fix: Fix, inner: Node, more: Code| {
        fix.wrap(inner, code![crate::models::from_typing("Annotated", (3, 9)), "["], code![", ", more, "]"])
    };
    let mut fixes = Vec::new();
    let several = |members: &[Node]| members.iter().filter(|member| !member.is("none")).count() > 1;
    if generic(annotation).is_some_and(|(name, members)| name == "Union" && several(&members))
        && !field.statement.text().contains("union_mode")
    {
        fixes.push(add_keyword(
            guess("Take the first that fits", &["AssertionError"]),
            field,
            "union_mode=\"left_to_right\"",
        ));
    }
    for inner in
        annotation.subtree().filter(|inner| inner.is("identifier") && inner.field_name() != "attribute")
    {
        let inner = inner.fills("attribute", "object").unwrap_or(inner);
        if inner.is_builtin("int") {
            let fix = guess("Cut the fraction off", &[&refusal(field, "fractional part")]);
            fixes.push(annotate(fix, inner, code![pydantic("BeforeValidator"), "(int)"]));
        } else if word_of(inner).is_some_and(|word| word.ends_with("Url") || word.ends_with("Dsn")) {
            let more = code![pydantic("AfterValidator"), "(str), ", pydantic("PlainSerializer"), "(str)"];
            fixes.push(annotate(guess("Keep it as text", &["Url", "Dsn"]), inner, more));
        } else if index::class_of(inner).is_some_and(|own| !index::subclasses(own.name).is_empty())
            && !annotation.text().contains("SerializeAsAny")
        {
            fixes.push(guess("Write a subclass whole", &["AssertionError", "KeyError"]).wrap(
                inner,
                code![pydantic("SerializeAsAny"), "["],
                "]",
            ));
        }
    }
    let finding = Finding::new(field.name, format!("`{}` is converted differently", field.name.text()));
    Vec::from_iter((!fixes.is_empty()).then(|| finding.fixes(fixes)))
}
