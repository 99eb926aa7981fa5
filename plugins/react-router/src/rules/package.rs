//! The dependency itself.

use recoat_sdk::javascript::{Dependency, Package};
use recoat_sdk::prelude::*;

use crate::api::MODULES;
use crate::plan::GROUP;

rule! {
    /// Finds a package.json that names React Router 5 or older.
    ///
    /// ```js
    /// // file: package.json
    /// { "dependencies": { "react-router-dom": "^5.3.4" } }
    /// ```
    ///
    /// ```js
    /// // file: package.json
    /// { "dependencies": { "react-router-dom": "^6.30.0" } }
    /// ```
    ///
    /// The fix moves it to version 6, which has its own types, and is kept or rejected together with the
    /// edits of the other rules. Version 5 brought `history` along, so a project that imports it now names it.
    ///
    /// Nothing is changed while any use has no rewrite, or while `react-router/requirements` has a finding.
    id: "package",
    risk: "Other dependencies may need version 5 without saying so.",
    upgrade: true,
    tags: &["upgrades:react-router@>=6", "upgrades:react-router-dom@>=6"],
    survey: true,
    finish: Some(finish),
}

const RANGE: &str = "^6.30.0";
const TYPES: [&str; 2] = ["@types/react-router", "@types/react-router-dom"];
const HISTORY_TYPES: &str = "^4.7.11";

fn check(_: Node) -> Option<Finding> {
    None
}

fn finish() -> Vec<Finding> {
    Package::all().iter().filter_map(|package| upgrade(package).or_else(|| complete(package))).collect()
}

/// For a package whose version was moved before the rules ran, as `recoat upgrade` does.
fn complete(package: &Package) -> Option<Finding> {
    let router = MODULES.iter().find_map(|name| package.dependency(name))?;
    let lacks_history = imports_history(package)
        && package.dependency("history").is_none()
        && recoat_sdk::packages::versions("history").after.is_none();
    let has_types = TYPES.iter().any(|name| package.dependency(name).is_some());
    if !project::is_asked_for() || !(lacks_history || has_types) {
        return None;
    }
    let fix = Fix::risky("Name the packages that go with React Router 6").required().group(GROUP);
    let finding = Finding::new((package.file, router.span), "the packages beside it are those of version 5");
    Some(finding.fix(companions(package, fix, router.name, lacks_history)))
}

fn imports_history(package: &Package) -> bool {
    index::importers("history").any(|path| path.starts_with(package.folder()))
}

fn upgrade(package: &Package) -> Option<Finding> {
    let mut old = MODULES.iter().filter_map(|name| package.dependency(name));
    let first = old.find(|it| it.major().is_some_and(|major| major < 6))?;
    let finding = Finding::new(
        (package.file, first.span),
        format!("{} {} predates version 6", first.name, first.range),
    );
    if first.major() < Some(4) {
        return Some(finding.advice("Move to version 5 by hand first. The rules read versions 4 and 5."));
    }
    let fix = Fix::risky("Move to React Router 6").required().group(GROUP);
    let fix = MODULES.iter().fold(fix, |fix, name| package.set(fix, name, RANGE));
    let lacks_history = imports_history(package) && package.dependency("history").is_none();
    Some(finding.fix(companions(package, fix, first.name, lacks_history)))
}

/// Drops the types of version 5, and names what they and version 5 brought along.
fn companions(package: &Package, fix: Fix, router: &str, lacks_history: bool) -> Fix {
    let fix = if lacks_history { package.add(fix, "history", "^4.10.1", router) } else { fix };
    let lacks_types = imports_history(package)
        && package.dependency("history").map_or(lacks_history, |history| history.major() == Some(4))
        && package.dependency("@types/history").is_none();
    drop_types(package, fix, lacks_types)
}

/// The two packages of types are usually neighbours, which share a comma. They brought those of `history` along.
fn drop_types(package: &Package, fix: Fix, keeps_history: bool) -> Fix {
    let all: Vec<Dependency> = package.dependencies().filter(|it| TYPES.contains(&it.name)).collect();
    let (Some(first), Some(last)) = (all.first(), all.last()) else { return fix };
    let between = package.file.slice(Span::new(first.span.end, last.span.start));
    if all.len() > 1 && between.trim() != "," {
        let fix = TYPES.iter().fold(fix, |fix, name| package.remove(fix, name));
        return if keeps_history {
            package.add(fix, "@types/history", HISTORY_TYPES, first.name)
        } else {
            fix
        };
    }
    let (before, after) =
        (package.file.slice(Span::new(0, first.span.start)), &package.file.text()[last.span.end as usize..]);
    let (span, text) = match after.trim_start().strip_prefix(',') {
        _ if keeps_history => {
            (Span::new(first.span.start, last.span.end), format!("\"@types/history\": \"{HISTORY_TYPES}\""))
        }
        Some(rest) => (
            Span::new(first.span.start, (package.file.text().len() - rest.trim_start().len()) as u32),
            String::new(),
        ),
        None => {
            (Span::new(before.trim_end().trim_end_matches(',').len() as u32, last.span.end), String::new())
        }
    };
    fix.replace((package.file, span), text)
}
