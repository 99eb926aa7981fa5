//! Landlock rules. They name mounts that exist only in the child, where nothing may be allocated,
//! so this makes the system calls itself.

use std::ffi::CString;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use super::c_path;
use super::mounts::{DEVICES, TEMPORARY};
use recoat_machine::children;

use crate::access::Access;
use crate::system::check;

/// Before this version, no file can be moved between folders, which ordinary tests do.
pub const ALLOWS_MOVES: u32 = 2;
/// Before this version, any file of the user's can be emptied.
pub const STOPS_TRUNCATION: u32 = 3;
const HAS_SCOPES: u32 = 6;

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_FOLDER: u64 = 1 << 3;
const FIRST_RIGHTS: u64 = (1 << 13) - 1;
const REFER: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
const READ: u64 = EXECUTE | READ_FILE | READ_FOLDER;
const ON_FILES: u64 = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE;
/// Abstract unix sockets and signals.
const SCOPES: u64 = 0b11;

#[repr(C, packed)]
struct PathBeneath {
    allowed: u64,
    parent: RawFd,
}

pub struct Rules {
    /// The kernel's `struct landlock_ruleset_attr`: file rights, network rights, scopes.
    handled: [u64; 3],
    paths: Vec<(CString, u64)>,
}

/// The version of Landlock's interface, if the kernel has a usable one.
pub fn version() -> Option<u32> {
    // SAFETY: with this flag the call reads no memory and returns the version.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0usize, 1u32) };
    u32::try_from(version).ok().filter(|&version| version > 0)
}

impl Rules {
    pub fn plan(version: u32, access: &Access, private_root: bool) -> io::Result<Rules> {
        let since = |first: u32, right: u64| if version >= first { right } else { 0 };
        let all = FIRST_RIGHTS | since(ALLOWS_MOVES, REFER) | since(STOPS_TRUNCATION, TRUNCATE);
        let mut writable = access.writable.clone();
        writable.extend(DEVICES.iter().chain(&["/dev/ptmx"]).map(PathBuf::from));
        let mut readable = Vec::new();
        if private_root {
            readable.push("/".into());
            writable.extend(TEMPORARY.iter().chain(&["/dev/pts"]).map(PathBuf::from));
            writable.push(access.original.clone());
        } else {
            readable.push("/proc".into());
            // The semaphores of `multiprocessing` live here.
            writable.push("/dev/shm".into());
            readable.extend(access.modules.shown().map(|(_, source)| source.clone()));
            let withheld: Vec<_> = access.hidden.iter().chain([&access.original]).collect();
            access.readable.iter().for_each(|path| carve(path, &withheld, &mut readable));
        }
        let rules = readable.iter().map(|path| (path, READ)).chain(writable.iter().map(|path| (path, all)));
        let paths = rules.map(|(path, rights)| Ok((c_path(path)?, rights))).collect::<io::Result<_>>()?;
        Ok(Rules { handled: [all, 0, since(HAS_SCOPES, SCOPES)], paths })
    }

    /// Safe to call between fork and exec, once new privileges are forbidden.
    pub fn enforce(&self) -> io::Result<()> {
        let (handled, size) = (self.handled.as_ptr(), size_of_val(&self.handled));
        // SAFETY: `size` is that of `handled`, and the call returns a new descriptor.
        let ruleset = unsafe {
            let fd = check(libc::syscall(libc::SYS_landlock_create_ruleset, handled, size, 0u32))?;
            OwnedFd::from_raw_fd(fd as RawFd)
        };
        for (path, rights) in &self.paths {
            // SAFETY: the path is a C string.
            let Ok(fd) = check(unsafe { libc::open(path.as_ptr(), libc::O_PATH | libc::O_CLOEXEC) }) else {
                continue;
            };
            // SAFETY: the descriptor is new, and nothing else owns it.
            let parent = unsafe { OwnedFd::from_raw_fd(fd) };
            let add = |allowed| {
                let rule = PathBeneath { allowed, parent: parent.as_raw_fd() };
                // SAFETY: `rule` has the layout that rule type 1 asks for.
                check(unsafe {
                    libc::syscall(
                        libc::SYS_landlock_add_rule,
                        ruleset.as_raw_fd(),
                        1,
                        ptr::from_ref(&rule),
                        0,
                    )
                })
            };
            // A file refuses the rights that only folders have.
            add(*rights).or_else(|_| add(rights & ON_FILES))?;
        }
        // SAFETY: the call takes no pointers.
        check(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) }).map(drop)
    }
}

/// Landlock cannot make exceptions, so a folder with something withheld in it is opened piece by piece.
fn carve(path: &Path, withheld: &[&PathBuf], readable: &mut Vec<PathBuf>) {
    if !withheld.iter().any(|secret| secret.starts_with(path)) {
        readable.push(path.to_owned());
    } else if !withheld.iter().any(|secret| *secret == path) {
        let pieces = children(path).into_iter().filter(|child| !child.is_symlink());
        pieces.for_each(|child| carve(&child, withheld, readable));
    }
}
