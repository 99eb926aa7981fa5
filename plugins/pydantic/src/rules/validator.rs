use recoat_upgrades::prelude::*;

use crate::models::{V2, add_keyword, as_class_method, fields, generic, word_of};

rule! {
    /// Finds `@validator`, which pydantic 2 deprecates, and refuses with a parameter `field` or `config`.
    ///
    /// ```python
    /// from pydantic import BaseModel, validator
    ///
    /// class Stay(BaseModel):
    ///     start: int
    ///     end: int
    ///
    ///     @validator("end")
    ///     def is_later(cls, end, values):
    ///         assert end > values["start"]
    ///         return end
    /// ```
    ///
    /// ```python
    /// from pydantic import BaseModel, field_validator
    ///
    /// class Stay(BaseModel):
    ///     start: int
    ///     end: int
    ///
    ///     @field_validator("end")
    ///     @classmethod
    ///     def is_later(cls, end, info):
    ///         assert end > info.data["start"]
    ///         return end
    /// ```
    ///
    /// `always` becomes the field's `validate_default`, and `each_item` a validator that goes through the items. A
    /// `TypeError` that a validator raises becomes a `ValueError`, since only that is still turned into a `ValidationError`.
    id: "validator",
    risk: "With `validate_default`, the default must also be of the field's type.",
    tags: &["deprecation"],
    kinds: &["decorator"],
    words: &["validator", "root_validator", "field_validator", "model_validator"],
}

fn check(decorator: Node) -> Vec<Finding> {
    let (Some(written), Some(function)) =
        (decorator.parts().next(), decorator.parent().and_then(|outer| outer.field("definition")))
    else {
        return Vec::new();
    };
    let call = Call::cast(written);
    let Some(word) =
        word_of(call.map_or(written, |call| call.callee)).filter(|word| word.ends_with("validator"))
    else {
        return Vec::new();
    };
    let old = call.filter(|_| word == "validator").and_then(|call| outdated(call, function));
    old.into_iter().chain(bodies::own_nodes(function).filter_map(|node| type_error(node, word))).collect()
}

fn type_error(statement: Node, decorator: &str) -> Option<Finding> {
    let raised = statement.of_kind("raise_statement")?.parts().next()?;
    let class = Some(Call::cast(raised).map_or(raised, |call| call.callee))
        .filter(|class| class.is_builtin("TypeError"))?;
    let fix = Fix::safe("Raise `ValueError`").symptoms(&["TypeError"]).replace(class, builtin("ValueError"));
    let finding = Finding::new(class, "a `TypeError` is not turned into a `ValidationError`").fix(fix);
    if matches!(decorator, "validator" | "root_validator") {
        V2.removed(finding)
    } else {
        V2.changed(finding)
    }
}

fn outdated(call: Call, function: Node) -> Option<Finding> {
    let parameters = bodies::parameters(function);
    let is_bound = parameters.first().is_some_and(|(_, name)| name.text() == "cls");
    let extra = parameters.get(1 + usize::from(is_bound)..).unwrap_or_default();
    let fix = convert(call, function, extra);
    match extra.iter().find(|(_, name)| matches!(name.text(), "field" | "config")) {
        Some((_, name)) => {
            V2.removed(Finding::new(*name, format!("a validator takes no `{}`", name.text())).fixes(fix))
        }
        None => V2.deprecated(Finding::new(call.callee, "`validator` is deprecated").fixes(fix)),
    }
}

