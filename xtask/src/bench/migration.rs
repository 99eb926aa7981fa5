//! A migration of a real project, against one plain run of its suite.

use anyhow::Result;

use super::Bench;
use super::cost::heading;
use crate::workspace::run;

pub fn markdown(bench: &Bench) -> Result<()> {
    run(&mut bench.command((
        "",
        "pip download --quiet --disable-pip-version-check --no-deps --no-binary=Markdown Markdown==3.7",
    )))?;
    run(&mut bench.command(("", "tar -xzf markdown-3.7.tar.gz")))?;
    let migrate = format!("recoat migrate --select=python --python={}", bench.python.display());
    // A migration's copy starts without bytecode too.
    let plain = "python -B -m pytest -q -p no:cacheprovider --continue-on-collection-errors";
    heading("Migration");
    bench.compare(
        "Markdown 3.7, to one run of its suite",
        5,
        ("markdown-3.7", &migrate),
        ("markdown-3.7", plain),
    )
}
