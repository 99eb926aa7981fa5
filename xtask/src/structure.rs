//! Holds the host's crates to the map in docs/architecture.md.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::workspace::{self, cargo, entries, root};

const MOST_LINES: usize = 5000;

/// What a crate must not link, even by way of another.
const NEVER_LINKS: [(&str, &[&str]); 15] = [
    ("config", &["report", "runs", "runner", "sandbox", "store", "llm", "index"]),
    ("analysis", &["runner", "sandbox", "store", "llm", "index"]),
    ("report", &["gate", "config", "llm"]),
    ("environment", &["gate", "runner", "wasi"]),
    ("venv", &["gate", "runner", "wasi"]),
    ("parse", &["syntax"]),
    ("packages", &["sandbox", "plugin"]),
    ("derive", &["sandbox", "plugin"]),
    ("sandbox", &["project", "wasm"]),
    ("interpreter", &["project", "wasm"]),
    ("migrate", &["store", "llm", "index"]),
    ("weave", &["runner"]),
    ("upgrade", &["store", "llm", "index"]),
    ("runs", &["plugin", "syntax"]),
    ("search", &["analysis"]),
];

/// The crates whose modules must not import each other in a circle.
const LAYERED: [&str; 18] = [
    "machine",
    "packages",
    "gate",
    "config",
    "report",
    "analysis",
    "environment",
    "venv",
    "migrate",
    "upgrade",
    "runs",
    "search",
    "engine",
    "parse",
    "sandbox",
    "wasi",
    "interpreter",
    "temp",
];

pub fn check() -> Result<()> {
    let of_gate = linked("gate")?;
    ensure!(of_gate.iter().eq(["model"]), "`gate` may link only `model`, but links {of_gate:?}");
    for (name, forbidden) in NEVER_LINKS {
        let linked = linked(name)?;
        if let Some(other) = forbidden.iter().find(|other| linked.contains(**other)) {
            bail!(
                "`{name}` must not link `{other}`; `cargo tree -p recoat-{name} -i recoat-{other}` shows why it does"
            );
        }
    }
    for folder in entries(&root().join("host")) {
        let lines: usize = sources(&folder)?.values().map(|text| text.lines().count()).sum();
        ensure!(
            lines <= MOST_LINES,
            "{} has {lines} lines of Rust; split it below {MOST_LINES}",
            folder.display()
        );
    }
    for name in LAYERED {
        if let Some(circle) = find_circle(&imports(&root().join("host").join(name).join("src"))?) {
            bail!("in `{name}`, modules import each other in a circle: {}", circle.join(" -> "));
        }
    }
    Ok(())
}

/// Recoat's own crates that one of them links.
fn linked(name: &str) -> Result<BTreeSet<String>> {
    let package = format!("recoat-{name}");
    let tree =
        workspace::output(cargo().args(["tree", "--edges=normal", "--prefix=none", "--package", &package]))?;
    let names = tree.lines().filter_map(|line| line.strip_prefix("recoat-")?.split(' ').next());
    Ok(names.filter(|other| *other != name).map(str::to_owned).collect())
}

fn sources(folder: &Path) -> Result<BTreeMap<PathBuf, String>> {
    let mut all = BTreeMap::new();
    for path in entries(folder) {
        if path.is_dir() {
            all.append(&mut sources(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text =
                fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
            all.insert(path, text);
        }
    }
    Ok(all)
}

/// For each module at the top of a crate, the others that it or its submodules name.
fn imports(folder: &Path) -> Result<BTreeMap<String, BTreeSet<String>>> {
    let mut all = BTreeMap::<String, BTreeSet<String>>::new();
    for (path, text) in sources(folder)? {
        let top =
            path.strip_prefix(folder)?.iter().next().unwrap_or_default().to_string_lossy().replace(".rs", "");
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for rest in code.flat_map(|line| line.split("crate::").skip(1)) {
            let name: String = rest.chars().take_while(|c| c.is_ascii_lowercase() || *c == '_').collect();
            ensure!(
                !name.is_empty(),
                "{} must import by a module's path, and not `crate::{rest}`",
                path.display()
            );
            all.entry(top.clone()).or_default().extend((name != top).then_some(name));
        }
    }
    Ok(all)
}

fn find_circle(imports: &BTreeMap<String, BTreeSet<String>>) -> Option<Vec<String>> {
    fn follow(imports: &BTreeMap<String, BTreeSet<String>>, path: &mut Vec<String>, next: &String) -> bool {
        let is_circle = path.contains(next);
        path.push(next.clone());
        if is_circle || imports.get(next).into_iter().flatten().any(|other| follow(imports, path, other)) {
            return true;
        }
        path.pop();
        false
    }
    let mut path = Vec::new();
    imports.keys().any(|start| follow(imports, &mut path, start)).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_circle_is_found_and_a_diamond_is_none() {
        let graph = |edges: &str| {
            let mut all = BTreeMap::<String, BTreeSet<String>>::new();
            edges
                .split(' ')
                .for_each(|edge| _ = all.entry(edge[..1].into()).or_default().insert(edge[1..].into()));
            all
        };
        assert_eq!(find_circle(&graph("ab ac bd cd")), None);
        assert_eq!(find_circle(&graph("ab bc ca")).unwrap(), ["a", "b", "c", "a"]);
    }
}
