//! Matches versions against ranges as npm writes them.

use nodejs_semver::{Range, Version};

/// `None` if the range is no range of versions, but a tag, a path or an address.
pub fn allows(range: &str, version: &str) -> Option<bool> {
    let range = range.strip_prefix("npm:").and_then(|alias| alias.rsplit('@').next()).unwrap_or(range);
    Some(Range::parse(range).ok()?.satisfies(&Version::parse(version).ok()?))
}

/// A range in the same style that begins at `version`. One that allows everything stays as it is.
pub fn moved_to(range: &str, version: &str) -> String {
    let number = range.trim_start_matches(['^', '~', '>', '=', ' ']);
    let is_simple = number.starts_with(|digit: char| digit.is_ascii_digit()) && !number.contains([' ', '|']);
    match &range[..range.len() - number.len()] {
        sign @ ("^" | "~" | ">=" | ">= ") if is_simple => format!("{sign}{version}"),
        sign @ ("" | "=") if Version::parse(number).is_ok() && is_simple => format!("{sign}{version}"),
        _ if ["", "*", "x"].contains(&range) => range.into(),
        _ => format!("^{version}"),
    }
}

#[cfg(test)]
mod tests {
    use super::{allows, moved_to};

    #[test]
    fn a_moved_range_keeps_its_style() {
        let moved = ["^1.2.0", "~1.2", ">=1", "1.2.3", "*", "1.x", ">=1 <2", "^1 || ^2"]
            .map(|range| moved_to(range, "3.1.0"));
        assert_eq!(moved, ["^3.1.0", "~3.1.0", ">=3.1.0", "3.1.0", "*", "^3.1.0", "^3.1.0", "^3.1.0"]);
    }

    #[test]
    fn ranges_mean_what_they_do_to_npm() {
        let fitting = [
            "",
            "*",
            "6",
            "6.x",
            "6.3.X",
            "v6.3.1",
            "^6.0.0",
            "~6.3",
            ">= 5 < 7",
            "5 - 6",
            "5 || ^6.1",
            "npm:@a/b@^6",
        ];
        for range in fitting {
            assert_eq!(allows(range, "6.3.1"), Some(true), "{range}");
        }
        for range in ["6.0.0", "6.2", "~6.2.0", "^5.3.0", ">6", "4.0.0 - 6.3.0", "5.x || 7"] {
            assert_eq!(allows(range, "6.3.1"), Some(false), "{range}");
        }
        assert_eq!(allows("^6.0.0", "6.4.0-rc.1"), Some(false));
        assert_eq!(["latest", "file:../a", "a/b"].map(|range| allows(range, "1.0.0")), [None; 3]);
    }

    #[test]
    fn a_place_that_begins_like_a_version_is_no_range() {
        for range in ["vercel/next.js", "11ty/eleventy", "x/y#v1.0.0", "~/code/a", "workspace:^1.0.0"] {
            assert_eq!(allows(range, "1.0.0"), None, "{range}");
        }
    }
}
