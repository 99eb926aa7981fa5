//! What the standard library renamed, moved or removed.

mod adapters;
mod binary_buffer;
mod buffer_kind;
mod changed_call;
mod codec;
mod dict_mixin;
mod fallbacks;
mod from_imports;
mod layout;
mod modules;
mod names;
mod plain_imports;
mod removed_method;
mod removed_name;
mod renamed_module;
mod repeated_fallback;
mod stricter_library;
mod template;
mod uses;

pub use fallbacks::follows_dead_import;
use recoat_sdk::{File, Rule, project};

use crate::porting::porting_rules;

pub const RULES: &[Rule] = porting_rules![
    binary_buffer,
    buffer_kind,
    changed_call,
    codec,
    removed_method,
    removed_name,
    renamed_module,
    repeated_fallback,
    stricter_library,
];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let is_needed = ["binary-buffer", "removed-name", "renamed-module"].into_iter().any(project::is_selected);
    if is_needed { layout::facts(file) } else { Vec::new() }
}
