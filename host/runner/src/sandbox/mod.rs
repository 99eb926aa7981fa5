//! Starts a program with as much isolation as the system offers.

mod access;
#[cfg(target_os = "linux")]
mod forward;
#[cfg(target_os = "linux")]
mod landlock;
mod limits;
#[cfg(target_os = "linux")]
mod linux;
mod modules;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(target_os = "linux")]
mod supervisor;

use std::io;

pub use self::modules::Modules;
pub use access::{Access, children};
#[cfg(target_os = "linux")]
pub use linux::{Sandbox, Tree};
#[cfg(not(target_os = "linux"))]
pub use portable::{Sandbox, Tree};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Protection {
    pub name: &'static str,
    pub in_force: bool,
}

fn protections(namespaces: bool, landlock: bool) -> Vec<Protection> {
    [
        ("scrubbed environment", true),
        ("resource limits", true),
        ("process isolation", namespaces),
        ("network isolation", namespaces),
        ("private file system", namespaces),
        ("confined reads and writes", namespaces || landlock),
        ("Landlock", landlock),
    ]
    .map(|(name, in_force)| Protection { name, in_force })
    .into()
}

/// Turns a system call's -1 into its error, without allocating.
fn check<T: PartialEq + From<i8>>(result: T) -> io::Result<T> {
    if result == T::from(-1) { Err(io::Error::last_os_error()) } else { Ok(result) }
}

#[cfg(target_os = "linux")]
fn c_path(path: &std::path::Path) -> io::Result<std::ffi::CString> {
    Ok(std::ffi::CString::new(path.as_os_str().as_encoded_bytes())?)
}
