//! The rule that upgrades code to PyYAML 6.

mod missing_loader;

recoat_sdk::plugin! {
    name: "yaml",
    rules: [missing_loader],
    languages: &["python"],
    libraries: &[("PyYAML", "yaml")],
    guide: include_str!("../guide.md"),
    survey: Some(missing_loader::survey),
}
