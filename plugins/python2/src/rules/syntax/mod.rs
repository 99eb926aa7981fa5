//! Syntax that Python 3 refuses or reads another way.

mod backticks;
mod bodies;
mod bytes_literal;
mod class_comprehension;
mod comprehension_parentheses;
mod constant_name;
mod escapes;
mod except_comma;
mod exec;
mod exec_locals;
mod generator_throw;
mod implicit_relative_import;
mod integer_literal;
mod keyword_name;
mod keywords;
mod late_global;
mod layout;
mod leaked_variable;
mod nested_star_import;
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
    class_comprehension::RULE,
    comprehension_parentheses::RULE,
    constant_name::RULE,
    except_comma::RULE,
    exec::RULE,
    exec_locals::RULE,
    generator_throw::RULE,
    implicit_relative_import::RULE,
    integer_literal::RULE,
    keyword_name::RULE,
    late_global::RULE,
    leaked_variable::RULE,
    nested_star_import::RULE,
    not_equal::RULE,
    print::RULE,
    raise::RULE,
    raw_unicode::RULE,
    string_escape::RULE,
    tabs::RULE,
    tuple_parameter::RULE,
];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    [layout::facts(file), keywords::facts(file)].concat()
}
