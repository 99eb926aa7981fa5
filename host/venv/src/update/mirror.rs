//! Takes a mirror's addresses out of a uv.lock that was written through it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

static REGISTRY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"registry = "([^"]*)""#).expect("the pattern is valid"));
/// A file's address: where the index keeps files, the folders that its digest gives, and its name.
static FILE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"url = "(?<start>[^"]*?)(?<digest>/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60})?/(?<name>[^"/]*)""#)
        .expect("the pattern is valid")
});

/// The index that most packages come from, of those that the project's `settings` do not name.
pub fn usual_registry(lock: &str, settings: &str) -> Option<String> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for (_, [registry]) in REGISTRY.captures_iter(lock).map(|found| found.extract()) {
        *counts.entry(registry).or_default() += 1;
    }
    counts.retain(|registry, _| !settings.contains(registry.trim_end_matches('/')));
    Some(counts.into_iter().max_by_key(|(_, count)| *count)?.0.into())
}

/// Gives the mirror's entries the addresses that the old lockfile would have had. `None` if those cannot be known.
pub fn undo(before: &str, after: &str, settings: &str) -> Option<String> {
    let is_mirror = |registry: &str| {
        registry.contains('/')
            && !before.contains(&format!("\"{registry}\""))
            && !settings.contains(registry.trim_end_matches('/'))
    };
    let mirrors = Vec::from_iter(
        REGISTRY.captures_iter(after).map(|found| found[1].to_owned()).filter(|registry| is_mirror(registry)),
    );
    if mirrors.is_empty() {
        return Some(after.into());
    }
    let usual = usual_registry(before, settings)?;
    let old_files = files_from(before, &|registry| registry == usual);
    let by_name = BTreeMap::from_iter(
        old_files.iter().filter_map(|line| Some((FILE.captures(line)?.name("name")?.as_str(), *line))),
    );
    let start =
        old_files.iter().filter_map(|line| FILE.captures(line)).find(|file| file.name("digest").is_some());

    let mut new_lines = BTreeMap::new();
    for line in files_from(after, &is_mirror) {
        let file = FILE.captures(line)?;
        let restored = match by_name.get(&file["name"]) {
            Some(old) => (*old).to_owned(),
            None => {
                let address = format!(
                    "url = \"{}{}/{}\"",
                    &start.as_ref()?["start"],
                    file.name("digest")?.as_str(),
                    &file["name"]
                );
                line.replacen(&file[0], &address, 1)
            }
        };
        new_lines.insert(line, restored);
    }
    let text = String::from_iter(
        after.lines().map(|line| format!("{}\n", new_lines.get(line).map_or(line, String::as_str))),
    );
    Some(mirrors.iter().fold(text, |text, mirror| {
        text.replace(&format!("registry = \"{mirror}\""), &format!("registry = \"{usual}\""))
    }))
}

/// The lines that name the files of the packages from some indexes.
fn files_from<'t>(lock: &'t str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<&'t str> {
    let (mut lines, mut is_inside) = (Vec::new(), false);
    for line in lock.lines() {
        if line.starts_with("source = ") {
            is_inside = REGISTRY.captures(line).is_some_and(|found| is_wanted(&found[1]));
        } else if is_inside
            && ["sdist = ", "{ url = ", "{ path = "].iter().any(|start| line.trim_start().starts_with(start))
        {
            lines.push(line);
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn package(registry: &str, file: &str) -> String {
        format!(
            "[[package]]\nsource = {{ registry = \"{registry}\" }}\nwheels = [\n    {{ url = \"{file}\" }},\n]\n"
        )
    }

    #[test]
    fn a_mirror_is_undone_only_where_the_usual_address_can_be_known() {
        let digest = format!("ab/cd/{}", "0".repeat(60));
        let usual = |name| {
            package("https://usual.test/simple", &format!("https://files.test/packages/{digest}/{name}"))
        };
        let mirrored =
            |path: &str| package("http://mirror.test/simple", &format!("http://mirror.test/{path}"));
        let own = package("https://own.test/simple", "https://own.test/c-1.whl");
        let before = usual("a-1.whl") + &usual("b-1.whl") + &own;
        let undone = |after: String| undo(&before, &after, "url = 'https://own.test/simple/'");

        let after = mirrored("flat/a-1.whl") + &mirrored(&format!("pypi/packages/{digest}/b-2.whl")) + &own;
        assert_eq!(undone(after), Some(usual("a-1.whl") + &usual("b-2.whl") + &own));
        assert_eq!(undone(mirrored("flat/b-2.whl")), None);
        assert_eq!(undone(usual("b-2.whl")), Some(usual("b-2.whl")));
    }
}
