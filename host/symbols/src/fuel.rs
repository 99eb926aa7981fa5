//! Limits the nodes that the description of one expression may visit, since variables may be defined by each other.

use std::cell::Cell;

#[derive(Default)]
pub(crate) struct Fuel {
    spent: Cell<u32>,
}

impl Fuel {
    pub const FULL: u32 = 100;

    pub fn refill(&self) {
        self.spent.set(0);
    }

    /// `None` once it has run out.
    pub fn spend(&self) -> Option<()> {
        (self.spent.get() < Self::FULL).then(|| self.spent.set(self.spent.get() + 1))
    }
}
