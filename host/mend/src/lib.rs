//! Mends what the upgrade of a library broke, where that library has no change table.
//!
//! | Step | Module |
//! |---|---|
//! | Read what a failure's message says | `symptom` |
//! | Find the gaps behind a failure | `failures` |
//! | Find the gaps that no failure names | `suspects` |
//! | Ask `derive` for rows, and the interpreters for what sources do not show | `attempts`, `introspection` |
//! | Make the edits that no row can say | `imports`, `overrides`, `conversions`, `dictionaries`, `setters` |
//! | Let the gate choose, and go round again | `mender` |
//! | Say what the tests confirmed | `account` |
//!
//! It knows Python, and no library. It runs code only through a [`Project`].

mod account;
mod attempts;
mod code;
mod conversions;
mod dictionaries;
mod failures;
mod imports;
mod introspection;
mod mender;
mod overrides;
mod project;
mod repair;
mod setters;
mod step;
mod suspects;
mod symptom;
mod trouble;

pub use account::Account;
pub use mender::Mender;
pub use project::{Project, Receivers};
