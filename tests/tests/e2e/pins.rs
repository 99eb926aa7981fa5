//! Pinned plugins and the lockfile.
