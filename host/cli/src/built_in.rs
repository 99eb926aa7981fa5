//! The standard plugins, which the binary carries.

/// A `const` would be copied into the binary for each place that names it.
pub static PLUGINS: &[&[u8]] = &[
    include_bytes!("../../../plugins/dist/python2.wasm"),
    include_bytes!("../../../plugins/dist/python.wasm"),
    include_bytes!("../../../plugins/dist/security.wasm"),
    include_bytes!("../../../plugins/dist/moment.wasm"),
    include_bytes!("../../../plugins/dist/react-router.wasm"),
    include_bytes!("../../../plugins/dist/dependencies.wasm"),
    include_bytes!("../../../plugins/dist/django.wasm"),
    include_bytes!("../../../plugins/dist/flask.wasm"),
    include_bytes!("../../../plugins/dist/marshmallow.wasm"),
    include_bytes!("../../../plugins/dist/numpy.wasm"),
    include_bytes!("../../../plugins/dist/pandas.wasm"),
    include_bytes!("../../../plugins/dist/pydantic.wasm"),
    include_bytes!("../../../plugins/dist/scipy.wasm"),
    include_bytes!("../../../plugins/dist/sqlalchemy.wasm"),
    include_bytes!("../../../plugins/dist/yaml.wasm"),
];
