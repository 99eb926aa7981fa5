//! Loads, limits and calls plugin components.
//!
//! Nothing that a plugin returns leaves this crate before it has been checked against the text it
//! refers to and against the plugin's grants.

mod accept;
mod component;
mod error;
#[cfg(test)]
mod fuzz;
mod grants;
mod host;
mod limits;
mod manifest;
pub mod parallel;
mod patterns;
mod plugin;
mod precompiled;
mod runtime;
mod source;
mod table;
mod wasi;

pub use error::{Error, Fault, nearest};
pub use grants::Capabilities;
pub use manifest::{Manifest, PluginOption, Rule};
pub use patterns::{Metered, bundle_rules, check_bundled};
pub use plugin::{Call, Origin, Plugin, Reply};
pub use precompiled::{precompile, use_precompiled};
pub use runtime::Runtime;
pub use source::{Facts, Snapshot, Source};

mod wit {
    wasmtime::component::bindgen!({
        path: "../../wit/1.0.0",
        world: "plugin",
        imports: { default: trappable },
        with: { "recoat:plugin/host.file": crate::host::OpenFile },
    });
    pub use recoat::plugin::{host, types};
}
