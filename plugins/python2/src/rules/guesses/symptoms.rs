//! How Python 3.6 to 3.13 word the failures that come of mixing text and bytes.

/// Text went where only bytes will do.
pub const WANTS_BYTES: &[&str] = &[
    "bytes-like object is required",
    "expected bytes",
    "expected a bytes",
    "must be a bytes",
    "must be bytes",
    "must be encoded before hashing",
    "buffer protocol",
    "buffer API",
    "cannot use a str to initialize",
    "string argument without an encoding",
    "bytes pattern on a string",
    "return a bytes",
    "return bytes",
];

/// Bytes went where only text will do.
pub const WANTS_TEXT: &[&str] = &[
    "not bytes",
    "not 'bytes'",
    "got 'bytes'",
    "got bytes",
    "bytes found",
    "type bytes",
    "'bytes' object",
    "string pattern on a bytes",
];

/// The two met, and either may be the wrong one.
pub const MIXED: &[&str] = &[
    "can't concat",
    "(not \"bytes\")",
    "must be str, not bytes",
    "bytes found",
    "str found",
    "bytes-like object is required, not 'str'",
    "first arg must be",
    "pattern on a",
    "requires string as left operand",
    "'bytes' and 'str'",
    "'str' and 'bytes'",
    "mix str",
];

/// An item of bytes is an integer.
pub const ITEM: &[&str] = &[
    "but int found",
    ", int found",
    "(not \"int\") to str",
    "must be str, not int",
    "can't concat int",
    "required, not 'int'",
    "left operand, not int",
];

/// The `repr` of bytes shows in a message.
pub const SHOWN: &[&str] = &[" b'", " b\"", "(b'", "[b'", "\"b'", "'b\\'", ">b'"];

/// A wrong value, which says nothing of its cause.
pub const SILENT: &[&str] = &["AssertionError"];

pub const NO_DECODE: &[&str] = &["'str' object has no attribute 'decode'", "decoding str is not supported"];

/// Bytes or text arrived in a place that was not prepared for them.
pub fn stray_bytes() -> Vec<&'static str> {
    [WANTS_TEXT, MIXED, ITEM, SHOWN].concat()
}
