//! Where a plugin or a policy comes from, as it is written in settings.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use crate::{Artifact, Error, Repository, web};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// Relative to the `base` given to `fetch`.
    Path(PathBuf),
    Url(String),
    Git(Repository),
    Oci(Artifact),
}

impl FromStr for Source {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.is_empty() || text.contains(char::is_control) {
            return Err(Error::Source("is empty or holds a control character".into()));
        }
        let unknown = || {
            Error::Source("must be a path, or begin with https://, git+https://, git+ssh:// or oci://".into())
        };
        let address = text.split('#').next().unwrap_or_default();
        let Some((scheme, rest)) = address.split_once("://") else {
            let head = address.split('/').next().unwrap_or_default();
            return match head.split_once('@') {
                _ if head.contains("::") => Err(unknown()),
                Some((_, host)) if host.contains(':') => Repository::parse(text).map(Self::Git),
                _ => Ok(Self::Path(text.into())),
            };
        };
        let ends_in_git = rest.trim_end_matches('/').ends_with(".git");
        match scheme {
            "oci" => text.parse().map(Self::Oci),
            "git+https" | "git+http" | "git+ssh" | "git+file" | "ssh" => {
                Repository::parse(text.trim_start_matches("git+")).map(Self::Git)
            }
            "https" | "http" | "file" if ends_in_git => Repository::parse(text).map(Self::Git),
            "https" | "http" => web::parse(text).map(|url| Self::Url(url.into())),
            _ => Err(unknown()),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Url(url) => url.fmt(f),
            Self::Git(repository) => repository.fmt(f),
            Self::Oci(artifact) => artifact.fmt(f),
        }
    }
}

/// Whether the text is made of ASCII letters, digits and `marks`, and cannot be taken for an option.
pub(crate) fn is_word(text: &str, marks: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('-')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_reads_back_as_it_is_written() {
        let pinned = format!("oci://host.invalid/team/rules:1.0.0@sha256:{}", "a".repeat(64));
        for (text, kind) in [
            ("tools/team.wasm", "Path"),
            ("../a b/team@2.wasm", "Path"),
            ("https://host.invalid/team.wasm?raw=true", "Url"),
            ("http://[::1]:8000/team.yml", "Url"),
            ("git+https://host.invalid/team", "Git"),
            ("git+ssh://git@host.invalid:2222/team.git#ref=release/1.x", "Git"),
            ("git+file:///srv/team#ref=v1&path=a&b/rules.yml", "Git"),
            ("git@host.invalid:team/rules.git#path=policy.toml", "Git"),
            ("oci://localhost:5000/rules", "Oci"),
            ("oci://[::1]:5000/rules:latest", "Oci"),
            (&pinned, "Oci"),
        ] {
            let source: Source = text.parse().unwrap();
            assert!(format!("{source:?}").starts_with(kind), "{source:?}");
            assert_eq!(source.to_string(), text);
        }
        let short: Source = "https://host.invalid/team.git#v1".parse().unwrap();
        assert_eq!(short.to_string(), "git+https://host.invalid/team.git#ref=v1");
    }

    #[test]
    fn a_source_with_a_secret_is_refused_without_showing_it() {
        for text in [
            "https://me:hunter2@host.invalid/team.wasm",
            "https://host.invalid/team.wasm?private_token=hunter2",
            "https://hunter2@host.invalid/team.git",
            "git+ssh://me:hunter2@host.invalid/team",
            "me:hunter2@host.invalid:team.git",
            "oci://me:hunter2@host.invalid/team",
        ] {
            let message = text.parse::<Source>().unwrap_err().to_string();
            assert!(message.contains("sources get committed") && !message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn a_source_that_is_unsafe_or_malformed_is_refused() {
        for text in [
            "",
            "http://host.invalid/team.wasm",
            "http://localhost.host.invalid/team.wasm",
            "git+http://host.invalid/team",
            "git://host.invalid/team.git",
            "ext::true",
            "git+ext::true://x.git",
            "-x@host.invalid:team",
            "git@-x:team",
            "git@host.invalid:-x",
            "git+ssh://-x/team",
            "git+ssh://%2dx/team",
            "git+file:///srv/team#ref=--all",
            "git+file:///srv/team#ref=main:other",
            "git+file:///srv/team#path=../team.wasm",
            "git+file:///srv/team#branch=main",
            "oci://host.invalid",
            "oci://host.invalid/Team",
            "oci://host.invalid/../team",
            "oci://host.invalid/team:a?b",
            "oci://host.invalid/team@sha256:abc",
        ] {
            assert!(matches!(text.parse::<Source>(), Err(Error::Source(_))), "{text}");
        }
    }
}
