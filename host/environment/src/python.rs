//! Keeps a change from naming a version of a Python dependency that the tests have not run on.
//!
//! Only an upgrade installs Python packages. Otherwise the tests run on what their interpreter has.

use std::path::Path;

use pep440_rs::Version;
use recoat_manifest::Allowed;
use recoat_model::{FileResult, MissingDependencies};
use recoat_packages::python::Environment;
use recoat_project::Project;
use version_ranges::Ranges;

/// The first changed requirement that the interpreter's packages do not stand for.
pub fn missing(results: &[FileResult], interpreter: &Path, project: &Project) -> Option<MissingDependencies> {
    results.iter().find_map(|file| {
        let [old, new] = [&file.before, &file.after].map(|bytes| Allowed::read(&file.path, bytes.as_deref()));
        let mut changed = new.0.iter().filter(|(name, versions)| match old.0.get(*name) {
            Some(before) => before != *versions,
            None => **versions != Ranges::full(),
        });
        let reason = changed.find_map(|(name, versions)| {
            let installed = Environment::open(interpreter, project).version_of(name);
            let installed: Option<Version> = installed.and_then(|version| version.parse().ok());
            // To allow more than before is to let in a version other than the old one.
            let is_old = |version| {
                old.0.get(name).is_some_and(|before| before.contains(version) && !versions.subset_of(before))
            };
            let has = match &installed {
                Some(version) if versions.contains(version) && !is_old(version) => return None,
                Some(version) => format!("{name} {version}"),
                None => format!("no {name}"),
            };
            Some(format!(
                "it changes the version of {name} in {}, but the tests' interpreter has {has}; name one that has \
                 the new version with --python, and the old one with --reference-python",
                file.path
            ))
        })?;
        Some(MissingDependencies { paths: vec![file.path.clone()], reason })
    })
}

/// The package that one of [`missing`]'s reasons says is not installed at all.
pub fn absent_package(reason: &str) -> Option<&str> {
    Some(reason.split_once("the tests' interpreter has no ")?.1.split_once(';')?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the change may be delivered after tests on Acme-Lib 1.5.
    fn is_tested(path: &str, before: &str, after: &str) -> bool {
        let prefix = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(prefix.path().join("lib/python3.11/site-packages/acme_lib-1.5.dist-info"))
            .unwrap();
        let [before, after] = [before, after].map(|text| Some(text.into()));
        let file = FileResult { path: path.into(), before, after, moved_from: None };
        missing(&[file], &prefix.path().join("bin/python"), &Project::open(prefix.path(), &[]).unwrap())
            .is_none()
    }

    #[test]
    fn a_new_version_is_noticed_in_every_kind_of_file() {
        for (path, form) in [
            ("requirements.txt", "six\r\nAcme.Lib[fast] ==V ; python_version > '3' # why\r\n"),
            ("requirements/base.in", "\u{feff}acme-lib==V \\\n    --hash=sha256:00\n"),
            ("pyproject.toml", "[project]\ndependencies = ['acme-lib>=V,<9']"),
            ("pyproject.toml", "[dependency-groups]\ndev = ['acme-lib (~=V)']"),
            ("pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.9'\nacme-lib = '^V'"),
            ("pyproject.toml", "[tool.poetry.group.dev.dependencies]\nacme-lib = { version = '~V' }"),
            ("Pipfile", "[packages]\nacme-lib = '==V'"),
            ("uv.lock", "[[package]]\nname = 'acme-lib'\nversion = 'V'"),
            ("setup.cfg", "[options]\ninstall_requires = acme-lib>=V"),
            ("setup.py", "setup(install_requires=['six', \"acme-lib>=V\"])"),
        ] {
            let with = |version: &str| form.replace('V', version);
            assert!(!is_tested(path, &with("1.5"), &with("2.0")), "{form}");
            assert!(is_tested(path, &with("0.9"), &with("1.5")), "{form}");
        }
    }

    #[test]
    fn a_range_may_narrow_around_the_installed_version_but_not_widen() {
        let is_tested = |before, after| is_tested("requirements.txt", before, after);
        assert!(is_tested("acme-lib>=1", "acme-lib>=1.4,<2"));
        assert!(is_tested("acme-lib<2\nsix", "acme-lib<2"));
        assert!(!is_tested("acme-lib<2", "acme-lib<3"));
        assert!(!is_tested("acme-lib==1.5", "acme-lib"));
        assert!(!is_tested("", "other>=2"));
    }
}
