//! HTTP with retries, proxies and the system's certificates.
