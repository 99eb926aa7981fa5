//! Keeps compiled components in the user's cache folder, by the hash of their content.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;

/// A cache that is missing, damaged or read-only only costs a compilation.
pub fn compile(engine: &Engine, folder: &Path, digest: &str, bytes: &[u8]) -> wasmtime::Result<Component> {
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = folder.join(format!("{digest}-{:016x}", settings.finish()));
    if let Some(component) = load(engine, &path) {
        return Ok(component);
    }
    let component = Component::new(engine, bytes)?;
    let _ = save(folder, &path, &component.serialize()?);
    Ok(component)
}

fn load(engine: &Engine, path: &Path) -> Option<Component> {
    let stored = fs::read(path).ok()?;
    let (code, checksum) = stored.split_last_chunk::<32>()?;
    if Sha256::digest(code)[..] != checksum[..] {
        return None;
    }
    // SAFETY: this is native code, so it must be what `save` wrote. The folder is the user's own,
    // which neither plugins nor tests can write to, and the checksum rules out damage.
    unsafe { Component::deserialize(engine, code) }.ok()
}

fn save(folder: &Path, path: &Path, code: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(code)?;
    file.write_all(&Sha256::digest(code))?;
    file.persist(path)?;
    Ok(())
}
