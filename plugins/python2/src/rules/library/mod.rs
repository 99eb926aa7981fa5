//! What the standard library renamed, moved or removed.

mod adapters;
mod binary_buffer;
mod buffer_kind;
mod changed_call;
mod codec;
mod dict_mixin;
mod fallbacks;
mod nested_managers;
mod removed_method;
mod removed_name;
mod renamed_module;
mod repeated_fallback;
mod stranded_import;
mod stricter_library;

pub use fallbacks::follows_dead_import;
use recoat_sdk::{File, Rule, project};

use crate::porting::porting_rules;

pub const RULES: &[Rule] = porting_rules![
    binary_buffer,
    buffer_kind,
    changed_call,
    codec,
    nested_managers,
    removed_method,
    removed_name,
    renamed_module,
    repeated_fallback,
    stranded_import,
    stricter_library,
];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let tables = [("removed-name", &removed_name::TABLE), ("renamed-module", &renamed_module::TABLE)];
    let selected = tables.into_iter().filter(|(rule, _)| project::is_selected(rule));
    recoat_table_engine::survey(&Vec::from_iter(selected.map(|(_, table)| &**table)), file)
}
