//! Finds dependencies that are deprecated.
