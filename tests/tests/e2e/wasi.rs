//! Tests inside wasmtime.
