//! Python 2 and 3.

mod annotations;
mod describe;
mod modules;
mod summarize;

pub(crate) use describe::Describer;
pub(crate) use modules::{Candidate, Modules};
pub(crate) use summarize::summarize;
