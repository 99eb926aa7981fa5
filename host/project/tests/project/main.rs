//! The crate through its public interface, on real files.

mod access;
mod apply;
mod patch;
mod scratch;
mod tree;
mod walk;
