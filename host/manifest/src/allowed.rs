//! The versions that one lockfile or manifest allows.

use std::collections::BTreeMap;

use pep440_rs::Version;
use recoat_parse::{Language, decode};
use version_ranges::Ranges;

use crate::formats::{self, Format, file_name, is_manifest, locks};
use crate::requirement::normalised;
use crate::source::Source;

/// By each package's normalised name.
#[derive(Default)]
pub struct Allowed(pub BTreeMap<String, Ranges<Version>>);

impl Allowed {
    /// What cannot be read is left out, and a file of any other kind allows nothing.
    pub fn read(path: &str, bytes: Option<&[u8]>) -> Self {
        let text = || Some(decode(bytes?, Language::of(path)).ok()?.0);
        let mut allowed = Self::default();
        if let Some(read) = locks::reader(file_name(path)) {
            for (name, version) in text().and_then(|text| read(&text)).unwrap_or_default() {
                allowed.add(&name, &version.parse::<Version>().map_or(Ranges::empty(), Ranges::singleton));
            }
        } else if is_manifest(path) || Format::of(path) == Format::Tox {
            let contents = text().and_then(|text| formats::readable(&Source::new(path, &text)).ok());
            for entry in contents.unwrap_or_default().entries {
                allowed.add(&entry.declared.name, &entry.declared.versions);
            }
        }
        allowed
    }

    /// A package that is listed twice, as under two markers, may have the versions of either.
    fn add(&mut self, name: &str, more: &Ranges<Version>) {
        let versions = self.0.entry(normalised(name)).or_insert_with(Ranges::empty);
        *versions = versions.union(more);
    }
}
