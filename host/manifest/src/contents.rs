//! What a format's reader finds, with the places that an edit needs.

use std::ops::Range;

use crate::declared::{Declared, Group, Manifest};
use crate::error::Error;
use crate::list::{Layout, List};
use crate::range::VersionRange;
use crate::requirement::{Requirement, normalised};
use crate::source::Source;

#[derive(Default)]
pub struct Contents {
    pub entries: Vec<Entry>,
    /// All but its declarations, which are in `entries`.
    pub manifest: Manifest,
    /// Where a new run-time dependency goes.
    pub runtime: Option<Place>,
    /// Where a list of them could be begun, if there is none.
    pub opening: Option<Place>,
    /// The ranges of Python versions that it requires.
    pub pythons: Vec<Range<usize>>,
    pub classifiers: Vec<List>,
    pub support: Support,
    /// What could not be read.
    pub faults: Vec<Error>,
}

impl Contents {
    pub fn push(&mut self, entry: Result<Entry, Error>) {
        match entry {
            Ok(entry) => self.entries.push(entry),
            Err(error) => self.faults.push(error),
        }
    }
}

/// What a file says of Python's versions, even where that cannot be edited.
#[derive(Default)]
pub struct Support {
    /// A range of versions, such as `>=3.8`.
    pub requirement: String,
    /// Text that holds its classifiers.
    pub classifiers: String,
    /// tox's list of environments, such as `py27, py{35,36}`.
    pub environments: String,
}

pub struct Entry {
    pub declared: Declared,
    /// Where its range of versions is, or would go. It is `None` if the text spells it in a roundabout way.
    pub range: Option<Range<usize>>,
    /// The whole declaration, if a second one could stand beside it.
    pub item: Option<Item>,
    pub is_hashed: bool,
}

pub enum Item {
    Listed(Layout, Range<usize>),
    /// A string or an inline table of Poetry's, and the place of the table's range of Pythons.
    Poetry {
        value: Range<usize>,
        python: Option<Range<usize>>,
        is_in_list: bool,
    },
}

pub enum Place {
    List(List),
    /// After the last line of a requirements file.
    End,
    /// A new key after this offset's line, in a table of Poetry's.
    Poetry(usize),
    Pipfile(usize),
    /// The first item of a new list, at this offset and between these texts.
    Between {
        at: usize,
        before: String,
        after: String,
    },
    /// A new `install_requires` after this argument of `setup`.
    Keyword(Range<usize>),
}

/// A piece of text as a reader understands it, and where it begins.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub value: &'a str,
    pub start: usize,
}

impl<'a> Text<'a> {
    pub fn of(source: &Source, slice: &'a str) -> Self {
        Self { value: slice, start: source.span_of(slice).start }
    }

    /// Where a part of the value is in the source, unless an escape comes before the part's end.
    pub fn place(self, source: &Source, part: Range<usize>) -> Option<Range<usize>> {
        let written = source.text.as_bytes().get(self.start..self.start + part.end)?;
        // Spaces stand for the backslash and the line break that continue a line.
        let is_same =
            |(written, read): (&u8, u8)| *written == read || (read == b' ' && b"\\\n".contains(written));
        written
            .iter()
            .zip(self.value.bytes())
            .all(is_same)
            .then(|| self.start + part.start..self.start + part.end)
    }
}

impl Entry {
    pub fn new(requirement: &Requirement, group: &Group, line: u32, range: Option<Range<usize>>) -> Self {
        let versions = VersionRange::parse(&requirement.specifiers).map(|range| range.versions());
        let declared = Declared {
            name: normalised(&requirement.name),
            requirement: requirement.to_string(),
            group: group.clone(),
            line,
            versions: versions.unwrap_or_else(version_ranges::Ranges::full),
            marker: requirement.marker.clone(),
            is_from_index: requirement.url.is_none(),
            is_conditional: false,
        };
        Self { declared, range, item: None, is_hashed: false }
    }

    pub fn listed(self, layout: Layout, item: Range<usize>) -> Self {
        Self { item: Some(Item::Listed(layout, item)), ..self }
    }

    /// `condition` is a marker that the place of the text adds to its own.
    pub fn read(source: &Source, text: Text, group: &Group, condition: Option<&str>) -> Result<Self, Error> {
        let line = source.line(text.start);
        let invalid =
            || Error::Declaration { path: source.path.into(), line, text: text.value.trim().into() };
        let (mut requirement, range) = Requirement::locate(text.value).ok_or_else(invalid)?;
        requirement.marker =
            all_of(requirement.marker.into_iter().chain(condition.map(str::to_owned)).collect());
        Ok(Self::new(&requirement, group, line, text.place(source, range)))
    }
}

/// The marker that holds where all of these do.
pub fn all_of(markers: Vec<String>) -> Option<String> {
    let needs_brackets = |marker: &str| markers.len() > 1 && marker.contains(" or ");
    let terms = markers
        .iter()
        .map(|marker| if needs_brackets(marker) { format!("({marker})") } else { marker.clone() });
    (!markers.is_empty()).then(|| Vec::from_iter(terms).join(" and "))
}

/// The group and the marker that a key of setuptools' `extras_require` names, as in `tls:python_version<"3"`.
pub fn of_extra(key: &str) -> (Group, Option<&str>) {
    let (name, marker) =
        key.split_once(':').map_or((key, None), |(name, marker)| (name, Some(marker.trim())));
    (if name.is_empty() { Group::Runtime } else { Group::Extra(name.into()) }, marker)
}
