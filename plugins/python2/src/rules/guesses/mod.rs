//! Changes that only tests can decide.

use recoat_sdk::{File, Rule};

pub const RULES: &[Rule] = &[];

pub fn facts(_file: &'static File) -> Vec<(String, String)> {
    Vec::new()
}
