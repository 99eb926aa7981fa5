//! The Python SDK.

use recoat_tests::{Project, Ran, places};

use crate::sdk_probe::Probed;

#[test]
fn the_example_builds_passes_and_audits() {
    let probed = Probed::new("renames", "probe.py");
    let additions = "from probe import ask_index, ask_packages, names, probe\n\
        plugin.rules += [probe, names, ask_index, ask_packages]\n\
        plugin.edit.append('notes/*')\nplugin.languages.append('typescript')\n";
    probed.write("plugin.py", &(probed.read("plugin.py") + additions));
    probed.build().exits(0).says("7 rules");
    probed.test(&["moved", "chain", "deprecated"]).exits(0).says("6 cases, 0 failed");
    probed.behaves_like_every_sdk();

    let line = r#"raise ValueError(f"no luck with {path} 🍰")"#;
    probed.fail("crash.py").says(r#"File "probe.py", line 10, in give_up"#).says(line);
    probed.fail("late.py").says("put `import fractions` at the top of a module");

    let project = &probed.project;
    project.write("recoat.toml", "[options.renames]\ndecorator = \"obsolete\"\n");
    project.write("old.py", "@obsolete('gone')\ndef a(): ...\n@deprecated('kept')\ndef b(): ...\n");
    project.write("app.py", "import old\nold.a()\nold.b()\n");
    let found = probed.run("deprecated", &["audit", "--format", "json"]).exits(1).json();
    assert_eq!(places(&found["findings"]), ["renames/deprecated app.py:2"]);
}

#[test]
fn a_build_says_what_it_lacks() {
    let project = Project::new(&[]);
    project.run(&["plugin", "new", "team", "--lang", "python"]).exits(0);
    // The shared cache may hold the tools already, and then no python3 is needed.
    let mut without_tools = project.command(&["plugin", "build", "team"]);
    without_tools.env("PATH", "").env("RECOAT_HOME", project.outside().join("new-home"));
    Ran::from(without_tools.output().unwrap()).exits(2).says("cannot find python3; install Python");
    std::fs::remove_file(project.root().join("team/plugin.py")).unwrap();
    project.run(&["plugin", "build", "team"]).exits(2).says("has no plugin.py");
}
