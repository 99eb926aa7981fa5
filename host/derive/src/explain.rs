//! Says what the two versions have where a gap is, for a person or a model.

use recoat_packages::python::{Form, Installation};
use recoat_packages::{Packages, Side};

use crate::comparison::{Presence, alias_of, definition, presence, trail};
use crate::gap::{Gap, Hints};
use crate::propose::{package_of, propose};
use crate::prose::remarks_on;

const MOST_GUESSES: usize = 3;
const MOST_CHANGES: usize = 6;

/// A few lines: the definition in each version, the library's own notes, and the likeliest successors.
pub fn explain(gap: &Gap, packages: &Packages) -> String {
    let (name, package) = (gap.name(), package_of(gap, packages).unwrap_or_default());
    let mut lines = Vec::new();
    for (side, label) in [(Side::Before, "old"), (Side::After, "new")] {
        let Some(installed) = packages.installation(side) else { continue };
        let version = installed.version_of(&package).map(|version| format!(" ({package} {version})"));
        lines.push(format!(
            "In the {label} version{}, `{name}` {}.",
            version.unwrap_or_default(),
            state(installed, &name)
        ));
        lines.extend(remarks_on(installed, &name).iter().map(|said| format!("  Its note: {said}")));
    }
    let new = packages.installation(Side::After).and_then(|new| definition(new, &name));
    let history = new.map(|place| place.definition.history).unwrap_or_default();
    lines.extend(history.iter().take(MOST_CHANGES).map(|entry| format!("  Changed in {entry}")));
    for row in propose(gap, packages, &Hints::default()).iter().filter(|row| row.score > 0).take(MOST_GUESSES)
    {
        lines.push(format!("A guess: {} {}", row.change.advice_for(&name), row.reason));
        let successor = row.change.successors(&name).first().map(|to| to.replace(':', "."));
        if let Some((new, successor)) = packages.installation(Side::After).zip(successor) {
            lines.push(format!("  `{successor}` {}.", state(new, &successor)));
        }
    }
    lines.join("\n")
}

fn state(installed: Installation, name: &str) -> String {
    let places = trail(installed, name);
    let alias = places.iter().rev().find_map(|place| alias_of(&place.definition));
    match (definition(installed, name).map(|place| place.definition), alias) {
        (Some(class), _) if class.form == Form::Class => {
            match definition(installed, &format!("{name}.__init__")) {
                Some(constructor) => {
                    format!("is `{}`, with `{}`", class.heading, constructor.definition.heading)
                }
                None => format!("is `{}`", class.heading),
            }
        }
        (Some(own), _) if own.form == Form::Property => format!("is the property `{}`", own.heading),
        (Some(own), _) if !own.heading.is_empty() => format!("is `{}`", own.heading),
        (_, Some(other)) => format!("is `{other}`"),
        _ if installed.has_module(name) => "is a module".to_owned(),
        _ if presence(installed, name) == Presence::Absent => "does not exist".to_owned(),
        _ => "has no source to read".to_owned(),
    }
}
