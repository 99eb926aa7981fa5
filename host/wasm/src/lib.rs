//! What plugins and WASI test suites share: the cache of compiled code, and the clock.

mod cache;

use std::time::Duration;
use std::{io, thread};

pub use cache::{Code, compile};
use wasmtime::{Config, Engine};

/// Has a memory take only the address space that it uses. By default each reserves 4 GiB to spare its code the checks
/// of bounds, which is more than a user's `ulimit -v` may allow.
pub fn spare_address_space(config: &mut Config) -> &mut Config {
    config.memory_reservation(0).memory_reservation_for_growth(64 << 20).memory_guard_size(64 << 10)
}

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
