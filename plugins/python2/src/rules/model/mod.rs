//! Special methods and attributes, and exceptions.

mod classic_class;
mod cmp_method;
mod comparisons;
mod encoded_str;
mod except_name;
mod exception_base;
mod exception_value;
mod function_attributes;
mod generators;
mod guess_model;
mod hash;
mod iterators;
mod lineage;
mod members;
mod metaclass;
mod next_call;
mod next_method;
mod object_arguments;
mod slice_methods;
mod slots;
mod sort_cmp;
mod special_methods;
mod stop_iteration;
mod unicode_method;

use recoat_sdk::{File, Rule};

pub const RULES: &[Rule] = &[
    classic_class::RULE,
    cmp_method::RULE,
    encoded_str::RULE,
    except_name::RULE,
    exception_base::RULE,
    exception_value::RULE,
    function_attributes::RULE,
    guess_model::RULE,
    hash::RULE,
    metaclass::RULE,
    next_call::RULE,
    next_method::RULE,
    object_arguments::RULE,
    slice_methods::RULE,
    slots::RULE,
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
    facts.extend(exception_base::facts(file));
    facts
}
