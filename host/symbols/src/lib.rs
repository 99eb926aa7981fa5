//! The project index: modules, re-exports, classes and types, across files.
//!
//! Each file is reduced to a [`Summary`], which depends on that file alone. An [`Index`] answers a [`Question`] by
//! following [`Expr`]essions from one summary to the next, and asks its [`Sources`] only for those on its way. To
//! learn which files could inherit from a class, define a member or import a module, it consults their [`Hints`],
//! which cost no parse. The crate does no I/O.

mod classes;
mod evaluate;
mod fuel;
mod hints;
mod index;
mod javascript;
mod paths;
mod python;
mod question;
mod reading;
mod summary;

pub use hints::Hints;
pub use index::{Family, Index, Installed, Sources};
pub use question::{Answer, Question};
pub use summary::{Base, Class, Expr, Function, Parameter, ParameterKind, Patch, Summary};
