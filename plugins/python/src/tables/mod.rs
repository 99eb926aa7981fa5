//! What the standard library has deprecated or removed, and when.

pub mod apis;
pub mod methods;
pub mod modules;

use recoat_sdk::prelude::*;
use recoat_sdk::python::target;

/// The minor versions of Python 3 that deprecated something and that removed it.
#[derive(Clone, Copy)]
pub struct Life(pub u32, pub u32);

/// In place of a version: no removal is planned.
const NEVER: u32 = u32::MAX;

impl Life {
    pub fn is_deprecated(self) -> bool {
        target() >= (3, self.0)
    }

    pub fn is_removed(self) -> bool {
        target() >= (3, self.1)
    }

    /// Says how things stand on the target with `subject`, such as "`time.clock`".
    pub fn finding(self, place: Node, subject: &str) -> Finding {
        let Self(deprecated, removed) = self;
        let state = match removed {
            NEVER => format!("is deprecated since Python 3.{deprecated}"),
            0 => "was removed in Python 3".to_owned(),
            _ if self.is_removed() => format!("was removed in Python 3.{removed}"),
            _ => format!("is deprecated, and Python 3.{removed} removes it"),
        };
        let severity = if self.is_removed() { Severity::Error } else { Severity::Warning };
        Finding::new(place, format!("{subject} {state}")).severity(severity)
    }
}
