//! Special methods and attributes, and exceptions.

mod bound_outside;
mod classic_class;
mod cmp_method;
mod comparisons;
mod encoded_str;
mod except_name;
mod exception_base;
mod exception_value;
mod function_attributes;
mod generators;
mod guess_member;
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
mod unbound_method;
mod unicode_method;

use recoat_sdk::{File, Rule};

use crate::porting::porting_rules;

pub const RULES: &[Rule] = porting_rules![
    bound_outside,
    classic_class,
    cmp_method,
    encoded_str,
    except_name,
    exception_base,
    exception_value,
    function_attributes,
    guess_member,
    guess_model,
    hash,
    metaclass,
    next_call,
    next_method,
    object_arguments,
    slice_methods,
    slots,
    sort_cmp,
    special_methods,
    stop_iteration,
    unbound_method,
    unicode_method,
];

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let mut facts = iterators::facts(file);
    facts.extend(cmp_method::facts(file));
    facts
}
