//! The WebAssembly engine that all plugins share.

use std::path::PathBuf;

use wasmtime::component::{HasSelf, Linker};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

use crate::host::State;
use crate::{Error, Fault, limits, precompiled, wasi, wit};

pub struct Runtime {
    pub(crate) engine: Engine,
    linker: Linker<State>,
    cache: PathBuf,
}

impl Runtime {
    /// `cache` is a folder of the user's own for compiled code. At most `threads` calls run at once.
    pub fn new(cache: PathBuf, threads: usize) -> Result<Self, Error> {
        Self::build(cache, threads as u32).map_err(|error| Error::Runtime(format!("{error:#}")))
    }

    fn build(cache: PathBuf, threads: u32) -> wasmtime::Result<Self> {
        let mut config = config();
        // The pool reserves much address space, which some systems refuse.
        let pooled = Engine::new(config.clone().allocation_strategy(pool(threads)));
        let engine = pooled.or_else(|_| Engine::new(recoat_wasm::spare_address_space(&mut config)))?;

        let mut linker = Linker::new(&engine);
        wasi::link(&mut linker)?;
        wit::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;

        recoat_wasm::start_clock(&engine, limits::TICK)?;
        Ok(Self { engine, linker, cache })
    }

    pub(crate) fn compile(&self, digest: &str, bytes: &[u8]) -> Result<wit::PluginPre<State>, Fault> {
        precompiled::load(&self.engine, digest)
            .map_or_else(|| recoat_wasm::compile(&self.engine, &self.cache, digest, bytes), Ok)
            .and_then(|component| wit::PluginPre::new(self.linker.instantiate_pre(&component)?))
            .map_err(|error| Fault::Unusable(format!("{error:#}")))
    }
}

pub(crate) fn config() -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    config.wasm_backtrace_max_frames(None);
    config
}

/// Sized for components that embed an interpreter, which are made of many modules.
fn pool(threads: u32) -> PoolingAllocationConfig {
    const MEMORIES: u32 = 4;
    /// A slot keeps the memory of the plugin that used it last, and is slow to set up for another.
    const PLUGINS_IN_TURN: u32 = 8;
    const TABLES: u32 = 8;
    const INSTANCES: u32 = 128;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(threads).max_component_instance_size(16 << 20);
    pool.total_core_instances(threads * INSTANCES).max_core_instances_per_component(INSTANCES);
    pool.total_memories(threads * MEMORIES.max(PLUGINS_IN_TURN)).max_memories_per_component(MEMORIES);
    pool.total_tables(threads * TABLES).max_tables_per_component(TABLES);
    // Clearing this much by hand is cheaper than having the kernel unmap it and fault it in again.
    pool.linear_memory_keep_resident(4 << 20).table_keep_resident(64 << 10).pagemap_scan(Enabled::Auto);
    // No call is async, and the default of a thousand stacks costs as many system calls at each start.
    pool.total_stacks(0);
    pool.max_core_instance_size(4 << 20).max_tables_per_module(TABLES).table_elements(limits::TABLE_ELEMENTS);
    pool
}
