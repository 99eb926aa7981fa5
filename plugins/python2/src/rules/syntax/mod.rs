//! Syntax that Python 3 refuses or reads another way.

mod print;
mod softspace;

use recoat_sdk::{File, Rule};

pub const RULES: &[Rule] = &[print::RULE];

pub fn facts(_file: &'static File) -> Vec<(String, String)> {
    Vec::new()
}
