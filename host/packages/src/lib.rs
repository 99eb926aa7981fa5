//! Reads which packages a project has, and what they offer.
//!
//! Packages are untrusted. None of their code is run, and no link or `.pth` file leads the reader out of them.

mod folder;
mod memo;
pub mod npm;
mod packages;
pub mod python;
mod shipped;
mod versions;

pub use packages::{Ecosystem, Interpreters, Packages, Side};
pub use shipped::{ShippedTable, shipped_tables};
pub use versions::Versions;
