//! Makes the folder of a new plugin.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::embedded::{self, Files, listed};
use crate::{Error, KITS};

/// The value of `--lang` for a change table, which has no SDK and no build.
pub const TABLE: &str = "table";

/// Every language's template has the same rule, and so the same fixtures.
static FIXTURES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/fixtures");

/// Makes the folder `name` in the current one. `taken` names the built-in plugins.
pub fn start(name: &str, language: &str, taken: &[&str]) -> Result<(), Error> {
    check_name(name, language, taken)?;
    let files = match KITS.iter().find(|kit| kit.name == language) {
        Some(kit) => [filled((kit.template)(), name), listed("fixtures", &FIXTURES), (kit.sdk)()].concat(),
        None if language == TABLE => filled(table_template(name), name),
        None => return Err(Error::Invalid(format!("there is no SDK for `{language}`"))),
    };
    let path = Path::new(name);
    fs::create_dir(path).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => Error::Invalid(format!("{name} already exists; choose another name")),
        _ => Error::io("make", path)(cause),
    })?;
    // Half a plugin would only block the next attempt.
    embedded::write(path, &files).inspect_err(|_| drop(fs::remove_dir_all(path)))
}

fn table_template(name: &str) -> Files {
    vec![
        (format!("{name}.toml"), include_bytes!("../templates/table/table.toml").into()),
        ("README.md".into(), include_bytes!("../templates/table/README.md").into()),
    ]
}

fn filled(template: Files, name: &str) -> Files {
    let fill = |(path, bytes): (String, Vec<u8>)| match String::from_utf8(bytes) {
        Ok(text) => {
            (path, text.replace("{{name}}", name).replace("{{module}}", &name.replace('-', "_")).into())
        }
        Err(binary) => (path, binary.into_bytes()),
    };
    template.into_iter().map(fill).collect()
}

/// Stricter than a manifest, because the name must also suit each language's package manager.
fn check_name(name: &str, language: &str, taken: &[&str]) -> Result<(), Error> {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    let reason = match name {
        _ if !name.starts_with(|c: char| c.is_ascii_lowercase()) || !name.split('-').all(is_word) => {
            "a name is lower-case letters and digits, joined by hyphens, and starts with a letter"
        }
        "all" => "it selects every rule",
        "recoat-sdk" => "the SDK has that name",
        "recoat" | "pyproject" if language == TABLE => "a table with that name would be taken for settings",
        _ if taken.contains(&name) => "a built-in plugin has that name",
        _ => return Ok(()),
    };
    Err(Error::Invalid(format!("{name:?} cannot name a plugin: {reason}")))
}
