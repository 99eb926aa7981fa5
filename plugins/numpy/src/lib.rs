//! Rules that upgrade code from NumPy 1 to 2.

mod arrays;

mod rules {
    pub mod changed_api;
    pub mod promotion;
    pub mod stricter_calls;
}

recoat_sdk::plugin! {
    name: "numpy",
    rules: [rules::changed_api, rules::promotion, rules::stricter_calls],
    languages: &["python"],
    libraries: &[("numpy", "numpy")],
    guide: include_str!("../guide.md"),
    survey: Some(|file| rules::changed_api::TABLE.survey(file)),
}
