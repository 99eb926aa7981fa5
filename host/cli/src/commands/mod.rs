//! One module for each command.

pub mod audit;
pub mod examples;
pub mod migrate;
pub mod plugin;
pub mod rules;
