//! One module for each command.

pub mod agent;
pub mod ask;
pub mod audit;
pub mod docs;
pub mod eval;
pub mod examples;
pub mod index;
pub mod migrate;
pub mod organize;
pub mod plugin;
pub mod report;
pub mod review;
pub mod rules;
pub mod runs;
pub mod search;
pub mod serve;
pub mod upgrade;
