//! The JavaScript SDK.
