//! Reads the names and versions in a lockfile.

type Pins = Vec<(String, String)>;

/// The reader for a file of that name, if it is a lockfile.
pub fn reader(name: &str) -> Option<fn(&str) -> Option<Pins>> {
    match name {
        "uv.lock" | "poetry.lock" | "pdm.lock" | "pylock.toml" => Some(of_toml),
        "Pipfile.lock" => Some(of_pipenv),
        _ => None,
    }
}

fn of_toml(text: &str) -> Option<Pins> {
    let lock: toml::Table = text.parse().ok()?;
    let pin = |entry: &toml::Value| {
        Some((entry.get("name")?.as_str()?.into(), entry.get("version")?.as_str()?.into()))
    };
    Some(lock.get("package").or(lock.get("packages"))?.as_array()?.iter().filter_map(pin).collect())
}

fn of_pipenv(text: &str) -> Option<Pins> {
    let lock: serde_json::Value = text.parse().ok()?;
    let entries = ["default", "develop"].iter().filter_map(|key| lock[key].as_object()).flatten();
    let pins = entries.filter_map(|(name, entry)| {
        Some((name.clone(), entry["version"].as_str()?.strip_prefix("==")?.into()))
    });
    Some(pins.collect())
}
