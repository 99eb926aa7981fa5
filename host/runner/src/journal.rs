//! The file in which the processes that no driver watches write down what they observe.

use std::fs;
use std::os::unix::fs::symlink;

use recoat_model::Observed;
use recoat_sandbox::Scratch;

use crate::Error;

/// It is in the tests' temporary folder, so each run starts without it.
pub const JOURNAL: &str = "recoat-observed.jsonl";

/// Lets any Python process import the probes' module, which finds the journal by way of a link beside it.
pub fn prepare(scratch: &Scratch) -> Result<(), Error> {
    fs::write(scratch.cache.join("recoat_probes.py"), include_str!("../driver/recoat_probes.py"))
        .and_then(|()| symlink(scratch.temp.join(JOURNAL), scratch.cache.join(JOURNAL)))
        .map_err(Error::io("write the test driver"))
}

pub fn read(text: &str, into: &mut Observed) {
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).for_each(|observed| into.merge(observed));
}
