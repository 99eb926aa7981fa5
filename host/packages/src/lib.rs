//! Reads which packages a project has, and what they offer.
//!
//! Packages are untrusted. None of their code is run, and no link or `.pth` file leads the reader out of them.

mod folder;
mod memo;
pub mod npm;
mod offer;
mod packages;
pub mod python;
mod shipped;
mod source;
mod versions;
mod walk;

pub use offer::{Lookup, Offer, OfferKind, Parameter, ParameterKind};
pub use packages::{Ecosystem, Interpreters, Packages, Side};
pub use shipped::{ShippedTable, shipped_tables};
pub use versions::Versions;
