//! Keeps compiled code in the user's cache folder, by the hash of its source.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};
use wasmtime::component::Component;
use wasmtime::{Engine, Module};

/// A component or a core module.
pub trait Code: Sized {
    fn compile(engine: &Engine, bytes: &[u8]) -> wasmtime::Result<Self>;

    fn to_native(&self) -> wasmtime::Result<Vec<u8>>;

    /// # Safety
    ///
    /// `native` must come from `to_native`.
    unsafe fn from_native(engine: &Engine, native: &[u8]) -> wasmtime::Result<Self>;
}

macro_rules! code {
    ($($kind:ty),*) => {$(
        impl Code for $kind {
            fn compile(engine: &Engine, bytes: &[u8]) -> wasmtime::Result<Self> {
                Self::new(engine, bytes)
            }

            fn to_native(&self) -> wasmtime::Result<Vec<u8>> {
                self.serialize()
            }

            unsafe fn from_native(engine: &Engine, native: &[u8]) -> wasmtime::Result<Self> {
                // SAFETY: the caller's promise is the one that this asks for.
                unsafe { Self::deserialize(engine, native) }
            }
        }
    )*};
}

code!(Component, Module);

/// A cache that is missing, damaged or read-only only costs a compilation.
pub fn compile<C: Code>(engine: &Engine, folder: &Path, digest: &str, bytes: &[u8]) -> wasmtime::Result<C> {
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let path = folder.join(format!("{digest}-{:016x}", settings.finish()));
    if let Some(code) = load(engine, &path) {
        return Ok(code);
    }
    let code = C::compile(engine, bytes)?;
    let _ = save(folder, &path, &code.to_native()?);
    Ok(code)
}

fn load<C: Code>(engine: &Engine, path: &Path) -> Option<C> {
    let stored = fs::read(path).ok()?;
    let (code, checksum) = stored.split_last_chunk::<32>()?;
    if Sha256::digest(code)[..] != checksum[..] {
        return None;
    }
    // SAFETY: this is native code, so it must be what `save` wrote. The folder is the user's own,
    // which neither plugins nor tests can write to, and the checksum rules out damage.
    unsafe { C::from_native(engine, code) }.ok()
}

fn save(folder: &Path, path: &Path, code: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(code)?;
    file.write_all(&Sha256::digest(code))?;
    file.persist(path)?;
    Ok(())
}
