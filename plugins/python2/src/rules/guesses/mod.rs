//! Changes that only tests can decide, and the places where the code itself decides them.

mod binary_constant;
mod binary_file;
mod boundaries;
mod division;
mod end_of_file;
mod expectations;
mod files;
mod flow;
mod guess_boundary;
mod guess_branch;
mod guess_byte;
mod guess_bytes;
mod guess_codec;
mod guess_dict_order;
mod guess_generated;
mod guess_guarded;
mod guess_operand;
mod guess_order;
mod guess_pattern;
mod guess_stream;
mod guess_unpacked;
mod needs_bytes;
mod none_order;
mod numbers;
mod strings;
mod symptoms;

use recoat_sdk::Rule;

use crate::porting::porting_rules;

pub const RULES: &[Rule] = porting_rules![
    binary_constant,
    binary_file,
    division,
    end_of_file,
    needs_bytes,
    none_order,
    guess_boundary,
    guess_branch,
    guess_byte,
    guess_bytes,
    guess_codec,
    guess_dict_order,
    guess_generated,
    guess_guarded,
    guess_operand,
    guess_order,
    guess_pattern,
    guess_stream,
    guess_unpacked,
];

pub use expectations::facts;
