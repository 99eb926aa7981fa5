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
        rules::asyncio_calls,
        rules::bare_except,
        rules::dataclass_default,
        rules::deprecated_api,
        rules::deprecated_module,
        rules::enum_format,
        rules::format_call,
        rules::future_annotations,
        rules::import_hook,
        rules::lru_cache,
        rules::missing_type_hints,
        rules::mutable_default,
        rules::nose_style,
        rules::nose_tools,
        rules::object_base,
        rules::percent_format,
        rules::pkg_resources,
        rules::pytest_api,
        rules::pytest_calls,
        rules::regex_errors,
        rules::regex_flags,
        rules::regex_guesses,
        rules::six,
        rules::stricter_arguments,
        rules::super_arguments,
        rules::syntax_error,
        rules::typing_syntax,
        rules::version_check,
        rules::yield_from,
    ],
    languages: &["python"],
    read: &[recoat_table_engine::PYTHON_MANIFESTS],
    edit: &[recoat_table_engine::PYTHON_MANIFESTS],
    survey: Some(rules::deprecated_api::survey),
}
