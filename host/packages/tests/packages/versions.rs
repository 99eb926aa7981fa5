//! Which source decides a package's versions.

use recoat_packages::Ecosystem::{self, Npm, Python};
use recoat_packages::shipped_tables;

use crate::Disk;

fn versions(disk: &Disk, ecosystem: Ecosystem) -> String {
    let found = disk.packages().versions(ecosystem, "acme-lib", "app/main");
    [found.before, found.after].map(|version| version.unwrap_or("?".into())).join(" to ")
}

#[test]
fn without_an_installation_pythons_lockfiles_and_manifests_decide() {
    for (path, text, expected) in [
        ("uv.lock", "[[package]]\nname = 'acme-lib'\nversion = '1.5'", "1.5 to 1.5"),
        ("pylock.toml", "[[packages]]\nname = 'acme-lib'\nversion = '1.5'", "1.5 to 1.5"),
        ("Pipfile.lock", r#"{"default": {"acme-lib": {"version": "==1.5"}}}"#, "1.5 to 1.5"),
        ("app/requirements.txt", "Acme_Lib==1.6", "1.6 to 1.6"),
        ("requirements.txt", "acme-lib==2.*", "2 to 2"),
        ("pyproject.toml", "[project]\ndependencies = ['acme.lib>=1.2,<3']", "1.2 to 1.2"),
        ("pyproject.toml", "[project]\ndependencies = ['acme-lib<3']", "? to ?"),
        ("other/requirements.txt", "acme-lib==1.6", "? to ?"),
    ] {
        assert_eq!(versions(&Disk::new(&[(path, text)]), Python), expected, "{text}");
    }
}

#[test]
fn the_environments_outrank_what_is_written() {
    let mut disk = Disk::new(&[
        ("SITE/Acme_Lib-2.0.dist-info/METADATA", ""),
        ("setup.cfg", "[options]\ninstall_requires = acme-lib>=1"),
    ]);
    assert_eq!(versions(&disk, Python), "2.0 to 2.0");
    disk.write("requirements.txt", "acme-lib==1.5");
    assert_eq!(versions(&disk, Python), "1.5 to 2.0");

    disk.virtualenv("../old", "2.7");
    disk.write(
        "../old/lib/python2.7/site-packages/acme_lib.egg-info/PKG-INFO",
        "Name: acme-lib\nVersion: 0.9\n",
    );
    disk.interpreters.reference_python = Some(disk.path("../old"));
    assert_eq!(versions(&disk, Python), "0.9 to 2.0");
    assert_eq!(disk.packages().reference_version(), Some((2, 7)));

    disk.virtualenv("../new", "3.13");
    disk.write("../new/lib/python3.13/site-packages/acme_lib-3.0rc1.dist-info/METADATA", "");
    disk.interpreters.python = Some(disk.path("../new/bin/python"));
    assert_eq!(versions(&disk, Python), "0.9 to 3.0rc1");
}

#[test]
fn npm_goes_by_node_modules_then_the_lockfile_then_the_range() {
    let disk = Disk::new(&[("package.json", r#"{"dependencies": {"acme-lib": "*"}}"#)]);
    assert_eq!(versions(&disk, Npm), "? to ?");
    disk.write("app/package.json", r#"{"devDependencies": {"acme-lib": "^1.2"}}"#);
    assert_eq!(versions(&disk, Npm), "1.2.0 to 1.2.0");
    disk.write("package-lock.json", r#"{"packages": {"node_modules/acme-lib": {"version": "1.5.0"}}}"#);
    assert_eq!(versions(&disk, Npm), "1.5.0 to 1.5.0");
    disk.write("node_modules/acme-lib/package.json", r#"{"version": "2.0.0"}"#);
    assert_eq!(versions(&disk, Npm), "1.5.0 to 2.0.0");
    assert_eq!(versions(&disk, Python), "? to ?");
}

#[test]
fn a_shipped_table_belongs_to_the_distribution_that_installed_it() {
    let disk = Disk::new(&[
        ("SITE/yaml/recoat-changes.toml", ""),
        ("SITE/PyYAML-6.0.dist-info/RECORD", "yaml/recoat-changes.toml,,\n"),
        ("SITE/big/cloud/store/recoat-changes.toml", ""),
        ("SITE/big_cloud_store-1.dist-info/RECORD", "big/cloud/store/recoat-changes.toml,,\n"),
        ("package.json", r#"{"dependencies": {"@acme/db": "1"}}"#),
        ("node_modules/@acme/db/recoat-changes.toml", ""),
        ("node_modules/indirect/recoat-changes.toml", ""),
    ]);
    let libraries: Vec<_> =
        shipped_tables(&disk.project(), None).into_iter().map(|table| table.library).collect();
    assert_eq!(libraries, ["PyYAML", "big_cloud_store", "@acme/db"]);
}
