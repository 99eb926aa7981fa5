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

use recoat_sdk::{File, Rule, project};

pub const RULES: &[Rule] = &[
    binary_buffer::RULE,
    buffer_kind::RULE,
    changed_call::RULE,
    codec::RULE,
    removed_method::RULE,
    removed_name::RULE,
    renamed_module::RULE,
    repeated_fallback::RULE,
    stricter_library::RULE,
];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let mut facts = removed_method::facts(file);
    if ["binary-buffer", "removed-name", "renamed-module"].into_iter().any(project::is_selected) {
        facts.extend(layout::facts(file));
    }
    facts
}
