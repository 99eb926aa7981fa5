//! Asks the interpreters about names whose sources cannot tell, because they are compiled or made at run time.

use recoat_derive::{Gap, Seen};
use recoat_packages::{Ecosystem, Lookup, OfferKind, Packages, Side};
use recoat_table::names;
use serde::Deserialize;

use crate::project::Project;

const SCRIPT: &str = include_str!("introspect.py");

#[derive(Deserialize)]
struct Printed {
    name: String,
    members: Vec<String>,
    defined: Option<String>,
    literal: Option<String>,
    doc: Option<String>,
}

/// It is empty where the sources say all that there is to know.
pub fn introspect(project: &mut impl Project, packages: &Packages, gap: &Gap) -> Vec<Seen> {
    let (name, mut seen) = (gap.name(), Vec::new());
    let owner = names::parent(&name).to_owned();
    if !matches!(gap, Gap::Name(_) | Gap::Member { .. }) || owner.is_empty() {
        return seen;
    }
    for side in [Side::Before, Side::After] {
        let is_installed =
            packages.installation(side).is_some_and(|installed| installed.has_module(names::root(&name)));
        let is_hidden = match packages.look_up(Ecosystem::Python, side, &name, "") {
            Lookup::Offered(offer) => matches!(offer.kind, OfferKind::Unknown | OfferKind::Variable),
            other => other == Lookup::Unknown,
        };
        if !is_installed || !is_hidden {
            continue;
        }
        let arguments = ["-c".to_owned(), SCRIPT.to_owned(), owner.clone(), name.clone()];
        let output = project.run_python(side, &arguments).unwrap_or_default();
        // Libraries print things of their own while they are imported.
        let printed = output.lines().filter_map(|line| serde_json::from_str::<Printed>(line).ok());
        seen.extend(printed.map(|Printed { name, members, defined, literal, doc }| Seen {
            side,
            name,
            members,
            defined,
            literal,
            doc,
        }));
    }
    seen
}
