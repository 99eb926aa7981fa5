use recoat_upgrades::prelude::*;

use crate::schemas::{kind_of, since};

rule! {
    /// Finds methods that marshmallow calls with more keywords than they take.
    ///
    /// Version 3 passes `many` and `partial` to hooks and fields. Version 4 passes `unknown` too, and `data_key` to
    /// `validates`. A hook must also return its data since version 3.
    ///
    /// ```python
    /// from marshmallow import Schema, post_load
    ///
    /// class UserSchema(Schema):
    ///     @post_load
    ///     def make(self, data):
    ///         return User(**data)
    /// ```
    ///
    /// ```python
    /// from marshmallow import Schema, post_load
    ///
    /// class UserSchema(Schema):
    ///     @post_load
    ///     def make(self, data, **kwargs):
    ///         return User(**data)
    /// ```
    id: "hook-signature",
    tags: &["deprecation"],
    kinds: &["function_definition"],
    words: &[
        "pre_load", "post_load", "pre_dump", "post_dump", "validates", "validates_schema", "_deserialize",
        "handle_error",
    ],
}

fn check(function: Node) -> Vec<Finding> {
    let decorator = classes::decorators(function)
        .find_map(|name| index::origin(name)?.strip_prefix("marshmallow.")?.rsplit('.').next());
    let owner = || function.scope().of_kind("class_definition").and_then(kind_of);
    let passed: &[(&'static str, &str)] = match decorator.unwrap_or(name_of(function)) {
        "pre_load" | "post_load" | "validates_schema" if decorator.is_some() => {
            &[("3", "many"), ("3", "partial"), ("4", "unknown")]
        }
        "pre_dump" | "post_dump" if decorator.is_some() => &[("3", "many")],
        "validates" if decorator.is_some() => &[("4", "data_key")],
        "_deserialize" if owner() == Some("Field") => &[("3", "partial")],
        "handle_error" if owner() == Some("Schema") => &[("3", "many"), ("3", "partial")],
        _ => return Vec::new(),
    };
    let returns_data = decorator.is_some_and(|word| word.starts_with("pre_") || word.starts_with("post_"));
    [takes_more(function, passed), returns_data.then(|| returns_nothing(function)).flatten()]
        .into_iter()
        .flatten()
        .collect()
}

fn takes_more(function: Node, passed: &[(&'static str, &str)]) -> Option<Finding> {
    let parameters = bodies::parameters(function);
    let (last, _) = *parameters.last().filter(|(last, _)| !last.text().starts_with("**"))?;
    let is_refused = |keyword: &str| parameters.iter().all(|(_, name)| name.text() != keyword);
    let (version, keyword) =
        passed.iter().find(|(version, keyword)| is_refused(keyword) && since(version).is_reached())?;
    let name = bodies::free_name(function.field("body")?, "kwargs");
    let fix = Fix::safe("Accept other keywords").insert_after(last, format!(", **{name}"));
    since(version)
        .removed(Finding::new(function.field("name")?, format!("this is also passed `{keyword}`")).fix(fix))
}

fn returns_nothing(function: Node) -> Option<Finding> {
    let last = bodies::statements(function).last().filter(|last| !last.is("raise_statement"))?;
    let (_, data) = *bodies::parameters(function)
        .get(1)
        .filter(|_| !bodies::own_nodes(function).any(|node| node.is("return_statement")))?;
    let fix = Fix::safe("Return the data")
        .insert_after(bodies::line_end(last), code!["\n", bodies::indent_of(function)?, "return ", data]);
    since("3")
        .changed(Finding::new(function.field("name")?, "a hook that returns nothing loses the data").fix(fix))
}
