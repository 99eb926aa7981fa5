use recoat_sdk::javascript::{Dependency, Package};
use recoat_sdk::prelude::*;

use crate::survey::{NEEDS_DATE_FNS, NEEDS_MOMENT, OTHER_SOURCES};

rule! {
    /// Adds date-fns to package.json when a file imports it, and drops moment when nothing needs it.
    ///
    /// ```js
    /// // file: package.json
    /// { "dependencies": { "moment": "^2.30.1" } }
    /// // file: dates.js
    /// export { format } from 'date-fns';
    /// ```
    ///
    /// ```js
    /// // file: package.json
    /// { "dependencies": { "date-fns": "^4.1.0" } }
    /// ```
    ///
    /// moment stays while any file names it, while it is a peer dependency, and while the project depends
    /// on a package that expects it, such as moment-timezone. `@types/moment` goes with it.
    id: "package",
    upgrade: true,
    survey: true,
    finish: Some(finish),
}

const RANGE: &str = "^4.1.0";

/// Packages that leave it to their user to install moment, and do not say so in their name.
const PEERS: [&str; 9] = [
    "antd",
    "bootstrap-daterangepicker",
    "pikaday",
    "react-calendar-timeline",
    "react-dates",
    "react-datetime",
    "twix",
    "vis-timeline",
    "eonasdan-bootstrap-datetimepicker",
];

fn check(_: Node) -> Option<Finding> {
    None
}

fn finish() -> Vec<Finding> {
    let all = Package::all();
    let declares = |package: &Package, name: &str| {
        all.iter()
            .any(|above| package.folder().starts_with(above.folder()) && above.dependency(name).is_some())
    };
    let update = |package: &Package| {
        let is_nearest = |path: &str| {
            let above = all.iter().filter(|other| path.starts_with(other.folder()));
            above.map(Package::folder).max_by_key(|folder| folder.len()) == Some(package.folder())
        };
        // A package.json that only sets the module type has no dependencies to join.
        let moment = package.dependency("moment");
        let is_home =
            |path: &str| is_nearest(path) || (moment.is_some() && path.starts_with(package.folder()));
        let adds = (moment.is_some() || (project::is_asked_for() && !declares(package, "moment")))
            && !declares(package, "date-fns")
            && project::facts(NEEDS_DATE_FNS).iter().any(|fact| is_home(&fact.path));
        let drops = moment.is_some() && !is_needed(package, &all);
        let place = (package.file, moment.map_or(Span::at(0), |it| it.span));
        let (message, fix) = match (adds, drops) {
            (true, true) => (
                "date-fns has taken the place of moment",
                package.replace(Fix::safe("Replace moment with date-fns"), "moment", "date-fns", RANGE),
            ),
            (true, false) => (
                "date-fns is imported and is not a dependency",
                package.add(Fix::safe("Add date-fns"), "date-fns", RANGE, "moment"),
            ),
            (false, true) => ("nothing uses moment", package.remove(Fix::safe("Remove moment"), "moment")),
            // This follows a round later, since two neighbours cannot both take the comma between them.
            (false, false) => {
                let types = package.dependency("@types/moment");
                let types = types.filter(|_| !declares(package, "moment") && !is_needed(package, &all))?;
                let fix = package.remove(Fix::safe("Remove @types/moment"), types.name);
                return Some(
                    Finding::new((package.file, types.span), "nothing uses moment's types").fix(fix),
                );
            }
        };
        Some(Finding::new(place, message).fix(fix.required_if(adds)))
    };
    all.iter().filter_map(update).collect()
}

/// Whether anything at or below the package may rely on its moment.
fn is_needed(package: &Package, all: &[Package]) -> bool {
    let is_below = |path: &str| path.starts_with(package.folder());
    let expects = |it: Dependency| match it.name {
        "moment" => it.section == "peerDependencies",
        "@types/moment" => false,
        name => name.contains("moment") || PEERS.contains(&name),
    };
    let mentions =
        |path: &String| is_below(path) && project::open(path).is_ok_and(|it| it.text().contains("moment"));
    project::facts(NEEDS_MOMENT).iter().any(|fact| is_below(&fact.path))
        || all.iter().any(|other| is_below(other.folder()) && other.dependencies().any(expects))
        || project::list(OTHER_SOURCES).unwrap_or_default().iter().any(mentions)
}
