//! What one call of a plugin may use.

use std::time::Duration;

use wasmtime::ResourceLimiter;

use crate::Fault;

pub const MEMORY_BYTES: usize = 512 << 20;
pub const TABLE_ELEMENTS: usize = 200_000;
/// For a call's result, and for the arguments of each call to the host.
pub const OUTPUT_BYTES: usize = 64 << 20;
pub const LOG_BYTES: usize = 1 << 20;
pub const FACT_BYTES: usize = 4 << 20;
pub const FINDINGS: usize = 50_000;
pub const TEXT_BYTES: usize = 8 << 10;
/// A plugin that hangs on every file would otherwise cost the time limit for each.
pub const TIMEOUTS: u32 = 3;
/// How much longer a call may take for its waits on the host. The first search of a large project reads all of it.
pub const WAITING: Duration = Duration::from_secs(120);
/// How often running calls look at the clock.
pub const TICK: Duration = Duration::from_millis(100);

/// Ten seconds, and one more for each 100 kB, since the host parses within the call.
pub fn time(text_bytes: usize) -> Duration {
    Duration::from_secs(10 + text_bytes as u64 / 100_000)
}

pub fn log_flood() -> Fault {
    Fault::Output(format!("more than {} MiB of log", LOG_BYTES >> 20))
}

/// Counts all of an instance's memories together.
#[derive(Default)]
pub struct Memory {
    bytes: usize,
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.bytes = self.bytes.saturating_add(desired - current);
        if self.bytes > MEMORY_BYTES { Err(Fault::Memory(MEMORY_BYTES >> 20).into()) } else { Ok(true) }
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        Ok(desired <= TABLE_ELEMENTS)
    }
}
