//! Reads the versions that one lockfile or manifest allows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pep440_rs::{Version, VersionSpecifiers};
use recoat_syntax::{Language, decode};
use regex::Regex;
use toml::{Table, Value};
use version_ranges::Ranges;

/// A name, its extras, and any specifiers, up to a marker, a comment or pip's options.
static REQUIREMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?\s*((?:[=~!]=|[<>])[^;#\\)]*?)?\s*\)?\s*(?:$|[;#\\]|--)")
        .expect("the pattern is valid")
});

/// The versions that a file allows, by each package's normalised name.
#[derive(Default)]
pub struct Allowed(pub BTreeMap<String, Ranges<Version>>);

/// A distribution's name as installers compare it.
pub fn normalised(name: &str) -> String {
    let words: Vec<&str> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}

impl Allowed {
    pub fn read(path: &str, bytes: Option<&[u8]>) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_list = (path.contains("requirements") || path.contains("constraints"))
            && (name.ends_with(".txt") || name.ends_with(".in"));
        let text = || bytes.and_then(|bytes| decode(bytes, Language::of(path)).ok()).map(|(text, _)| text);
        let mut allowed = Self::default();
        match name {
            "pyproject.toml" | "Pipfile" | "uv.lock" | "poetry.lock" | "pdm.lock" | "pylock.toml" => {
                let table = text().and_then(|text| text.parse::<Table>().ok());
                allowed.add_table(&table.unwrap_or_default(), false);
            }
            "Pipfile.lock" => {
                let lock = text().and_then(|text| text.parse::<serde_json::Value>().ok()).unwrap_or_default();
                for (name, entry) in
                    ["default", "develop"].iter().filter_map(|key| lock[key].as_object()).flatten()
                {
                    allowed.add(name, entry["version"].as_str().unwrap_or_default());
                }
            }
            "setup.py" => {
                text().unwrap_or_default().split(['"', '\'', '\n']).for_each(|piece| allowed.add_line(piece))
            }
            "setup.cfg" | "tox.ini" => {
                text()
                    .unwrap_or_default()
                    .lines()
                    .flat_map(|line| line.rsplit(" = ").next())
                    .for_each(|line| allowed.add_line(line));
            }
            _ if is_list => text().unwrap_or_default().lines().for_each(|line| allowed.add_line(line)),
            _ => {}
        }
        allowed
    }

    /// `lists_packages` says that the table lies in one such as `dependencies`.
    fn add_table(&mut self, table: &Table, lists_packages: bool) {
        for (key, value) in table {
            let is_listing = lists_packages || key.contains("dependenc") || key.ends_with("packages");
            let version = value.as_str().or_else(|| value.get("version")?.as_str());
            match (value, version) {
                (_, Some(version)) if lists_packages && key != "python" => {
                    self.add(key, &from_poetry(version))
                }
                (Value::Table(inner), _) => self.add_table(inner, is_listing),
                (Value::Array(locked), _)
                    if key == "package" || (key == "packages" && locked.iter().all(Value::is_table)) =>
                {
                    let pins = locked
                        .iter()
                        .filter_map(|entry| entry.get("name")?.as_str().zip(entry.get("version")?.as_str()));
                    pins.for_each(|(name, version)| self.add(name, &format!("=={version}")));
                }
                (Value::Array(lines), _) if is_listing => {
                    lines.iter().filter_map(Value::as_str).for_each(|line| self.add_line(line));
                }
                _ => {}
            }
        }
    }

    fn add_line(&mut self, line: &str) {
        if let Some(found) = REQUIREMENT.captures(line) {
            self.add(&found[1], found.get(2).map_or("", |specifiers| specifiers.as_str()));
        }
    }

    /// A package that is listed twice, as under two markers, may have the versions of either.
    fn add(&mut self, name: &str, specifiers: &str) {
        let Ok(specifiers) = specifiers.parse::<VersionSpecifiers>() else { return };
        let versions = self.0.entry(normalised(name)).or_insert_with(Ranges::empty);
        *versions = versions.union(&Ranges::from(specifiers));
    }
}

/// Poetry's and Pipfile's shorthands as PEP 440 spells them.
fn from_poetry(constraint: &str) -> String {
    let constraint = constraint.trim();
    let (sign, version) = constraint.split_at(constraint.find(|c| !"^~ ".contains(c)).unwrap_or(0));
    let Ok(parsed) = version.parse::<Version>() else {
        return match constraint {
            "*" => String::new(),
            _ if constraint.starts_with(|c: char| c.is_ascii_digit()) => format!("=={constraint}"),
            _ => constraint.into(),
        };
    };
    let numbers = parsed.release();
    let last_fixed = match sign.trim() {
        "^" => numbers.iter().position(|number| *number != 0).unwrap_or(numbers.len() - 1),
        "~" => numbers.len().min(2) - 1,
        _ => return format!("=={version}"),
    };
    let fixed: Vec<String> = numbers[..=last_fixed].iter().map(u64::to_string).collect();
    format!(">={version},=={}.*", fixed.join("."))
}
