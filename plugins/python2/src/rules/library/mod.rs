//! What the standard library renamed, moved or removed.

use recoat_sdk::{File, Rule};

pub const RULES: &[Rule] = &[];

pub fn facts(_file: &'static File) -> Vec<(String, String)> {
    Vec::new()
}