/// `extra` holds the parameters after the value.
fn convert(call: Call, function: Node, extra: &[(Node, Node)]) -> Option<Fix> {
    let flag = |name| call.keyword(name).filter(|value| !value.is("false"));
    if call.has_splat()
        || ["pre", "always", "each_item"].iter().any(|name| flag(name).is_some_and(|value| !value.is("true")))
    {
        return None;
    }
    let mut fix =
        arguments::respell(Fix::risky("Use `field_validator`"), call.callee, "pydantic", "field_validator");
    let mut dropped: Vec<Node> = ["allow_reuse", "always", "each_item", "whole"]
        .iter()
        .filter_map(|name| call.keyword(name))
        .collect();
    match flag("pre") {
        Some(pre) => fix = arguments::rename(fix, pre, "mode").replace(pre, "\"before\""),
        None => dropped.extend(call.keyword("pre")),
    }
    fix = arguments::remove(fix, call, &dropped);
    let named = || {
        let field = |name: Node| {
            fields(function.scope()).find(|field| Some(field.name.text()) == arguments::text_of(name))
        };
        call.positional().into_iter().map(field).collect::<Option<Vec<_>>>()
    };
    if flag("always").is_some() {
        let unmarked = named()?
            .into_iter()
            .filter(|field| field.value.is_some() && !field.statement.text().contains("validate_default"));
        fix = unmarked.fold(fix, |fix, field| add_keyword(fix, field, "validate_default=True"));
        // One that has yet to be given its default comes first.
        named()?
            .iter()
            .all(|field| field.value.is_some() || !field.statement.text().contains("Optional"))
            .then_some(())?;
    }
    let (fix, takes_info) = with_info(fix, function, extra)?;
    match flag("each_item") {
        Some(_) if flag("pre").is_none() => for_each_item(fix, function, &named()?, takes_info),
        Some(_) => None,
        None => Some(as_class_method(fix, function)),
    }
}

/// Gives the parameters after the value one `info` in their place, and says whether any was used.
fn with_info(mut fix: Fix, function: Node, extra: &[(Node, Node)]) -> Option<(Fix, bool)> {
    let Some(((first, _), (last, _))) = extra.first().zip(extra.last()) else { return Some((fix, false)) };
    let (info, mut is_used) = (bodies::free_name(function.field("body")?, "info"), false);
    for (_, name) in extra {
        let variable = name.binding().filter(|variable| variable.definitions.len() == 1)?;
        for usage in &variable.uses {
            let read = usage.fills("attribute", "object");
            fix = match (name.text(), read.map(last_name)) {
                ("values", _) => fix.replace(*usage, format!("{info}.data")),
                ("field", Some("name")) => fix.replace(read?, format!("{info}.field_name")),
                ("field", Some("type_" | "outer_type_")) => {
                    fix.replace(read?, format!("cls.model_fields[{info}.field_name].annotation"))
                }
                ("field", Some("required")) => {
                    fix.replace(read?, format!("cls.model_fields[{info}.field_name].is_required()"))
                }
                ("field", _) => fix.replace(*usage, format!("cls.model_fields[{info}.field_name]")),
                ("config", Some(key)) => fix.replace(read?, format!("cls.model_config.get(\"{key}\")")),
                _ => return None,
            };
            is_used = true;
        }
    }
    let value = function
        .field("parameters")?
        .parts()
        .take_while(|part| part != first)
        .filter(|part| !part.is("keyword_separator"))
        .last()?;
    let new = match (is_used, value.field("type")) {
        (false, _) => Code::default(),
        (true, None) => code![", ", info],
        (true, Some(_)) => code![", ", info, ": ", import("pydantic").name("ValidationInfo")],
    };
    Some((fix.replace(Span::new(value.end(), last.end()), new), is_used))
}

/// The decorator goes to a new method, which calls the old one for each item.
fn for_each_item(fix: Fix, function: Node, fields: &[bodies::Assignment], takes_info: bool) -> Option<Fix> {
    let [field] = fields else { return None };
    let (mut container, members) = generic(field.annotation?)?;
    let is_optional = container == "Optional";
    let (item, nested) = if is_optional {
        generic(*members.first()?).map(|(name, inner)| (inner.last().copied(), Some(name)))?
    } else {
        (members.last().copied(), None)
    };
    container = nested.unwrap_or(container);
    let check = format!("cls.{}(item{})", name_of(function), if takes_info { ", info" } else { "" });
    let result = match container.to_lowercase().as_str() {
        _ if item.and_then(generic).is_some() => return None,
        "list" => format!("[{check} for item in items]"),
        "set" => format!("{{{check} for item in items}}"),
        "dict" => format!("{{key: {check} for key, item in items.items()}}"),
        _ => return None,
    };
    let (info, guard) = (if takes_info { ", info" } else { "" }, if is_optional { "items and " } else { "" });
    let lines = format!(
        "@classmethod\ndef {}_each(cls, items{info}):\n    return {guard}{result}\n\n@classmethod\n",
        name_of(function)
    );
    let indent = function.indent().filter(|_| classes::decorators(function).count() == 1)?;
    Some(
        fix.insert_before(
            function,
            bodies::indented(&lines, indent, function).trim_start().to_owned() + indent,
        ),
    )
}
