//! The plugin's name and its rules.

mod debugger;

recoat_sdk::plugin! {
    name: "{{name}}",
    rules: [debugger],
    languages: &["python"],
}
