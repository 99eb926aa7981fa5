//! One module per rule.

pub mod bare_except;
pub mod deprecated_api;
pub mod deprecated_module;
pub mod future_annotations;
pub mod missing_type_hints;
pub mod mutable_default;
pub mod nose_style;
pub mod object_base;
pub mod percent_format;
pub mod regex_errors;
pub mod regex_flags;
pub mod regex_guesses;
pub mod syntax_error;
