//! Compares two releases of a made-up library, which are laid out as an installer leaves them.

mod signatures;
mod successors;
mod uses;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use recoat_derive::{Gap, Hints, propose, table};
use recoat_packages::{Interpreters, Packages};
use recoat_project::Project;
use tempfile::TempDir;

struct Upgrade {
    disk: TempDir,
    has_old: bool,
}

impl Upgrade {
    /// Each text is `acme/__init__.py`, up to a line such as `# file: acme/db.py`. Files in `../` are standard modules.
    fn new(old: &str, new: &str) -> Self {
        let disk = tempfile::tempdir().unwrap();
        let write = |path: String, text: &str| {
            let path = disk.path().join(path.replace("site-packages/../", ""));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, text).unwrap();
            fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
        };
        for (side, version, text) in [("old", "1.0", old), ("new", "2.0rc1", new)] {
            let site = format!("{side}/lib/python3.11/site-packages");
            write(format!("{side}/pyvenv.cfg"), "version = 3.11.0\n");
            write(format!("{side}/bin/python"), "");
            write(format!("{site}/../unittest/__init__.py"), "");
            let mut record = String::new();
            for file in format!("acme/__init__.py\n{text}").split("# file: ") {
                let (path, text) = file.split_once('\n').unwrap();
                write(format!("{site}/{path}"), text);
                record.extend(path.starts_with("acme/").then(|| format!("{path},,\n")));
            }
            write(format!("{site}/acme-{version}.dist-info/RECORD"), &record);
        }
        fs::create_dir(disk.path().join("project")).unwrap();
        Self { disk, has_old: true }
    }

    fn only_new(new: &str) -> Self {
        Self { has_old: false, ..Self::new("", new) }
    }

    fn packages(&self) -> Packages {
        let python = |side: &str| Some(self.disk.path().join(side).join("bin/python"));
        let reference_python = python("old").filter(|_| self.has_old);
        let project = Project::open(&self.disk.path().join("project"), &[]).unwrap();
        Packages::new(
            &project,
            Some(Interpreters { python: python("new"), reference_python, runs_tests: false }),
        )
    }

    /// Each row that has a fix, as the keys that say what it does.
    fn rows(&self, gap: &Gap, error: &str) -> Vec<String> {
        let hints = Hints {
            errors: Vec::from_iter((!error.is_empty()).then(|| error.to_owned())),
            ..Hints::default()
        };
        let keys = |row| {
            let text = table("t", "acme", &[row]);
            let is_said = |line: &&str| {
                !["name ", "module ", "member ", "removed ", "grade "].iter().any(|key| line.starts_with(key))
            };
            text.lines()
                .skip_while(|line| !line.starts_with("id "))
                .skip(1)
                .filter(is_said)
                .collect::<Vec<_>>()
                .join("; ")
        };
        propose(gap, &self.packages(), &hints).into_iter().filter(|row| row.score > 0).map(keys).collect()
    }

    fn best(&self, name: &str) -> String {
        self.rows(&Gap::Name(name.into()), "").into_iter().next().unwrap_or_default()
    }
}
