//! The tests' private file system: an empty root that holds only what they may reach.
//!
//! The copy is mounted at the original's path, so every way of naming the project (an editable install,
//! a script's first line, an absolute path in a config file) leads to the copy.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io, ptr};

use super::c_path;
use crate::access::Access;
use crate::system::check;

pub const DEVICES: &[&str] =
    &["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
pub const TEMPORARY: &[&str] = &["/tmp", "/var/tmp", "/dev/shm"];
const LINKS: &[(&str, &str)] = &[
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/ptmx", "pts/ptmx"),
];

enum Entry<'a> {
    ReadOnly,
    /// Read-only, and from another path.
    Shared(&'a Path),
    Writable(&'a Path),
    Layered,
    Empty,
    Hidden,
    Link(&'a Path),
    Processes,
    Terminals,
}

enum Step {
    Folder,
    File,
    Link(CString),
    Bind(CString),
    /// With the folder to show, and the options of the mount.
    Overlay(CString, CString),
    Seal,
    Memory,
    Processes,
    Terminals,
}

/// Worked out before the fork, because the child may not allocate.
pub struct Mounts {
    stage: CString,
    steps: Vec<(Step, CString)>,
}

impl Mounts {
    /// `packages` holds places in the project, each with what is to be seen there.
    pub fn plan(access: &Access, packages: &[(PathBuf, PathBuf)], stage: &Path) -> io::Result<Mounts> {
        let mut mounts = Mounts { stage: c_path(stage)?, steps: Vec::new() };
        let mut entries = entries(access);
        entries.extend(packages.iter().map(|(place, source)| (place.as_path(), Entry::Shared(source))));
        // Paths sort parents first, so this holds the mounts above the current entry.
        let mut above: Vec<(&Path, &Entry)> = Vec::new();
        for (&path, entry) in &entries {
            above.retain(|(folder, _)| path.starts_with(folder));
            let (base, parent) = above.last().copied().unwrap_or((Path::new("/"), &Entry::Empty));
            let needed = match (entry, parent) {
                (Entry::ReadOnly | Entry::Link(_), Entry::ReadOnly) => false,
                (Entry::Link(_), Entry::Writable(_)) => false,
                (Entry::Hidden, _) => matches!(parent, Entry::ReadOnly),
                (_, Entry::Writable(source)) => {
                    is_mount_point(source, path.strip_prefix(base).unwrap_or(path))
                }
                _ => true,
            };
            if needed && mounts.add(stage, base, path, entry)? {
                above.push((path, entry));
            }
        }
        Ok(mounts)
    }

    /// Adds the steps for one entry, unless it has vanished from the host.
    fn add(&mut self, stage: &Path, base: &Path, path: &Path, entry: &Entry) -> io::Result<bool> {
        let point = |source: &Path| if source.is_dir() { Step::Folder } else { Step::File };
        let staged = |path: &Path| stage.join(path.strip_prefix("/").unwrap_or(path));
        let steps = match *entry {
            Entry::ReadOnly | Entry::Hidden if !path.exists() => return Ok(false),
            Entry::Writable(source) | Entry::Shared(source) if !source.exists() => return Ok(false),
            Entry::ReadOnly => vec![point(path), Step::Bind(c_path(path)?), Step::Seal],
            Entry::Shared(source) => vec![point(source), Step::Bind(c_path(source)?), Step::Seal],
            Entry::Writable(source) => vec![point(source), Step::Bind(c_path(source)?)],
            Entry::Layered => return self.add_layered(&staged(path), path).map(|()| true),
            Entry::Hidden if !path.is_dir() => vec![Step::Bind(c"/dev/null".into())],
            Entry::Hidden | Entry::Empty => vec![Step::Folder, Step::Memory],
            Entry::Link(target) => vec![Step::Link(c_path(target)?)],
            Entry::Processes => vec![Step::Folder, Step::Processes, Step::Seal],
            Entry::Terminals => vec![Step::Folder, Step::Terminals],
        };
        let folders: Vec<_> = path.ancestors().skip(1).take_while(|folder| *folder != base).collect();
        for folder in folders.into_iter().rev() {
            self.steps.push((Step::Folder, c_path(&staged(folder))?));
        }
        let target = c_path(&staged(path))?;
        self.steps.extend(steps.into_iter().map(|step| (step, target.clone())));
        Ok(true)
    }

    /// The layer that takes the writes is in a file system that the overlay then covers.
    fn add_layered(&mut self, target: &Path, folder: &Path) -> io::Result<()> {
        let (upper, work) = (target.join("upper"), target.join("work"));
        let mut options = OsString::from("userxattr");
        for (key, path) in [(",lowerdir=", folder), (",upperdir=", &upper), (",workdir=", &work)] {
            options.extend([key.as_ref(), path.as_os_str()]);
        }
        self.steps.extend([
            (Step::Memory, c_path(target)?),
            (Step::Folder, c_path(&upper)?),
            (Step::Folder, c_path(&work)?),
            (Step::Overlay(c_path(folder)?, c_path(options.as_ref())?), c_path(target)?),
        ]);
        Ok(())
    }

    /// Builds the root and moves into it. Safe to call between fork and exec, in a new mount namespace.
    pub fn enter(&self) -> io::Result<()> {
        mount(c"none", c"/", c"", libc::MS_REC | libc::MS_PRIVATE, c"")?;
        mount(c"tmpfs", &self.stage, c"tmpfs", libc::MS_NOSUID, c"mode=755,size=16m")?;
        for (step, target) in &self.steps {
            // Mount points often exist already. One that cannot be made fails the mount that follows.
            match step {
                // SAFETY: the path is a C string.
                Step::Folder => _ = unsafe { libc::mkdir(target.as_ptr(), 0o755) },
                // SAFETY: the path is a C string.
                Step::File => _ = unsafe { libc::mknod(target.as_ptr(), libc::S_IFREG | 0o644, 0) },
                // SAFETY: both paths are C strings.
                Step::Link(to) => _ = unsafe { libc::symlink(to.as_ptr(), target.as_ptr()) },
                Step::Bind(source) => bind(source, target)?,
                // Before Linux 5.11 there are no overlays in a user's namespace.
                Step::Overlay(folder, options) => {
                    mount(c"overlay", target, c"overlay", libc::MS_NOSUID, options)
                        .or_else(|_| bind(folder, target).and_then(|()| seal(target, libc::AT_RECURSIVE)))?
                }
                Step::Seal => seal(target, libc::AT_RECURSIVE)?,
                Step::Memory => mount(c"tmpfs", target, c"tmpfs", libc::MS_NOSUID, c"mode=1777,size=1g")?,
                // Containers that mask parts of /proc forbid a fresh one.
                Step::Processes => {
                    let flags = libc::MS_NOSUID | libc::MS_NODEV | libc::MS_NOEXEC;
                    mount(c"proc", target, c"proc", flags, c"").or_else(|_| bind(c"/proc", target))?;
                }
                Step::Terminals => _ = mount(c"devpts", target, c"devpts", 0, c"newinstance,ptmxmode=0666"),
            }
        }
        // SAFETY: every path is a C string. Pivoting "." onto "." stacks the old root on top, to be detached.
        unsafe {
            check(libc::chdir(self.stage.as_ptr()))?;
            check(libc::syscall(libc::SYS_pivot_root, c".".as_ptr(), c".".as_ptr()))?;
            check(libc::umount2(c".".as_ptr(), libc::MNT_DETACH))?;
        }
        seal(c"/", 0)
    }
}

/// Where two entries claim one path, the later wins.
fn entries(access: &Access) -> BTreeMap<&Path, Entry<'_>> {
    let mut entries = BTreeMap::new();
    entries.extend(access.hidden.iter().map(|path| (path.as_path(), Entry::Hidden)));
    entries.extend(TEMPORARY.iter().map(|path| (Path::new(path), Entry::Empty)));
    entries.extend(access.links.iter().map(|(path, target)| (path.as_path(), Entry::Link(target))));
    entries.extend(access.readable.iter().map(|path| (path.as_path(), Entry::ReadOnly)));
    entries.extend(LINKS.iter().map(|(path, target)| (Path::new(path), Entry::Link(Path::new(target)))));
    let writable = DEVICES.iter().map(Path::new).chain(access.writable.iter().map(PathBuf::as_path));
    entries.extend(writable.map(|path| (path, Entry::Writable(path))));
    entries.insert(Path::new("/proc"), Entry::Processes);
    entries.insert(Path::new("/dev/pts"), Entry::Terminals);
    entries.extend(access.layered.iter().map(|path| (path.as_path(), Entry::Layered)));
    entries.insert(&access.original, Entry::Writable(&access.copy));
    entries
}

/// Whether a place in the copy can be mounted on. A link on the way, left by a test, could lead out of it.
fn is_mount_point(copy: &Path, relative: &Path) -> bool {
    let mut folders = relative.ancestors().skip(1);
    let point = copy.join(relative);
    folders.all(|folder| !copy.join(folder).is_symlink())
        && (!point.is_symlink() || fs::remove_file(point).is_ok())
}

fn bind(source: &CStr, target: &CStr) -> io::Result<()> {
    mount(source, target, c"", libc::MS_BIND | libc::MS_REC, c"")
}

fn mount(source: &CStr, target: &CStr, kind: &CStr, flags: libc::c_ulong, data: &CStr) -> io::Result<()> {
    // SAFETY: all four pointers are C strings.
    check(unsafe {
        libc::mount(source.as_ptr(), target.as_ptr(), kind.as_ptr(), flags, data.as_ptr().cast())
    })
    .map(drop)
}

/// Makes a mount read-only.
fn seal(target: &CStr, recursion: libc::c_int) -> io::Result<()> {
    // The kernel's `struct mount_attr`, with MOUNT_ATTR_RDONLY as the attribute to set.
    let attributes: [u64; 4] = [1, 0, 0, 0];
    let (path, size) = (target.as_ptr(), size_of_val(&attributes));
    // SAFETY: the path is a C string, and `size` is that of `attributes`.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path,
            recursion,
            ptr::from_ref(&attributes),
            size,
        )
    };
    if result == 0 {
        return Ok(());
    }
    // Before Linux 5.12 it takes a remount, which must repeat the flags that the namespace may not clear.
    // SAFETY: zero is a valid `statvfs`, which the call then fills.
    let flags = unsafe {
        let mut status: libc::statvfs = std::mem::zeroed();
        check(libc::statvfs(path, &mut status))?;
        status.f_flag & (libc::ST_NOSUID | libc::ST_NODEV | libc::ST_NOEXEC)
    };
    mount(c"none", target, c"", libc::MS_REMOUNT | libc::MS_BIND | libc::MS_RDONLY | flags, c"")
}
