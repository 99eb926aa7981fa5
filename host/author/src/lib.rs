//! Starts and builds plugins.
