//! Fetches, signs and publishes plugins.
