//! Rules that modernise Python 3 code and replace what newer versions removed.

mod defaults;
mod deprecated;
mod mutation;
mod percent;
mod regex;
mod rules;

recoat_sdk::plugin! {
    name: "python",
    rules: [
        rules::bare_except,
        rules::deprecated_api,
        rules::deprecated_module,
        rules::future_annotations,
        rules::missing_type_hints,
        rules::mutable_default,
        rules::nose_style,
        rules::object_base,
        rules::percent_format,
        rules::regex_errors,
        rules::regex_flags,
        rules::regex_guesses,
        rules::syntax_error,
    ],
    languages: &["python"],
    survey: Some(rules::deprecated_api::survey),
}
