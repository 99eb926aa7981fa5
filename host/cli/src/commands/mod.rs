//! One module for each command.

pub mod audit;
pub mod docs;
pub mod examples;
pub mod index;
pub mod migrate;
pub mod plugin;
pub mod rules;
pub mod search;
