//! Rules that upgrade code to pandas 1, 2 and 3.

mod frames;

mod rules {
    pub mod append;
    pub mod changed_api;
    pub mod changed_defaults;
    pub mod frequency;
    pub mod indexing;
    pub mod removed_keywords;
}

recoat_sdk::plugin! {
    name: "pandas",
    rules: [
        rules::append,
        rules::changed_api,
        rules::changed_defaults,
        rules::frequency,
        rules::indexing,
        rules::removed_keywords,
    ],
    languages: &["python"],
    libraries: &[("pandas", "pandas")],
    guide: include_str!("../guide.md"),
    survey: Some(|file| rules::changed_api::TABLE.survey(file)),
}
