//! Compares the versions in a row with those of a package.

/// The numbers of a release, without trailing zeros. A prerelease counts as its release, since it
/// already lacks what that removes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(Vec<u64>);

impl Version {
    /// Reads the numbers at the start of a version such as `2.0`, `v5.0.0-rc.1` or `1.26.0b1`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim_start_matches('v');
        let end = text.find(|letter: char| !letter.is_ascii_digit() && letter != '.').unwrap_or(text.len());
        let parts = text[..end].trim_end_matches('.').split('.');
        let mut numbers: Vec<u64> = parts.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        while numbers.pop_if(|last| *last == 0).is_some() {}
        Some(Self(numbers))
    }
}
