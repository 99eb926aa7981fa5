//! The built-in examples do what their descriptions say.

use std::fs;

use recoat_tests::wheels::Installer;
use recoat_tests::{Project, Ran, binary, places, python_with_pytest, repository};
use serde_json::Value;

use crate::sample::{NOTHING, migrate};

/// Migrates the example, and checks that a second migration of the result changes nothing.
fn migrated(name: &str) -> Value {
    let project = Project::new(&[]);
    project.run(&["examples"]).exits(0).says(name);
    project.run(&["examples", name]).exits(0);
    let (first, second) = (migrate(&project, &[name, "--apply"], 0), migrate(&project, &[name], 0));
    assert_eq!(first["tests"]["after"]["failed"], 0);
    assert_eq!(second["tests"]["before"], first["tests"]["after"]);
    assert_eq!(places(&second["kept"]), NOTHING);
    assert_eq!(places(&second["remaining"]), places(&first["remaining"]));
    first
}

#[test]
fn python2_goes_from_an_import_error_to_green() {
    assert_eq!(migrated("py2-inventory")["tests"]["before"]["passed"], 0);
}

#[test]
fn unsafe_code_goes_from_partly_red_to_green() {
    let report = migrated("unsafe-settings");
    assert!(report["tests"]["before"]["passed"] != 0 && report["tests"]["before"]["failed"] != 0);
    for rule in ["security/eval", "python/mutable-default", "python/bare-except"] {
        assert!(report["rules"][rule]["kept"].as_u64() > Some(0), "{rule}");
    }
}

#[test]
fn removed_apis_has_one_rewrite_rejected_and_one_finding_left() {
    let report = migrated("removed-apis");
    let count =
        |list: &str, start: &str| places(&report[list]).iter().filter(|it| it.starts_with(start)).count();
    assert_eq!((count("rejected", ""), count("rejected", "python/percent-format jobs/summary.py")), (1, 1));
    assert!(count("kept", "python/percent-format jobs/summary.py") > 0);
    assert_eq!(count("remaining", "security/deserialization"), 1);
}

#[test]
fn an_example_is_migrated_by_name_and_shows_its_patch() {
    let project = Project::new(&[]);
    project.run(&["migrate", "--example", "py2-inventory"]).exits(0).says("+++ b/inventory/report.py");
    assert_eq!(project.root().read_dir().unwrap().count(), 0);
    project.run(&["migrate", "--example", "py2-inventry"]).exits(2).says("`py2-inventory`");
}

#[test]
fn the_first_command_of_the_readme_prints_what_it_shows() {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    let mut lines = readme.lines().skip_while(|line| !line.starts_with("    "));
    let command = lines.next().unwrap().strip_prefix("    $ cargo run --release -- ").unwrap();
    let shown =
        Vec::from_iter(lines.take_while(|line| line.is_empty() || line.starts_with("    ")).map(str::trim));
    assert!(shown.len() > 5, "{shown:?}");
    for installer in [Installer::Pip, Installer::Uv] {
        let project = Project::new(&[]);
        let ran = project.with_installer(binary(), installer).args(command.split(' ')).output().unwrap();
        let printed = Ran::from(ran).exits(0).stdout;
        let mut rest = printed.lines().map(str::trim);
        for line in shown.iter().filter(|line| !["", "…"].contains(*line)) {
            assert!(rest.any(|other| other == *line), "{line:?} is missing or out of order in:\n{printed}");
        }
        assert_eq!(project.root().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn the_wheels_of_new_release_are_those_of_their_source() {
    let (project, examples) = (Project::new(&[]), repository().join("examples"));
    let mut build = project.program(python_with_pytest());
    build.arg(examples.join("new-release-library/build.py")).arg(project.root());
    Ran::from(build.output().unwrap()).exits(0);
    for wheel in ["acme_postage-1.4-py3-none-any.whl", "acme_postage-2.0-py3-none-any.whl"] {
        let [built, kept] = [project.root(), examples.join("new-release/wheels")]
            .map(|folder| fs::read(folder.join(wheel)).unwrap());
        assert!(built == kept, "{wheel} is stale; see examples/new-release-library/README.md");
    }
}
