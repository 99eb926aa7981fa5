//! Asks about packages that are laid out on disk as installers leave them.

mod hostile;
mod npm;
mod python;
mod versions;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use recoat_packages::{Ecosystem, Interpreters, Lookup, Offer, Packages, ParameterKind, Side};
use recoat_project::Project;
use tempfile::TempDir;

const SITE: &str = ".venv/lib/python3.11/site-packages";

/// A project with a virtualenv. Paths start from the project, so `../` is outside it.
struct Disk {
    temp: TempDir,
    protect: Vec<String>,
    interpreters: Interpreters,
}

impl Disk {
    fn new(files: &[(&str, &str)]) -> Self {
        let disk = Self {
            temp: tempfile::tempdir().unwrap(),
            protect: Vec::new(),
            interpreters: Default::default(),
        };
        disk.virtualenv(".venv", "3.11");
        files.iter().for_each(|(path, text)| disk.write(path, text));
        disk
    }

    /// `SITE/` in a path stands for the virtualenv's site-packages.
    fn path(&self, path: &str) -> PathBuf {
        let path = self.temp.path().join("project").join(path.replace("SITE", SITE));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.path(path), text).unwrap();
    }

    fn link(&self, path: &str, target: &str) {
        symlink(self.path(target), self.path(path)).unwrap();
    }

    fn virtualenv(&self, folder: &str, version: &str) {
        self.write(&format!("{folder}/pyvenv.cfg"), &format!("version = {version}.0\n"));
        self.write(&format!("{folder}/bin/python"), "");
        fs::set_permissions(self.path(&format!("{folder}/bin/python")), PermissionsExt::from_mode(0o755))
            .unwrap();
    }

    fn project(&self) -> Project {
        Project::open(&self.temp.path().join("project"), &self.protect).unwrap()
    }

    fn packages(&self) -> Packages {
        Packages::new(&self.project(), Some(self.interpreters.clone()))
    }

    /// Each line is a full name, ` => ` and its answer in short.
    #[track_caller]
    fn answers(&self, ecosystem: Ecosystem, expected: &str) {
        let packages = self.packages();
        let lines: Vec<&str> = expected.trim().lines().map(str::trim).collect();
        let answer = |line: &&str| {
            let name = line.split(" => ").next().unwrap();
            format!("{name} => {}", short(packages.look_up(ecosystem, Side::After, name, "src/app")))
        };
        let wrong: Vec<String> =
            lines.iter().map(answer).filter(|line| !lines.contains(&line.as_str())).collect();
        assert!(wrong.is_empty(), "these answers were not expected:\n{}", wrong.join("\n"));
    }
}

/// Such as `class acme.Client(url, retries=) < acme.Base [deprecated: Use X.]`.
fn short(lookup: Lookup) -> String {
    let Offer { kind, defined, parameters, bases, returns, deprecation, .. } = match lookup {
        Lookup::Offered(offer) => offer,
        Lookup::Lacking => return "lacking".into(),
        Lookup::Unknown => return "cannot tell".into(),
    };
    let parameter = |parameter: recoat_packages::Parameter| {
        let mark = match parameter.kind {
            ParameterKind::Positional => "/",
            ParameterKind::PositionalOrKeyword => "",
            ParameterKind::Keyword => ":",
            ParameterKind::MorePositional => "*",
            ParameterKind::MoreKeywords => "**",
        };
        format!("{mark}{}{}", parameter.name, if parameter.has_default { "=" } else { "" })
    };
    let mut text = format!("{} {defined}", kind.name());
    text.extend(
        parameters.map(|all| format!("({})", Vec::from_iter(all.into_iter().map(parameter)).join(", "))),
    );
    text.extend(bases.iter().map(|base| format!(" < {base}")));
    text.extend(returns.map(|class| format!(" -> {class}")));
    text.extend(deprecation.map(|note| format!(" [deprecated: {note}]")));
    text
}
