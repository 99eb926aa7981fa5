//! The built-in components as native code. A release carries them, so that its first run compiles nothing.

use std::env::consts::{ARCH, OS};
use std::sync::OnceLock;

use recoat_model::sha256;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::{Error, runtime, table};

const DIGEST_BYTES: usize = 64;

static CARRIED: OnceLock<&[u8]> = OnceLock::new();

/// For each component and that of tables: its digest, the length of its code, and the code.
pub fn precompile(components: &[&[u8]]) -> Result<Vec<u8>, Error> {
    let pack = || -> wasmtime::Result<Vec<u8>> {
        // Naming a target keeps out what only this machine's processor has.
        let mut config = runtime::config();
        config.target(&format!(
            "{ARCH}-{}",
            if OS == "macos" { "apple-darwin" } else { "unknown-linux-gnu" }
        ))?;
        if ARCH == "x86_64" {
            // SAFETY: wasmtime refuses the code on a processor that lacks these, and it is then compiled there.
            unsafe { config.cranelift_flag_enable("x86-64-v3") };
        }
        let (engine, mut pack) = (Engine::new(&config)?, Vec::new());
        for component in components.iter().chain([&table::ENGINE]) {
            let code = engine.precompile_component(component)?;
            pack.extend([sha256(component).as_bytes(), &(code.len() as u64).to_le_bytes(), &code].concat());
        }
        Ok(pack)
    };
    pack().map_err(|error| Error::Runtime(format!("{error:#}")))
}

/// # Safety
///
/// `pack` is run as native code, so it must be what [`precompile`] gave.
pub unsafe fn use_precompiled(pack: &'static [u8]) {
    CARRIED.get_or_init(|| pack);
}

pub(crate) fn load(engine: &Engine, digest: &str) -> Option<Component> {
    let mut rest = *CARRIED.get()?;
    loop {
        let (name, entry) = rest.split_at_checked(DIGEST_BYTES)?;
        let (length, entry) = entry.split_first_chunk()?;
        let (code, after) = entry.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        if name == digest.as_bytes() {
            // SAFETY: `use_precompiled` had its caller's word for the code.
            return unsafe { Component::deserialize(engine, code) }.ok();
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Runtime;

    #[test]
    fn a_runtime_takes_carried_code_and_compiles_nothing() {
        let cache = tempfile::tempdir().unwrap();
        // SAFETY: the pack is `precompile`'s.
        unsafe { use_precompiled(precompile(&[]).unwrap().leak()) };
        let runtime = Runtime::new(cache.path().into(), 1).unwrap();
        assert!(runtime.compile(&table::ENGINE_DIGEST, table::ENGINE).is_ok());
        assert_eq!(cache.path().read_dir().unwrap().count(), 0);
        assert!(load(&runtime.engine, &sha256(b"another")).is_none());
    }
}
