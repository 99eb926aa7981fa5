//! Why a manifest could not be read or edited.

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{path}:{line}: this is not valid {format}: {reason}")]
    Syntax { path: String, line: u32, format: &'static str, reason: String },
    #[error("{path}:{line}: `{text}` is not a valid requirement")]
    Declaration { path: String, line: u32, text: String },
    #[error("`{0}` is not a valid requirement; write one such as `name>=2.0`")]
    Requirement(String),
    #[error("`{0}` is not a valid version")]
    Version(String),
    #[error(
        "{path}:{line}: {name} comes from a URL, a repository or a path, so its version cannot be chosen"
    )]
    NotFromIndex { path: String, line: u32, name: String },
    #[error(
        "{path}:{line}: the requirements have hashes, so only the tool that wrote them can change {name}"
    )]
    Hashed { path: String, line: u32, name: String },
    #[error("{path}:{line}: the version of {name} is not written as one plain string; change it by hand")]
    NotPlain { path: String, line: u32, name: String },
    #[error("{path} has no plain list of dependencies to add {name} to; add it by hand")]
    NoList { path: String, name: String },
}
