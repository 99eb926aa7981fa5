//! The built-in examples do what their descriptions say.

use recoat_tests::{Project, places};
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
