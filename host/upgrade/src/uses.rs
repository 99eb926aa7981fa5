//! Reads the two environments, for what a project uses that has changed, and for whose code an error arose in.

use std::collections::{BTreeMap, BTreeSet};

use recoat_config::Workspace;
use recoat_derive::{Gap, Use, broken_uses, explain};
use recoat_packages::python::normalised;
use recoat_packages::{Interpreters, Packages, Side};
use recoat_report::{BrokenUse, Cause};
use recoat_syntax::{Document, Language};

use crate::error::Error;
use crate::mender::Remark;

/// False if no file even spells a module of the package, so that its latest release need not be fetched.
pub fn may_use(package: &str, workspace: &Workspace) -> Result<bool, Error> {
    let packages = packages_of(workspace);
    let modules = packages.installation(Side::After).map(|found| found.tops_of(package)).unwrap_or_default();
    let spells_one = |path: &String| {
        Language::of(path) == Language::Python
            && workspace.read(path).is_ok_and(|text| modules.iter().any(|module| text.contains(module)))
    };
    Ok(modules.is_empty() || workspace.walk()?.files.iter().any(spells_one))
}

/// The uses that one package breaks. The workspace names both environments, here and below.
pub fn broken_by(package: &str, workspace: &Workspace) -> Result<Vec<BrokenUse>, Error> {
    let mut uses = all_uses(workspace, &packages_of(workspace))?;
    uses.retain(|found| normalised(&found.package) == normalised(package));
    Ok(uses
        .into_iter()
        .map(|Use { gap, path, line, .. }| BrokenUse { path, line, what: gap.to_string() })
        .collect())
}

/// What the libraries say of each thing that the project uses and that has changed.
pub fn remarks(workspace: &Workspace) -> Result<Vec<Remark>, Error> {
    let (packages, mut by_gap) = (packages_of(workspace), BTreeMap::<Gap, Vec<String>>::new());
    for Use { gap, path, .. } in all_uses(workspace, &packages)? {
        by_gap.entry(gap).or_default().push(path);
    }
    let remark =
        |(gap, paths): (Gap, _)| Remark { word: gap.word().into(), paths, text: explain(&gap, &packages) };
    Ok(by_gap.into_iter().map(remark).collect())
}

/// The installed packages whose own code has met something that a new Python lacks, as far as failures show that.
///
/// One that fails as soon as it is imported has been raised already, when the environment was built.
pub fn failing_packages(workspace: &Workspace, causes: &[Cause]) -> BTreeSet<String> {
    // Any other error in a library is as likely to be due to what the project gave it, unless no code of the project ran.
    let is_about_python = |cause: &&Cause| {
        cause.path.is_none()
            || ["ImportError", "ModuleNotFoundError", "AttributeError"].contains(&cause.kind.as_str())
    };
    let packages = packages_of(workspace);
    let owner =
        |cause: &Cause| packages.installation(Side::After)?.distribution_of(cause.raised_in.as_ref()?);
    causes.iter().filter(is_about_python).filter_map(owner).map(|name| normalised(&name)).collect()
}

fn packages_of(Workspace { project, options, .. }: &Workspace) -> Packages {
    let (python, reference_python) = (options.python.clone(), options.reference_python.clone());
    Packages::new(project, Some(Interpreters { python, reference_python, runs_tests: false }))
}

fn all_uses(workspace: &Workspace, packages: &Packages) -> Result<Vec<Use>, Error> {
    let mut uses = Vec::new();
    for path in workspace.walk()?.files.iter().filter(|path| Language::of(path) == Language::Python) {
        // An audit reports the files that cannot be read.
        let Ok(text) = workspace.read(path) else { continue };
        uses.extend(broken_uses(path, &Document::new(text, Language::Python, None), None, packages));
    }
    Ok(uses)
}
