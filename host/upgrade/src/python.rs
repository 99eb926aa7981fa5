//! Python's side of an upgrade.

use std::collections::BTreeSet;

use recoat_project::Project;

use crate::error::Error;

/// The names that the project's manifests require. `None` if it has no manifest.
pub fn declared_names(project: &Project) -> Result<Option<BTreeSet<String>>, Error> {
    let mut names = None::<BTreeSet<String>>;
    for path in project.walk(&[], &[])?.files.iter().filter(|path| recoat_manifest::is_manifest(path)) {
        // A manifest that cannot be read is reported by whatever installs from it.
        let text = String::from_utf8_lossy(&project.read(path).unwrap_or_default()).into_owned();
        let declared = recoat_manifest::declared(path, &text).unwrap_or_default();
        names.get_or_insert_default().extend(declared.into_iter().map(|declared| declared.name));
    }
    Ok(names)
}
