//! Special methods and attributes, and exceptions.

mod cmp_method;
mod comparisons;
mod encoded_str;
mod function_attributes;
mod generators;
mod hash;
mod iterators;
mod lineage;
mod members;
mod metaclass;
mod next_call;
mod next_method;
mod sort_cmp;
mod special_methods;
mod stop_iteration;
mod unicode_method;

use recoat_sdk::{File, Rule};

pub const RULES: &[Rule] = &[
    cmp_method::RULE,
    encoded_str::RULE,
    function_attributes::RULE,
    hash::RULE,
    metaclass::RULE,
    next_call::RULE,
    next_method::RULE,
    sort_cmp::RULE,
    special_methods::RULE,
    stop_iteration::RULE,
    unicode_method::RULE,
];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let mut facts = lineage::facts(file);
    facts.extend(iterators::facts(file));
    facts.extend(cmp_method::facts(file));
    facts.extend(function_attributes::facts(file));
    facts
}
