//! JavaScript and TypeScript, as ES modules or CommonJS.

mod describe;
mod modules;
mod summarize;
mod types;

pub(crate) use describe::Describer;
pub(crate) use modules::{EXTENSIONS, Modules, foreign_name, without_extension};
pub(crate) use summarize::summarize;
