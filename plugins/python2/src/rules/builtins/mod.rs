//! Builtins that are gone or have become lazy.

mod apply;
mod buffer;
mod bytes_alias;
mod cmp;
mod coerce;
mod dict_iter;
mod dict_successor;
mod dict_view;
mod eager;
mod execfile;
mod file;
mod filter;
mod getattr_error;
mod hasattr;
mod hex_oct;
mod import_level;
mod input;
mod lazy;
mod long;
mod map;
mod moved;
mod mutation;
mod range;
mod raw_input;
mod round;
mod standard_error;
mod unbuffered_text;
mod unicode;
mod xrange;
mod zip;

use recoat_sdk::Rule;

pub const RULES: &[Rule] = &[
    apply::RULE,
    buffer::RULE,
    bytes_alias::RULE,
    cmp::RULE,
    coerce::RULE,
    dict_iter::RULE,
    dict_successor::RULE,
    dict_view::RULE,
    eager::RULE,
    execfile::RULE,
    file::RULE,
    filter::RULE,
    getattr_error::RULE,
    hasattr::RULE,
    hex_oct::RULE,
    import_level::RULE,
    input::RULE,
    long::RULE,
    map::RULE,
    moved::RULE,
    range::RULE,
    raw_input::RULE,
    round::RULE,
    standard_error::RULE,
    unbuffered_text::RULE,
    unicode::RULE,
    xrange::RULE,
    zip::RULE,
];
