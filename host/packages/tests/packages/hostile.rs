//! An environment is the project's to write, and must not lead the reader to other files.

use std::process::Command;

use recoat_packages::Ecosystem::{Npm, Python};
use recoat_packages::{Lookup, Side, shipped_tables};

use crate::Disk;

const PRIVATE: &str = "def private(): ...\n";

#[test]
fn no_link_or_pth_file_leads_out_of_site_packages() {
    let disk = Disk::new(&[
        ("../outside/secret/__init__.py", PRIVATE),
        ("../outside/secret/recoat-changes.toml", "schema = 1"),
        ("own.py", PRIVATE),
        ("SITE/climb/__init__.py", "from ......own import private\n"),
    ]);
    disk.write("SITE/more.pth", &disk.path("../outside").display().to_string());
    disk.link("SITE/folder", "../outside/secret");
    disk.link("SITE/file.py", "../outside/secret/__init__.py");
    disk.link("SITE/project.py", "own.py");
    assert!(Command::new("mkfifo").arg(disk.path("SITE/pipe.py")).status().unwrap().success());
    disk.answers(
        Python,
        "secret.private => cannot tell
        folder.private => cannot tell
        file.private => cannot tell
        project.private => cannot tell
        pipe.private => cannot tell
        climb.private => unknown climb.private
        ../../../../own.private => cannot tell",
    );
    assert!(shipped_tables(&disk.project(), None).is_empty());
}

#[test]
fn a_linked_or_protected_site_is_not_read() {
    for (link, target) in [("SITE", "../outside/python3.11/site-packages"), (".venv/lib", "../outside")] {
        let disk = Disk::new(&[("../outside/python3.11/site-packages/secret.py", PRIVATE)]);
        disk.link(link, target);
        disk.answers(Python, "secret.private => cannot tell");
    }
    let mut disk = Disk::new(&[("SITE/secret/__init__.py", PRIVATE), ("SITE/open.py", PRIVATE)]);
    disk.link("SITE/alias", "SITE/secret");
    disk.protect.push("secret".into());
    disk.answers(
        Python,
        "secret.private => cannot tell\nalias.private => cannot tell\nopen.private => function open.private()",
    );
}

#[test]
fn nothing_leads_out_of_an_npm_package() {
    let private = "export function hidden(): void;";
    let disk = Disk::new(&[
        ("../outside/index.d.ts", private),
        ("src/own/index.d.ts", private),
        ("node_modules/field/package.json", r#"{"types": "../../src/own/index.d.ts"}"#),
        ("node_modules/climb/index.d.ts", "export * from '../../src/own';"),
    ]);
    disk.link("node_modules/away", "../outside");
    disk.link("node_modules/member", "src/own");
    disk.link("node_modules/inner/index.d.ts", "src/own/index.d.ts");
    disk.answers(
        Npm,
        "away.hidden => cannot tell
        member.hidden => cannot tell
        inner.hidden => cannot tell
        field.hidden => cannot tell
        climb.hidden => cannot tell
        climb/../../src/own.hidden => cannot tell",
    );
}

#[test]
fn circles_and_endless_chains_end_and_a_note_is_cut_short() {
    let chain: String = (0..5000).map(|number| format!("a{number} = a{}\n", number + 1)).collect();
    let diamonds: String =
        (0..60).map(|number| format!("class C{number}(C{0}, C{0}): ...\n", number + 1)).collect();
    let long = format!("@deprecated('{}')\ndef old(): ...\n", "é ".repeat(5000));
    let disk = Disk::new(&[
        ("SITE/ping.py", "from pong import *\nclass A(B): ...\n"),
        ("SITE/pong.py", "from ping import *\nclass B(A): ...\n"),
        ("SITE/chain.py", &chain),
        ("SITE/diamonds.py", &(diamonds + "class C60: ...\n")),
        ("SITE/long.py", &long),
    ]);
    disk.answers(
        Python,
        "ping.gone => lacking\nping.A.gone => cannot tell\nchain.a0.gone => cannot tell\ndiamonds.C0.gone => cannot tell",
    );
    let Lookup::Offered(offer) = disk.packages().look_up(Python, Side::After, "long.old", "") else {
        panic!()
    };
    assert_eq!(offer.deprecation.unwrap().len(), 500);
}
