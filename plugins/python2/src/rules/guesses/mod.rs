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
mod guess_byte;
mod guess_bytes;
mod guess_codec;
mod guess_dict_order;
mod guess_order;
mod guess_pattern;
mod guess_stream;
mod needs_bytes;
mod numbers;
mod strings;
mod symptoms;

use recoat_sdk::Rule;

pub const RULES: &[Rule] = &[
    binary_constant::RULE,
    binary_file::RULE,
    division::RULE,
    end_of_file::RULE,
    needs_bytes::RULE,
    guess_boundary::RULE,
    guess_byte::RULE,
    guess_bytes::RULE,
    guess_codec::RULE,
    guess_dict_order::RULE,
    guess_order::RULE,
    guess_pattern::RULE,
    guess_stream::RULE,
];

pub use expectations::facts;
