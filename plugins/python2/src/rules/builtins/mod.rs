//! Builtins that are gone or have become lazy.

mod dict_iter;
mod unicode;
mod xrange;

use recoat_sdk::{File, Rule};

pub const RULES: &[Rule] = &[dict_iter::RULE, unicode::RULE, xrange::RULE];

pub fn facts(_file: &'static File) -> Vec<(String, String)> {
    Vec::new()
}
