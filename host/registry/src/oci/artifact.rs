//! The name of something in an OCI registry, and how tags stand for versions.

use std::fmt;
use std::str::FromStr;

use semver::Version;

use crate::Error;
use crate::source::is_word;

/// Every part is safe to put in a URL as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Artifact {
    pub(super) host: String,
    pub(super) repository: String,
    pub(super) tag: Option<String>,
    pub(super) digest: Option<String>,
}

impl FromStr for Artifact {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let malformed = || {
            let form = "oci://HOST/REPOSITORY[:TAG][@sha256:DIGEST]";
            Error::Source(format!("must have the form {form}, with the repository in lower case"))
        };
        let (host, name) =
            text.strip_prefix("oci://").and_then(|rest| rest.split_once('/')).ok_or_else(malformed)?;
        if host.contains('@') {
            return Err(Error::Credentials);
        }
        let (name, digest) = name.split_once('@').map_or((name, None), |(name, it)| (name, Some(it)));
        let (repository, tag) = name.split_once(':').map_or((name, None), |(name, it)| (name, Some(it)));
        let is_part = |part: &str| is_word(part, "._-") && !part.starts_with(['.', '_']);
        let valid = is_word(host, ".-:[]")
            && repository.split('/').all(is_part)
            && !repository.contains(char::is_uppercase)
            && tag.is_none_or(is_tag)
            && digest.is_none_or(is_digest);
        let (tag, digest) = (tag.map(String::from), digest.map(String::from));
        let artifact = Self { host: host.to_ascii_lowercase(), repository: repository.into(), tag, digest };
        valid.then_some(artifact).ok_or_else(malformed)
    }
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "oci://{}/{}", self.host, self.repository)?;
        self.tag.iter().try_for_each(|tag| write!(f, ":{tag}"))?;
        self.digest.iter().try_for_each(|digest| write!(f, "@{digest}"))
    }
}

pub(super) fn is_tag(text: &str) -> bool {
    is_word(text, "._-") && !text.starts_with('.') && text.len() <= 128
}

pub(super) fn is_digest(text: &str) -> bool {
    let is_hex = |hex: &str| hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    text.strip_prefix("sha256:").is_some_and(|hex| hex.len() == 64 && is_hex(hex))
}

/// A tag cannot hold `+`, so by convention it has `_` there.
pub(super) fn tag_of(version: &str) -> String {
    version.replace('+', "_")
}

pub(super) fn version_of(tag: &str) -> Option<Version> {
    tag.strip_prefix('v').unwrap_or(tag).replace('_', "+").parse().ok()
}

/// The tag of the highest version. Any release outranks every pre-release.
pub(super) fn newest(tags: &[String]) -> Option<&String> {
    let versions = tags.iter().filter(|tag| is_tag(tag)).filter_map(|tag| Some((version_of(tag)?, tag)));
    versions.max_by_key(|(version, _)| (version.pre.is_empty(), version.clone())).map(|(_, tag)| tag)
}
