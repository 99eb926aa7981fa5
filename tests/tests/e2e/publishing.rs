//! Signing, publishing and fetching.
