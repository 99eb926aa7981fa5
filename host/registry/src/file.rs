//! Which files a source may name, whatever the transport.

use crate::Error;

pub(crate) const LARGEST: u64 = 256 << 20;
pub(crate) const LARGEST_SIGNATURE: u64 = 64 << 10;
pub(crate) const SIGNATURE_SUFFIX: &str = ".minisig";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Component,
    Rules,
    /// A table or a policy. Only [`is_table`] can tell which.
    Toml,
}

impl Kind {
    /// Callers store a file under its name, so a name that could be a path is of no kind.
    pub fn of(name: &str) -> Option<Self> {
        if name.len() > 200 || name.contains(|c: char| c.is_control() || "/\\:".contains(c)) {
            return None;
        }
        match name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())?.1 {
            "wasm" => Some(Self::Component),
            "yml" | "yaml" => Some(Self::Rules),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }

    pub fn require(name: &str, place: impl ToString) -> Result<Self, Error> {
        let reason = "name a .wasm component, a .yml or .yaml rule file, or a .toml table or policy";
        Self::of(name).ok_or_else(|| Error::at(place, reason))
    }
}

/// Tells a change table from a policy, and from the other TOML files of a folder. A broken table must still count,
/// so that its error is shown.
pub fn is_table(bytes: &[u8]) -> bool {
    if bytes.starts_with(b"\0asm") {
        return false;
    }
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(recoat_table::MOST_BYTES)]);
    let text = recoat_model::without_bom(&text);
    let has_its_keys = |keys: toml::Table| {
        keys.get("change").is_some_and(toml::Value::is_array)
            || (keys.contains_key("schema") && keys.get("package").is_some_and(toml::Value::is_str))
    };
    text.parse().map_or_else(|_| text.lines().any(|line| line.starts_with("[[change]]")), has_its_keys)
}

/// The one plugin in a folder's `dist`, or else in the folder, as a path from the folder.
/// `list` gives the names of the files under a prefix, which is empty or ends in a slash. `read` gives a file's bytes.
pub(crate) fn only_plugin(
    place: impl ToString,
    list: impl Fn(&str) -> Result<Vec<String>, Error>,
    read: impl Fn(&str) -> Option<Vec<u8>>,
) -> Result<String, Error> {
    for prefix in ["dist/", ""] {
        let is_plugin = |name: &&String| match Kind::of(name).filter(|_| !name.starts_with('.')) {
            Some(Kind::Toml) => read(&format!("{prefix}{name}")).is_some_and(|bytes| is_table(&bytes)),
            kind => kind.is_some(),
        };
        let mut found: Vec<_> =
            list(prefix)?.iter().filter(is_plugin).map(|name| format!("{prefix}{name}")).collect();
        found.sort();
        match found.as_slice() {
            [] => {}
            [only] => return Ok(only.clone()),
            _ => {
                let are_rules = prefix.is_empty() && found.iter().all(|it| Kind::of(it) == Some(Kind::Rules));
                let or = if are_rules { "; or join them with `recoat plugin build` there" } else { "" };
                return Err(Error::at(place, format!("name one of its files: {}{or}", found.join(", "))));
            }
        }
    }
    Err(Error::NoPlugin(place.to_string()))
}

pub(crate) fn check_size(size: u64, limit: u64, place: impl ToString) -> Result<(), Error> {
    if size > limit {
        return Err(Error::at(place, format!("its {size} bytes are more than the limit of {limit}")));
    }
    Ok(())
}

pub(crate) fn text(bytes: Vec<u8>) -> String {
    String::from_utf8_lossy(&bytes).into_owned()
}
