//! Rules that follow what SciPy has removed and changed.

mod rules {
    pub mod changed_api;
    pub mod changed_calls;
}

recoat_sdk::plugin! {
    name: "scipy",
    rules: [rules::changed_api, rules::changed_calls],
    languages: &["python"],
    libraries: &[("scipy", "scipy")],
    guide: include_str!("../guide.md"),
    survey: Some(|file| rules::changed_api::TABLE.survey(file)),
}
