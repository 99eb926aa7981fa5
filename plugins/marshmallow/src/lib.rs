//! Rules that upgrade code from marshmallow 2 to 3 and 4.

mod schemas;

mod rules {
    pub mod changed_api;
    pub mod field_arguments;
    pub mod hook_signature;
    pub mod results;
    pub mod schema_options;
}

recoat_sdk::plugin! {
    name: "marshmallow",
    rules: [
        rules::changed_api,
        rules::field_arguments,
        rules::hook_signature,
        rules::results,
        rules::schema_options,
    ],
    languages: &["python"],
    libraries: &[("marshmallow", "marshmallow")],
    guide: include_str!("../guide.md"),
    survey: Some(|file| [rules::changed_api::TABLE.survey(file), rules::field_arguments::survey(file)].concat()),
}
