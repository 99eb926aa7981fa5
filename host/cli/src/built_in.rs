//! What the binary carries: the standard plugins and the example projects.

use include_dir::{Dir, include_dir};

pub const PLUGINS: &[&[u8]] = &[
    include_bytes!("../../../plugins/dist/python2.wasm"),
    include_bytes!("../../../plugins/dist/python.wasm"),
    include_bytes!("../../../plugins/dist/security.wasm"),
    include_bytes!("../../../plugins/dist/moment.wasm"),
    include_bytes!("../../../plugins/dist/react-router.wasm"),
    include_bytes!("../../../plugins/dist/dependencies.wasm"),
];

pub static EXAMPLES: [(&str, Dir); 5] = [
    ("moment-billing", include_dir!("$CARGO_MANIFEST_DIR/../../examples/moment-billing")),
    ("py2-inventory", include_dir!("$CARGO_MANIFEST_DIR/../../examples/py2-inventory")),
    ("removed-apis", include_dir!("$CARGO_MANIFEST_DIR/../../examples/removed-apis")),
    ("router-shop", include_dir!("$CARGO_MANIFEST_DIR/../../examples/router-shop")),
    ("unsafe-settings", include_dir!("$CARGO_MANIFEST_DIR/../../examples/unsafe-settings")),
];
