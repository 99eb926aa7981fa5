//! One requirement, as PEP 508 spells it.

use std::ops::Range;
use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

use crate::error::Error;
use crate::range::VersionRange;

static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?sx) ^\s* (?<name>[A-Za-z0-9](?:[A-Za-z0-9._-]*[A-Za-z0-9])?) (?:\s*\[(?<extras>[A-Za-z0-9._,\s-]*)\])?
        (?: \s*@\s*(?<url>\S*[^\s;]) | \s*\(\s*(?<enclosed>[<>=!~][^;()]*?)\s*\) | \s*(?<range>[<>=!~][^;]*?) )?
        \s* (?:;\s*(?<marker>.*?))? \s*$",
    )
    .expect("the pattern is valid")
});

/// A distribution's name as installers compare it.
pub fn normalised(name: &str) -> String {
    let words: Vec<&str> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Requirement {
    /// As written.
    pub name: String,
    pub extras: Vec<String>,
    /// Such as `>=1.2,<2`, or empty.
    pub specifiers: String,
    pub url: Option<String>,
    pub marker: Option<String>,
}

impl Requirement {
    /// Also gives where the specifiers are in the text, or where they would go.
    pub(crate) fn locate(text: &str) -> Option<(Self, Range<usize>)> {
        let found = REQUIREMENT.captures(text)?;
        let part = |name: &str| found.name(name).map(|part| part.as_str());
        let name_end = found.name("extras").map_or(found.name("name")?.end(), |extras| extras.end() + 1);
        let place =
            found.name("range").or(found.name("enclosed")).map_or(name_end..name_end, |range| range.range());
        VersionRange::parse(&text[place.clone()])?;
        let extras = part("extras").unwrap_or_default().split(',').map(str::trim);
        let requirement = Self {
            name: part("name")?.into(),
            extras: extras.filter(|extra| !extra.is_empty()).map(str::to_owned).collect(),
            specifiers: text[place.clone()].split_whitespace().collect(),
            url: part("url").map(str::to_owned),
            marker: part("marker").filter(|marker| !marker.is_empty()).map(str::to_owned),
        };
        Some((requirement, place))
    }
}

impl FromStr for Requirement {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let found = Self::locate(text)
            .filter(|_| !text.contains(|letter: char| letter.is_control() || letter == '\\'));
        found.map(|(requirement, _)| requirement).ok_or_else(|| Error::Requirement(text.into()))
    }
}

impl std::fmt::Display for Requirement {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}", self.name)?;
        if !self.extras.is_empty() {
            write!(out, "[{}]", self.extras.join(","))?;
        }
        match (&self.url, &self.marker) {
            (Some(url), Some(marker)) => write!(out, " @ {url} ; {marker}"),
            (Some(url), None) => write!(out, " @ {url}"),
            (None, Some(marker)) => write!(out, "{}; {marker}", self.specifiers),
            (None, None) => write!(out, "{}", self.specifiers),
        }
    }
}
