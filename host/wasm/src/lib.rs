//! What plugins and WASI test suites share: the cache of compiled code, and the clock.

mod cache;

use std::time::Duration;
use std::{io, thread};

pub use cache::{Code, compile};
use wasmtime::Engine;

/// Advances the engine's epoch on every tick, for as long as the engine lasts.
pub fn start_clock(engine: &Engine, tick: Duration) -> io::Result<()> {
    let weak = engine.weak();
    let clock = move || {
        while weak.upgrade().map(|engine| engine.increment_epoch()).is_some() {
            thread::sleep(tick);
        }
    };
    thread::Builder::new().name("wasm-clock".into()).spawn(clock).map(drop)
}
