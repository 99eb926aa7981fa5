//! The JavaScript and TypeScript halves of the rules.

mod code;
mod commands;
mod reach;

pub use code::evaluations;
pub use commands::shells;
