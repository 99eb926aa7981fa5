//! Rules that upgrade code, settings and templates from Django 2.2 to 6.

mod rules {
    pub mod changed_api;
    pub mod changed_calls;
    pub mod declarations;
    pub mod modern_style;
    pub mod settings;
    pub mod template_tags;
    pub mod test_assertions;
}

use recoat_upgrades::Release;

recoat_sdk::plugin! {
    name: "django",
    rules: [
        rules::changed_api,
        rules::changed_calls,
        rules::declarations,
        rules::modern_style,
        rules::settings,
        rules::template_tags,
        rules::test_assertions,
    ],
    languages: &["python", "text"],
    libraries: &[("Django", "django")],
    read: &[recoat_table_engine::PYTHON_MANIFESTS],
    edit: &[recoat_table_engine::PYTHON_MANIFESTS],
    guide: include_str!("../guide.md"),
    survey: Some(|file| rules::changed_api::TABLE.survey(file)),
}

fn since(version: &'static str) -> Release {
    Release::of("Django", version)
}
