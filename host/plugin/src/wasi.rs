//! WASI with nothing behind it, so that components from any toolchain load and stay deterministic.

use std::time::Duration;

use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{Deterministic, HostWallClock, WasiCtx};

use crate::host::State;
use crate::{Fault, limits};

/// The functions through which every use of the network begins.
const NETWORK: [(&str, &str); 3] = [
    ("sockets/tcp-create-socket", "create-tcp-socket"),
    ("sockets/udp-create-socket", "create-udp-socket"),
    ("sockets/ip-name-lookup", "resolve-addresses"),
];

/// In the version that wasmtime-wasi defines, which serves every 0.2 release.
fn interface(name: &str) -> String {
    format!("wasi:{name}@0.2.12")
}

pub fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker.allow_shadowing(true);
    for (name, function) in NETWORK {
        linker.instance(&interface(name))?.func_new(function, |_, _, _, _| {
            Err(Fault::Trespass("open a socket, and a plugin has no network".into()).into())
        })?;
    }
    // Runtimes read it as they start and as they panic, so asking does not end the call.
    linker.instance(&interface("cli/environment"))?.func_wrap("get-environment", |mut store, (): ()| {
        let state: &mut State = store.data_mut();
        state.read_environment |= state.has_begun;
        Ok((Vec::<(String, String)>::new(),))
    })?;
    // A sleep happens in the host, where the time limit could not end it.
    let mut clock = linker.instance(&interface("clocks/monotonic-clock"))?;
    clock.func_wrap("now", |_, (): ()| Ok((0_u64,)))?;
    clock.func_wrap("resolution", |_, (): ()| Ok((1_u64,)))?;
    for name in ["subscribe-instant", "subscribe-duration"] {
        clock.func_wrap(name, |_, (_,): (u64,)| -> wasmtime::Result<(Resource<DynPollable>,)> {
            Err(Fault::Trespass("sleep, and a plugin has no clock".into()).into())
        })?;
    }
    Ok(())
}

pub struct Wasi {
    pub context: WasiCtx,
    /// Standard output and standard error, which join the plugin's log.
    pub printed: MemoryOutputPipe,
}

impl Wasi {
    pub fn new() -> Self {
        let printed = MemoryOutputPipe::new(limits::LOG_BYTES);
        let noise = || Deterministic::new((0..=250).map(|n: u8| n.wrapping_mul(167)).collect());
        let mut builder = WasiCtx::builder();
        builder.stdout(printed.clone()).stderr(printed.clone()).wall_clock(Epoch);
        builder.secure_random(noise()).insecure_random(noise()).insecure_random_seed(0);
        builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        Self { context: builder.build(), printed }
    }
}

struct Epoch;

impl HostWallClock for Epoch {
    fn resolution(&self) -> Duration {
        Duration::from_secs(1)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}
