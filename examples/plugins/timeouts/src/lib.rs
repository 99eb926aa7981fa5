//! An example plugin: one rule, with an option and a fix.

mod requests;

recoat_sdk::plugin! {
    name: "timeouts",
    rules: [requests],
    languages: &["python"],
    options: &[recoat_sdk::PluginOption { name: "seconds", description: "The timeout to add.", default: "30" }],
}
