//! Syntax that Python 3 refuses or reads another way.

mod backticks;
mod bodies;
mod bytes_literal;
mod comprehension_parentheses;
mod escapes;
mod except_comma;
mod exec;
mod exec_locals;
mod generator_throw;
mod implicit_relative_import;
mod integer_literal;
mod layout;
mod not_equal;
mod print;
mod raise;
mod raised;
mod raw_unicode;
mod softspace;
mod string_escape;
mod tabs;
mod tuple_parameter;

use recoat_sdk::{File, Rule};

pub const RULES: &[Rule] = &[
    backticks::RULE,
    bytes_literal::RULE,
    comprehension_parentheses::RULE,
    except_comma::RULE,
    exec::RULE,
    exec_locals::RULE,
    generator_throw::RULE,
    implicit_relative_import::RULE,
    integer_literal::RULE,
    not_equal::RULE,
    print::RULE,
    raise::RULE,
    raw_unicode::RULE,
    string_escape::RULE,
    tabs::RULE,
    tuple_parameter::RULE,
];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    layout::facts(file)
}
