//! The parts of a `%` format: its template, its operands, and the f-string field for each pair.

pub mod field;
pub mod operands;
pub mod template;
