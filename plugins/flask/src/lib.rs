//! Rules that upgrade code to the current Flask, Werkzeug, Jinja, MarkupSafe and ItsDangerous.

mod rules {
    pub mod changed_behaviour;
    pub mod context_stack;
    pub mod flask_api;
    pub mod itsdangerous_api;
    pub mod jinja_api;
    pub mod markupsafe_api;
    pub mod werkzeug_api;
}

use recoat_sdk::prelude::*;

recoat_sdk::plugin! {
    name: "flask",
    rules: [
        rules::changed_behaviour,
        rules::context_stack,
        rules::flask_api,
        rules::itsdangerous_api,
        rules::jinja_api,
        rules::markupsafe_api,
        rules::werkzeug_api,
    ],
    languages: &["python"],
    libraries: &[
        ("Flask", "flask"),
        ("Werkzeug", "werkzeug"),
        ("Jinja2", "jinja2"),
        ("MarkupSafe", "markupsafe"),
        ("itsdangerous", "itsdangerous"),
    ],
    read: &[recoat_table_engine::PYTHON_MANIFESTS],
    edit: &[recoat_table_engine::PYTHON_MANIFESTS],
    guide: include_str!("../guide.md"),
    survey: Some(survey),
}

fn survey(file: &'static File) -> Vec<(String, String)> {
    let tables = [
        &*rules::flask_api::TABLE,
        &*rules::itsdangerous_api::TABLE,
        &*rules::jinja_api::TABLE,
        &*rules::markupsafe_api::TABLE,
        &*rules::werkzeug_api::TABLE,
    ];
    recoat_table_engine::survey(&tables, file)
}
