//! What Recoat works out from a library itself: the audit's findings, and the table that `plugin derive` drafts.
//! host/derive has the tests of each kind of evidence.

use recoat_tests::wheels::{Index, Installer, Wheel};
use recoat_tests::{Project, Ran, places};

use crate::packages::{SITE, virtualenv};

const OLD: &str = "\
def fetch_all(): ...
fetch = fetch_all
def get(url, strict, mode='r'): ...
def render(text): ...
class Time:
    @property
    def stamp(self): ...
    def size(self): ...
";
const NEW: &str = "\
def fetch_all(): ...
def get(url, mode='r'): ...
def render(text, context): ...
@deprecated('Use `get`.')
def load(): ...
class Time:
    def stamp(self): ...
    @property
    def size(self): ...
";

fn with_library(files: &[(&str, &str)], version: &str, code: &str) -> Project {
    let project = Project::new(files);
    virtualenv(&project, ".venv", "3.11");
    install(&project, SITE, version, code);
    project
}

fn install(project: &Project, site: &str, version: &str, code: &str) {
    project.write(&format!("{site}/acme-{version}.dist-info/RECORD"), "acme/__init__.py,,\n");
    project.write(&format!("{site}/acme/__init__.py"), code);
}

fn audit(project: &Project, flags: &[&str]) -> Vec<String> {
    places(&project.run(&[&["audit", "--format=json"], flags].concat()).json()["findings"])
}

const APP: &str = "\
import acme
from acme import fetchAll

try:
    from acme import optional
except ImportError:
    optional = None

acme.load()
acme.get('a', strict=True)
acme.other()  # recoat: ignore[recoat/missing-name]
";

#[test]
fn an_audit_reports_what_the_installed_version_lacks_or_deprecates() {
    let project = with_library(&[("app.py", APP)], "2.0", NEW);
    let expected =
        ["recoat/missing-name app.py:2", "recoat/deprecated-name app.py:9", "recoat/missing-name app.py:10"];
    assert_eq!(audit(&project, &[]), expected);
    assert_eq!(audit(&project, &[]), expected, "the cache must give the same");
    project
        .run(&["audit"])
        .exits(1)
        .says("acme 2.0 lacks `acme.fetchAll`")
        .says("Use `acme.fetch_all`.")
        .says("Use `get`.");
    assert_eq!(audit(&project, &["--ignore=recoat/missing-name"]), [expected[1]]);
    assert_eq!(audit(&project, &["--select=security"]), [""; 0]);
    assert!(!project.outside().join("ran").exists());

    std::fs::remove_dir_all(project.root().join(SITE).join("acme-2.0.dist-info")).unwrap();
    install(&project, SITE, "1.0", "def fetchAll(): ...\ndef load(): ...\ndef get(url, strict): ...\n");
    assert_eq!(audit(&project, &[]), [""; 0], "another version must not get the cached findings");
}

#[test]
fn an_audit_leaves_a_name_to_its_table_and_to_a_module_of_the_project() {
    let table = "schema = 1\nname = 'acme'\npackage = 'acme'\nchange = [{ name = 'acme.fetchAll', to = 'fetch_all', removed = '2.0' }]\n";
    let project = with_library(
        &[("app.py", "from acme import fetchAll\n\nfetchAll()\n"), ("acme.toml", table)],
        "2.0",
        NEW,
    );
    assert_eq!(audit(&project, &["--plugins=acme.toml"]), ["acme/fetch-all app.py:1"]);
    project.write("src/acme/__init__.py", "");
    assert_eq!(audit(&project, &[]), [""; 0]);
}

#[test]
fn a_drafted_table_mends_a_project_and_leaves_mended_code_alone() {
    let code = "import acme\n\n\ndef run(context):\n    time = acme.Time()\n    acme.get('a', True, 'w')\n    acme.render('a')\n\
                \x20   return acme.fetch(), time.stamp, time.size()\n\n\nacme.render('b')\n";
    let project = with_library(&[("app.py", code), ("requirements.txt", "acme==1.0\n")], "2.0", NEW);
    virtualenv(&project, "../old", "3.11");
    install(&project, "../old/lib/python3.11/site-packages", "1.0", OLD);
    let derive = ["plugin", "derive", "acme", "../old", ".venv/bin/python", "--output=../acme.toml"];
    project.run(&derive).exits(0).says("Drafted 5 rows: 5 with a fix");
    project.run(&derive).exits(2).says("exists");
    project.run(&["plugin", "inspect", "../acme.toml"]).exits(0).says("acme-changes");

    let mended = "import acme\n\n\ndef run(context):\n    time = acme.Time()\n    acme.get('a', mode='w')\n    acme.render('a', context=context)\n\
                  \x20   return acme.fetch_all(), time.stamp(), time.size\n\n\nacme.render('b')\n";
    let flags = ["--plugins=../acme.toml", "--select=acme-changes", "--no-tests", "--apply"];
    for _ in 0..2 {
        let ran = project.run(&[&["migrate"], &flags[..]].concat());
        assert_eq!(project.read("app.py"), mended, "{}{}", ran.stdout, ran.stderr);
    }
}

#[test]
fn releases_can_be_folders_of_sources() {
    let project = Project::new(&[("v1/src/acme/__init__.py", OLD), ("v2/acme/__init__.py", NEW)]);
    project
        .run(&["plugin", "derive", "acme", "v1", "v2"])
        .exits(0)
        .says("name = \"acme.fetch\"\nto = \"acme.fetch_all\"\ngrade");
    project.run(&["plugin", "derive", "acme", "v1", "v1"]).exits(0).says("lacks nothing public");
    project
        .run(&["plugin", "derive", "acme", "v1", "v3"])
        .exits(2)
        .says("v3 is no version, interpreter, virtualenv or folder");
    project
        .run(&["plugin", "derive", "other", "v1", "v2"])
        .exits(2)
        .says("v1 does not have the library other");
}

#[test]
fn releases_are_installed_only_with_leave() {
    let (project, index) =
        (Project::new(&[]), Index::new(&[Wheel::new("acme", "1.0", OLD), Wheel::new("acme", "2.0", NEW)]));
    let derive = |flags: &[&str]| {
        let arguments = [&["plugin", "derive", "acme", "1.0", "2.0"], flags].concat();
        Ran::from(index.recoat(&project, Installer::Uv, &arguments).output().unwrap())
    };
    derive(&[]).exits(2).says("pass --install");
    derive(&["--install"]).exits(0).says("to = \"acme.fetch_all\"\nremoved = \"2.0\"");
}
