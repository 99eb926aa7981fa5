//! One start of a sandboxed program: its output, its result channel and its end.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::Error;
use crate::runner::Context;
use crate::sandbox::Tree;

const TAIL_BYTES: usize = 64 << 10;
/// No honest result is this long, so a longer line is dropped rather than buffered.
const LINE_BYTES: usize = 32 << 20;
const POLL_MILLISECONDS: i32 = 10;
/// Reads per call of `poll`, so that a flood cannot starve the caller's deadline.
const READS: usize = 32;

pub struct Process {
    tree: Tree,
    output: Option<PipeReader>,
    results: Option<PipeReader>,
    input: Option<PipeWriter>,
    tail: Vec<u8>,
    unfinished_line: Vec<u8>,
}

/// What joins Recoat to a program, beside its output.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    None,
    /// A descriptor for results, whose number is added as the last argument.
    Results,
    /// That, and its standard input.
    Both,
}

/// What happened since the last poll.
pub struct Progress {
    pub lines: Vec<Vec<u8>>,
    /// The exit code, with 128 plus its number for a signal. No lines follow it.
    pub exit: Option<i32>,
}

impl Process {
    pub fn start(context: &Context, argv: &[OsString], link: Link) -> Result<Process, Error> {
        context.scratch.reset().map_err(Error::io("empty the tests' temporary folder"))?;
        let program = argv.first().cloned().unwrap_or_default();
        let start = || {
            let (output, output_end) = io::pipe()?;
            let (results, results_end) = (link >= Link::Results).then(io::pipe).transpose()?.unzip();
            let kept = results_end.as_ref().map(AsRawFd::as_raw_fd);
            let mut command = Command::new(&program);
            command.args(argv.iter().skip(1)).args(kept.map(|fd| fd.to_string()));
            command.env_clear().envs(&context.environment.0);
            let (input_end, input) = (link == Link::Both).then(io::pipe).transpose()?.unzip();
            command
                .stdin(input_end.map_or(Stdio::null(), Stdio::from))
                .stdout(output_end.try_clone()?)
                .stderr(output_end);
            let tree = context.sandbox.spawn(command, kept)?;
            Ok(Process {
                tree,
                output: Some(output),
                results,
                input,
                tail: Vec::new(),
                unfinished_line: Vec::new(),
            })
        };
        start().map_err(|source| Error::Start { program: program.to_string_lossy().into_owned(), source })
    }

    /// Writes a line to its standard input, and says whether it is there to read it.
    pub fn nudge(&self) -> bool {
        self.input.as_ref().is_some_and(|mut input| input.write_all(b"\n").is_ok())
    }

    /// Waits a few milliseconds at most for something to happen.
    pub fn poll(&mut self) -> Result<Progress, Error> {
        // The exit is looked at first: whatever was written before it is then still read below.
        let status = self.tree.status().map_err(Error::io("wait for the tests"))?;
        let closed = self.output.is_none() && self.results.is_none();
        let mut wait = if status.is_some() {
            0
        } else if closed {
            1
        } else {
            POLL_MILLISECONDS
        };
        let mut lines = Vec::new();
        let mut buffer = [0; 64 << 10];
        for _ in 0..READS {
            let fds = [&self.output, &self.results].map(|pipe| pipe.as_ref().map_or(-1, AsRawFd::as_raw_fd));
            let [output, results] = readable(fds, std::mem::take(&mut wait));
            if output {
                self.tail.extend_from_slice(read(&mut self.output, &mut buffer));
                if self.tail.len() > 2 * TAIL_BYTES {
                    self.tail.drain(..self.tail.len() - TAIL_BYTES);
                }
            }
            if results {
                for piece in read(&mut self.results, &mut buffer).split_inclusive(|&byte| byte == b'\n') {
                    if self.unfinished_line.len() < LINE_BYTES {
                        self.unfinished_line.extend_from_slice(piece);
                    }
                    if piece.ends_with(b"\n") {
                        lines.push(std::mem::take(&mut self.unfinished_line));
                    }
                }
            }
            if !output && !results {
                break;
            }
        }
        let exit = status.map(|status| status.code().unwrap_or(128 + status.signal().unwrap_or(0)));
        Ok(Progress { lines, exit })
    }

    /// Kills whatever is left of the process tree, and returns the end of its output.
    pub fn finish(mut self) -> String {
        self.tree.kill();
        _ = self.poll();
        self.take_output()
    }

    pub fn take_output(&mut self) -> String {
        let tail = std::mem::take(&mut self.tail);
        String::from_utf8_lossy(&tail[tail.len().saturating_sub(TAIL_BYTES)..]).into_owned()
    }
}

pub fn describe_exit(code: i32) -> String {
    match code {
        129..=192 => format!("was killed by signal {}", code - 128),
        _ => format!("exited with code {code}"),
    }
}

/// Which of the descriptors can be read without blocking. Negative ones are ignored.
pub fn readable<const N: usize>(fds: [RawFd; N], milliseconds: i32) -> [bool; N] {
    let mut polled = fds.map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    // SAFETY: the pointer and the length describe `polled`.
    unsafe { libc::poll(polled.as_mut_ptr(), N as libc::nfds_t, milliseconds) };
    polled.map(|entry| entry.revents != 0)
}

/// Reads once, and closes the pipe at its end.
fn read<'a>(pipe: &mut Option<PipeReader>, buffer: &'a mut [u8]) -> &'a [u8] {
    match pipe.as_mut().map(|pipe| pipe.read(buffer)) {
        Some(Ok(length @ 1..)) => return &buffer[..length],
        Some(Err(error)) if error.kind() == io::ErrorKind::Interrupted => {}
        _ => *pipe = None,
    }
    &[]
}
