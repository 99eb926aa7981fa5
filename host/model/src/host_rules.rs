//! The ids of the findings that Recoat makes itself.

/// What a source file that was skipped is reported as.
pub const UNREADABLE: &str = "recoat/unreadable";
/// What a file that was parsed only in part is reported as.
pub const UNPARSED: &str = "recoat/syntax-error";
/// What a comment that silences nothing is reported as.
pub const UNUSED: &str = "recoat/unused-ignore";
/// What a use of something that an installed package lacks is reported as.
pub const MISSING_NAME: &str = "recoat/missing-name";
/// What a use of something that an installed package deprecates is reported as.
pub const DEPRECATED_NAME: &str = "recoat/deprecated-name";
/// The ids of the findings that no plugin makes.
pub const HOST_RULES: [&str; 5] = [UNUSED, UNPARSED, UNREADABLE, MISSING_NAME, DEPRECATED_NAME];
/// Stands as the plugin of the fixes that are worked out from the libraries themselves.
pub const DERIVED: &str = "derived";
