//! The two kinds of upgrade, on made-up packages: one library for another, and a new major version.

use recoat_sdk::javascript::{Package, string_value};
use recoat_sdk::prelude::*;

recoat_sdk::plugin! {
    name: "upgrade",
    rules: [swap, major, meddle],
    languages: &["javascript"],
    read: &["**/package.json"],
    edit: &["**/package.json"],
    survey: Some(mentions),
}

fn mentions(file: &'static File) -> Vec<(String, String)> {
    file.root().subtree().filter_map(string_value).map(|name| (name.to_string(), String::new())).collect()
}

fn at(package: &Package, name: &str) -> Option<(&'static File, Span)> {
    Some((package.file, package.dependency(name)?.span))
}

mod swap {
    use super::*;

    rule! {
        /// Replaces the package `stale` with `fresh`.
        id: "swap",
        kinds: &["string"],
        upgrade: true,
        survey: true,
        finish: Some(finish),
    }

    fn check(node: Node) -> Option<Finding> {
        let fix = Fix::safe("Use `fresh`").replace(node, "'fresh'");
        (node.text() == "'stale'").then(|| Finding::new(node, "`stale` is stale").fix(fix))
    }

    fn finish() -> Vec<Finding> {
        let update = |package: &Package| {
            let uses = |name| project::facts(name).iter().any(|fact| fact.path.starts_with(package.folder()));
            let (place, fix) = (at(package, "stale")?, Fix::safe("Declare what is used"));
            let fix = match (uses("stale"), uses("fresh")) {
                (true, true) if package.dependency("fresh").is_none() => {
                    package.add(fix, "fresh", "^1.0.0", "stale")
                }
                (true, _) => return None,
                (false, true) => package.replace(fix, "stale", "fresh", "^1.0.0"),
                (false, false) => package.remove(fix, "stale"),
            };
            Some(Finding::new(place, "this is not what the code uses").fix(fix))
        };
        Package::all().iter().filter_map(update).collect()
    }
}

mod major {
    use super::*;

    rule! {
        /// Moves to version 2 of `lib`, in which `before` is `after`.
        id: "major",
        kinds: &["property_identifier"],
        upgrade: true,
        finish: Some(finish),
    }

    fn forced(title: &str) -> Fix {
        Fix::risky(title).required().group("lib")
    }

    fn check(node: Node) -> Option<Finding> {
        let is_due = node.text() == "before" && (project::is_asked_for() || !finish().is_empty());
        is_due
            .then(|| Finding::new(node, "`before` is gone").fix(forced("Use `after`").replace(node, "after")))
    }

    fn finish() -> Vec<Finding> {
        let raise = |package: &Package| {
            package.dependency("lib").filter(|it| it.major() == Some(1))?;
            let fix = package.set(forced("Use version 2"), "lib", "^2.0.0");
            Some(Finding::new(at(package, "lib")?, "version 2 is out").fix(fix))
        };
        Package::all().iter().filter_map(raise).collect()
    }
}

mod meddle {
    use super::*;

    rule! {
        /// Offers fixes to package.json that the guard must refuse.
        id: "meddle",
        default: false,
        finish: Some(finish),
    }

    fn check(_: Node) -> Option<Finding> {
        None
    }

    fn finish() -> Vec<Finding> {
        let meddle = |package: &Package| {
            let offer = |(text, at)| {
                let place = (package.file, Span::at(at));
                Finding::new(place, text).fix(Fix::safe(text).insert_after(place, text))
            };
            [("\"jest\": {},", 1), (",", 0)].map(offer)
        };
        Package::all().iter().flat_map(meddle).collect()
    }
}
