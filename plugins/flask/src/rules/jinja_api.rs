use recoat_sdk::python::remove_in_place;
use recoat_table_engine::{Hooks, KINDS};
use recoat_upgrades::prelude::*;

recoat_table_engine::compiled!("jinja2", Hooks::LIBRARY);

rule! {
    /// Finds names and extensions that Jinja 3.1 removed.
    ///
    /// ```python
    /// from jinja2 import contextfilter
    ///
    /// @contextfilter
    /// def price(context, value): ...
    /// ```
    ///
    /// ```python
    /// from jinja2 import pass_context
    ///
    /// @pass_context
    /// def price(context, value): ...
    /// ```
    ///
    #[doc = docs!()]
    id: "jinja-api",
    tags: &["deprecation"],
    kinds: KINDS,
    words: WORDS,
    survey: true,
}

fn check(node: Node) -> Vec<Finding> {
    built_in_extension(node).map_or_else(|| TABLE.findings(node), |finding| vec![finding])
}

fn built_in_extension(string: Node) -> Option<Finding> {
    let name =
        arguments::text_of(string.of_kind("string")?).filter(|name| name.starts_with("jinja2.ext."))?;
    let row = TABLE.replacement(name)?;
    let fix = Fix::safe("Remove it").required_if(row.is_removed());
    let fix = match string.parent().filter(|list| list.is("list")) {
        Some(_) => remove_in_place(fix, string),
        None => recoat_sdk::python::remove_statement(
            fix,
            Call::of_argument(string)?.0.node.parent()?.of_kind("expression_statement")?,
        ),
    };
    Some(row.finding(string, &format!("`{name}`")).fix(fix))
}
