use recoat_upgrades::prelude::*;

use crate::models::{V2, as_class_method, word_of};

rule! {
    /// Finds `@root_validator`, which pydantic 2 deprecates, and refuses unless it is `pre` or skips failures.
    ///
    /// ```python
    /// from pydantic import BaseModel, root_validator
    ///
    /// class Range(BaseModel):
    ///     low: int
    ///     high: int
    ///
    ///     @root_validator
    ///     def is_ordered(cls, values):
    ///         assert values["low"] <= values["high"]
    ///         return values
    /// ```
    ///
    /// ```python
    /// from pydantic import BaseModel, model_validator
    ///
    /// class Range(BaseModel):
    ///     low: int
    ///     high: int
    ///
    ///     @model_validator(mode="after")
    ///     def is_ordered(self):
    ///         assert self.low <= self.high
    ///         return self
    /// ```
    ///
    /// One that does more with its dictionary than read fields gets `skip_on_failure=True`, which works on both versions.
    id: "root-validator",
    risk: "It no longer runs after a field has failed. One that runs before may be passed something other than a dictionary.",
    tags: &["deprecation"],
    kinds: &["decorator"],
    words: &["root_validator"],
}

fn check(decorator: Node) -> Option<Finding> {
    let (written, function) = (decorator.parts().next()?, decorator.parent()?.field("definition")?);
    let call = Call::cast(written);
    let name = Some(call.map_or(written, |call| call.callee))
        .filter(|name| word_of(*name) == Some("root_validator"))?;
    let is_set =
        |keyword| call.and_then(|call| call.keyword(keyword)).is_some_and(|value| !value.is("false"));
    let with_mode = |mode: &str| {
        let fix =
            arguments::respell(Fix::risky("Use `model_validator`"), name, "pydantic", "model_validator");
        fix.replace(Span::new(name.end(), written.end()), format!("(mode=\"{mode}\")"))
    };
    let deprecated =
        |fix: Option<Fix>| V2.deprecated(Finding::new(name, "`root_validator` is deprecated").fixes(fix));
    if is_set("pre") {
        return deprecated(Some(as_class_method(with_mode("before"), function)));
    }
    let on_instance = on_instance(with_mode("after"), function);
    if is_set("skip_on_failure") {
        return deprecated(on_instance);
    }
    let skip = Fix::risky("Skip failures");
    let skip = match call.map(|call| (call, call.keyword("skip_on_failure"))) {
        Some((_, Some(flag))) => skip.replace(flag, "True"),
        Some((call, None)) => arguments::append(skip, call, "skip_on_failure=True"),
        None => skip.insert_after(name, "(skip_on_failure=True)"),
    };
    V2.removed(Finding::new(name, "this `root_validator` is refused").fixes(on_instance).fix(skip))
}

/// `None` unless it only reads the model's own fields by name, and returns the dictionary.
fn on_instance(mut fix: Fix, function: Node) -> Option<Fix> {
    let [(class, class_name), (values, values_name)] = bodies::parameters(function)[..] else { return None };
    let own = index::class_of(function.scope()).filter(|_| {
        classes::decorators(function).count() == 1
            && function.field("body").is_some_and(|body| body.is_free("self"))
    })?;
    let is_field = |name: &&str| {
        std::iter::once(own.name)
            .chain(index::ancestors(own.name).iter().copied())
            .filter_map(index::class)
            .any(|class| class.defines(name))
    };
    class_name.binding().filter(|variable| variable.uses.is_empty())?;
    for usage in &values_name.binding().filter(|variable| variable.definitions.len() == 1)?.uses {
        let by_get = Method::of_receiver(*usage).filter(|method| method.name.text() == "get");
        let (whole, key) = match (by_get, usage.fills("subscript", "value")) {
            (Some(method), _) => (method.call.node, method.call.exactly().map(|[key]| key)?),
            (_, Some(item)) if !item.is_target() => (item, item.field("subscript")?),
            _ if usage.parent()?.is("return_statement") => {
                fix = fix.replace(*usage, "self");
                continue;
            }
            _ => return None,
        };
        fix = fix.replace(whole, format!("self.{}", arguments::text_of(key).filter(is_field)?));
    }
    let fix = function
        .field("return_type")
        .into_iter()
        .fold(fix, |fix, result| fix.replace(result, format!("\"{}\"", own.short_name())));
    Some(fix.replace(Span::new(class.start(), values.end()), "self"))
}
