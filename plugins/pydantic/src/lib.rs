//! Rules that upgrade code from pydantic 1 to 2.

mod config_keys;
mod models;

mod rules {
    pub mod changed_api;
    pub mod config;
    pub mod custom_type;
    pub mod field_arguments;
    pub mod fields;
    pub mod lost_coercion;
    pub mod root_model;
    pub mod root_validator;
    pub mod validator;
}

recoat_sdk::plugin! {
    name: "pydantic",
    rules: [
        rules::changed_api,
        rules::config,
        rules::custom_type,
        rules::field_arguments,
        rules::fields,
        rules::lost_coercion,
        rules::root_model,
        rules::root_validator,
        rules::validator,
    ],
    languages: &["python"],
    libraries: &[("pydantic", "pydantic")],
    read: &[recoat_table_engine::PYTHON_MANIFESTS],
    edit: &[recoat_table_engine::PYTHON_MANIFESTS],
    guide: include_str!("../guide.md"),
    survey: Some(|file| rules::changed_api::TABLE.survey(file)),
}
