//! The names that the language, browsers or Node.js define.

const GLOBALS: &str = "AbortController AggregateError Array ArrayBuffer Atomics BigInt Blob Boolean Buffer DataView Date \
    Error EvalError Event Float32Array Float64Array FormData Function Headers Infinity Int16Array Int32Array Int8Array \
    Intl JSON Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Request Response Set \
    String Symbol SyntaxError TextDecoder TextEncoder TypeError URIError URL URLSearchParams Uint16Array Uint32Array \
    Uint8Array WeakMap WeakRef WeakSet WebSocket XMLHttpRequest __dirname __filename arguments atob btoa clearInterval \
    clearTimeout console crypto decodeURI decodeURIComponent document encodeURI encodeURIComponent escape eval exports \
    fetch global globalThis history isFinite isNaN localStorage location module navigator parseFloat parseInt \
    performance process queueMicrotask require self sessionStorage setImmediate setInterval setTimeout \
    structuredClone unescape window";

pub(super) fn is_global(name: &str) -> bool {
    GLOBALS.split(' ').any(|known| known == name)
}
