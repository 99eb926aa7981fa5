//! Wraps expressions so that a run of the tests shows what became of them. It does no I/O.
//!
//! A probe is a call around one expression, such as `__recoat__(7,(a / b))`. The runner's driver supplies the
//! function, which notes the class of the value and returns the value. Every line keeps its number.

mod javascript;
mod python;
mod questions;
mod wrap;

pub use questions::TypeQuestions;
pub use wrap::{Probe, can_tell_type, expression_around, wrap};
