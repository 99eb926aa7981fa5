//! End-to-end tests of the real binary, linked as one program.

mod audit;
mod authoring;
mod blame;
mod containment;
mod delivery;
mod examples;
mod fixtures;
mod isolation;
mod patterns;
mod pins;
mod plugins;
mod policy;
mod porting;
mod publishing;
mod sample;
mod scope;
mod sdk_js;
mod sdk_probe;
mod sdk_python;
mod settings;
mod stopping;
mod test_command;
mod tutorial;
mod wasi;
