//! What one run of a command costs, and a table's row that compares two.

use std::mem;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy)]
pub struct Cost {
    cpu: f64,
    wall: f64,
    megabytes: f64,
}

pub fn heading(title: &str) {
    println!("\n| {title} | CPU s | Other | CPU ratio | Wall s | Other | Wall ratio | Peak MB | Other |");
    println!("|---|{}", "--:|".repeat(8));
}

pub fn report(name: &str, own: Cost, other: Cost) {
    let compared = |own: f64, other: f64| format!("{own:.3} | {other:.3} | {:.2}", own / other);
    let (cpu, wall) = (compared(own.cpu, other.cpu), compared(own.wall, other.wall));
    println!("| {name} | {cpu} | {wall} | {:.0} | {:.0} |", own.megabytes, other.megabytes);
}

pub fn median(costs: &[Cost]) -> Cost {
    let of = |figure: fn(&Cost) -> f64| {
        let mut all: Vec<f64> = costs.iter().map(figure).collect();
        all.sort_by(f64::total_cmp);
        all[all.len() / 2]
    };
    Cost { cpu: of(|it| it.cpu), wall: of(|it| it.wall), megabytes: of(|it| it.megabytes) }
}

/// The CPU time leaves out what runs in a sandbox, which has a process tree of its own.
pub fn cost(command: &mut Command) -> Result<Cost> {
    let started = Instant::now();
    let id = command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .with_context(|| format!("cannot start {command:?}"))?
        .id();
    // SAFETY: rusage is plain data, and the child is ours and is waited for only here.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, mem::zeroed::<libc::rusage>());
        ensure!(
            libc::wait4(id as i32, &raw mut status, 0, &raw mut usage) > 0,
            "cannot wait for {command:?}"
        );
        (status, usage)
    };
    // Each of the tools exits with 1 when it has found something.
    ensure!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) <= 1, "{command:?} failed");
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let (cpu, megabytes) =
        (seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss as f64 * 1024.0 / 1e6);
    Ok(Cost { cpu, wall: started.elapsed().as_secs_f64(), megabytes })
}
