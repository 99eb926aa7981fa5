//! What the Python and JavaScript SDKs must both do. Their components are slow to compile, so each
//! language builds just one: its example plugin, with the rule in tests/probes added.

use std::fs;
use std::process::Command;

use recoat_tests::{Project, Ran, repository};

use crate::packages::knows_packages_like_every_sdk;
use crate::project_index::answers_like_every_sdk;

/// A copy of an example plugin, beside the project.
pub struct Probed {
    pub project: Project,
    name: &'static str,
}

impl Probed {
    pub fn new(name: &'static str, probe: &str) -> Self {
        let project = Project::new(&[]);
        let mut copy = Command::new("cp");
        copy.arg("-R").arg(repository().join("examples/plugins").join(name)).arg(project.outside());
        assert!(copy.status().unwrap().success());
        let probed = Self { project, name };
        probed.write(probe, &fs::read_to_string(repository().join("tests/probes").join(probe)).unwrap());
        probed
    }

    pub fn read(&self, path: &str) -> String {
        self.project.read(&format!("../{}/{path}", self.name))
    }

    pub fn write(&self, path: &str, text: &str) {
        self.project.write(&format!("../{}/{path}", self.name), text);
    }

    fn component(&self) -> String {
        format!("../{0}/dist/{0}.wasm", self.name)
    }

    pub fn build(&self) -> Ran {
        self.project.run(&["plugin", "build", &format!("../{}", self.name)])
    }

    pub fn test(&self, rules: &[&str]) -> Ran {
        self.project.run(&[&["plugin", "test", &format!("../{}", self.name)], rules].concat())
    }

    /// Runs `audit` or `migrate` with one rule.
    pub fn run(&self, rule: &str, arguments: &[&str]) -> Ran {
        let (component, rule) = (self.component(), format!("{}/{rule}", self.name));
        let chosen = ["--plugins", &component, "--grant", self.name, "--select", &rule];
        self.project.run(&[arguments, &chosen].concat())
    }

    /// Has the probe check a file whose name tells it how to fail.
    pub fn fail(&self, path: &str) -> Ran {
        self.project.write(path, "# PROBE 🍰\n");
        self.run("probe", &["audit", path, "--verbose"]).exits(2)
    }

    pub fn behaves_like_every_sdk(&self) {
        let component = fs::read(self.project.root().join(self.component())).unwrap();
        let text = String::from_utf8_lossy(&component);
        for local in [self.project.outside(), repository()] {
            assert!(!text.contains(local.to_str().unwrap()), "the component holds {}", local.display());
        }

        let project = &self.project;
        let line = r#"print("🍰tail", größe, 1, end="é")"#;
        project
            .write("text.py", format!("'PROBE 🍰 é alt'\r\ndef f():\r\n    größe = 2.5\r\n    {line}\r\n"));
        project.write("setup.cfg", "[options]\npython_requires = >=3.9\n");
        project.write("notes/a.txt", "kept\n");
        project.write("notes/gone.txt", "lost\n");
        let found =
            self.run("probe", &["audit", "--target", "python3.12", "--format", "json"]).exits(1).json();
        let finding = &found["findings"][0];
        let message = format!(
            "text python3 python3.12 3.9 | local 2.5 function_definition 1 | \"🍰tail\" 1 \"é\" | 9 4 0 \
             | builtins.print [    ] | {line}"
        );
        assert_eq!(finding["message"], message);
        assert_eq!([&finding["line"], &finding["column"], &finding["end_column"]], [4, 20, 25]);
        assert_eq!([&finding["severity"], &finding["fix"]], ["error", "risky"]);

        // A risky fix is kept without tests only because it is required.
        self.run("probe", &["migrate", "--no-tests", "--apply"]).exits(0);
        let migrated = project.read("text.py");
        let call = r#"print("🍰", math.floor(größe), 1 + größe, end="é")"#;
        for part in ["'PROBE 🍰 é neu 🎉'\r\n", "import math\r\n", "from os import sep\r\n", call] {
            assert!(migrated.contains(part), "{migrated} lacks {part}");
        }
        assert_eq!([project.read("notes/new.txt"), project.read("notes/b.txt")], ["🍰\n", "kept\n"]);
        assert_eq!(fs::read_dir(project.root().join("notes")).unwrap().count(), 2);

        self.fail("crash.py").says("Error: no luck with crash.py 🍰").says("printed from crash.py 🍰");
        self.fail("wrong.py").says("TypeError: a message must be a str");
        self.fail("missing.py").says("Error: notes/none.txt does not exist");
        self.resolves_javascript_names();
        self.hears_what_tests_saw();
        answers_like_every_sdk(project, |arguments| self.run("index", arguments));
        knows_packages_like_every_sdk(project, |arguments| self.run("packages", arguments));
    }

    fn hears_what_tests_saw(&self) {
        let tests = "import seen, unittest\nclass T(unittest.TestCase):\n    def test(self): pass\n";
        self.project.write("seen.py", "import warnings  # PROBE 🍰\nwarnings.warn('a b')\n0 and int()\n");
        self.project.write("test_seen.py", tests);
        let report = self.run("probe", &["migrate", "seen.py", "--format=json"]).exits(0).json();
        assert_eq!(crate::probes::said(&report), ["2: builtins.NoneType UserWarning/a b", "3: unseen"]);
        for path in ["seen.py", "test_seen.py"] {
            fs::remove_file(self.project.root().join(path)).unwrap();
        }
    }

    fn resolves_javascript_names(&self) {
        let code = "import { exec as run } from 'node:child_process';\nimport * as days from 'dayjs';\n\
            const { open: begin } = require('node:fs').promises, loop = loop.next;\n\
            (run as any)(1, 2); days.default(); begin(); window['eval'](3); loop(); (run) => run();\n";
        ["src/a.ts", "src/b.js", "other.ts"].iter().for_each(|path| self.project.write(path, code));
        let report = self.run("names", &["audit", "--format", "json"]).exits(1).json();
        let said: Vec<_> = report["findings"].as_array().unwrap().iter().map(|it| &it["message"]).collect();
        let calls = ["globalThis.require 1", "child_process.exec 2", "dayjs 0", "fs.promises.open 0"];
        let calls = calls.into_iter().chain(["globalThis.eval 1", "? 0", "? 0"]);
        assert_eq!(
            serde_json::json!(said),
            calls.map(|call| format!("{call} 1")).collect::<serde_json::Value>()
        );
        assert_eq!(report["files"], 1);
        fs::remove_dir_all(self.project.root().join("src")).unwrap();
    }
}
