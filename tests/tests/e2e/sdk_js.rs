//! The JavaScript SDK.

use recoat_tests::{Project, Ran, places};

use crate::sdk_probe::Probed;

#[test]
fn the_example_builds_passes_and_audits() {
    let probed = Probed::new("env-vars", "probe.js");
    probed.write("example.js", &probed.read("plugin.js"));
    probed.write("plugin.js", "import absent from 'absent';\nexport default absent;\n");
    probed.build().exits(2).says("absent").says("run `npm install`");

    let imports = "import plugin from './example.js';\nimport probe, { askIndex, askPackages, names } from './probe.js';\n";
    let additions = "plugin.rules.push(probe, names, askIndex, askPackages);\nplugin.edit.push('notes/*');\n\
        plugin.languages.push('typescript');\nexport default plugin;\n";
    probed.write("plugin.js", &[imports, additions].concat());
    probed.build().exits(0).says("7 rules");
    probed.test(&["flag", "undocumented", "unused"]).exits(0).says("6 cases, 0 failed");
    probed.behaves_like_every_sdk();

    probed.fail("crash.py").says("at giveUp (probe.js:9)");
    probed.fail("missing.py").says("at check (probe.js:");
    probed.fail("half.py").says("between the two halves of a character");

    let project = &probed.project;
    project.write("recoat.toml", "[options.env-vars]\nparser = \"shop.flags.is_on\"\n");
    project.write("app.py", "import os\n\nDEBUG = bool(os.getenv('DEBUG'))\n");
    let found = probed.run("flag", &["audit", "--format", "json"]).exits(1).json();
    assert_eq!(places(&found["findings"]), ["env-vars/flag app.py:3"]);
    probed.run("flag", &["migrate", "--no-tests", "--allow-untested", "--apply"]).exits(0);
    let migrated = "import os\nfrom shop.flags import is_on\n\nDEBUG = is_on(os.getenv('DEBUG'))\n";
    assert_eq!(project.read("app.py"), migrated);
}

#[test]
fn a_build_says_how_to_get_node() {
    let project = Project::new(&[]);
    project.run(&["plugin", "new", "team", "--lang", "js"]).exits(0);
    let without_tools = project.command(&["plugin", "build", "team"]).env("PATH", "").output().unwrap();
    Ran::from(without_tools).exits(2).says("cannot find node; install Node.js");
}
