//! End-to-end tests of the real binary, linked as one program.

mod audit;
mod blame;
mod delivery;
mod examples;
mod fixtures;
mod isolation;
mod plugins;
mod porting;
mod sample;
mod scope;
mod settings;
mod stopping;
mod test_command;
