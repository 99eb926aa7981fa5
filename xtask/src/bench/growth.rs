//! Jobs whose cost could grow faster than their input, each at two sizes.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;

use super::Bench;
use super::cost::heading;
use crate::workspace::run;

const OBJECT_BASE: &str = "recoat migrate --no-tests --select=python/object-base";

struct Job {
    name: &'static str,
    /// The smaller of the two sizes.
    size: usize,
    write: fn(&Path, usize) -> Result<()>,
    command: String,
}

pub fn all(bench: &Bench) -> Result<()> {
    let job = |name, size, write, command: &str| Job { name, size, write, command: command.into() };
    let jobs = [
        job("sites in one file", 2_000, sites, OBJECT_BASE),
        job(
            "files of one folder on a branch",
            1_000,
            modules,
            &format!("{OBJECT_BASE} --branch=bench-{{n}}"),
        ),
        job("strays to organize", 1_200, strays, "recoat organize --dry-run"),
        job("tests of node:test in one file", 500, node_tests, "recoat migrate"),
        job("functions in a TypeScript file", 8_300, typescript, "recoat audit --no-cache"),
        job("findings as SARIF", 3_000, findings, "recoat audit --no-cache --format=sarif"),
        job(
            "MB of data beside the code",
            200,
            data,
            &format!("recoat migrate --python={}", bench.python.display()),
        ),
    ];
    heading("Ten times the input, to once");
    for (number, Job { name, size, write, command }) in jobs.into_iter().enumerate() {
        let [large, small] = [size * 10, size].map(|size| format!("growth-{number}-{size}"));
        for (folder, size) in [(&large, size * 10), (&small, size)] {
            fs::create_dir(bench.path(folder))?;
            write(&bench.path(folder), size)?;
            if command.contains("--branch") {
                let commit = "git -c user.name=Bench -c user.email=bench@localhost commit -qm Start";
                ["git init -q", "git add .", commit]
                    .iter()
                    .try_for_each(|line| run(&mut bench.command((folder, line))))?;
            }
        }
        bench.compare(&format!("{} {name}", size * 10), 3, (&large, &command), (&small, &command))?;
    }
    Ok(())
}

fn class(number: usize) -> String {
    format!("class C{number}(object):\n    pass\n")
}

fn sites(folder: &Path, count: usize) -> Result<()> {
    Ok(fs::write(folder.join("classes.py"), String::from_iter((0..count).map(class)))?)
}

fn modules(folder: &Path, count: usize) -> Result<()> {
    Ok((0..count).try_for_each(|number| fs::write(folder.join(format!("m{number}.py")), class(number)))?)
}

fn strays(folder: &Path, count: usize) -> Result<()> {
    for number in 0..count / 3 {
        fs::write(folder.join(format!("m{number}.py")), "x = 1\n")?;
        fs::write(folder.join(format!("test_m{number}.py")), format!("import m{number}\n"))?;
        fs::write(folder.join(format!("notes{number}.md")), "Notes\n")?;
    }
    Ok(())
}

fn node_tests(folder: &Path, count: usize) -> Result<()> {
    let start =
        "const test = require('node:test'), assert = require('node:assert'), { next } = require('./next');\n";
    let test =
        |number| format!("test('t{number}', () => {{\n  assert.equal(next({number}), {number} + 1);\n}});\n");
    fs::write(folder.join("package.json"), r#"{ "scripts": { "test": "node --test" } }"#)?;
    fs::write(folder.join("next.js"), "exports.next = (number) => number + 1;\n")?;
    Ok(fs::write(folder.join("next.test.js"), start.to_owned() + &String::from_iter((0..count).map(test)))?)
}

fn typescript(folder: &Path, count: usize) -> Result<()> {
    let function = |number| {
        format!(
            "export function f{number}(a: number, b: string): string {{\n  const c = [a, {number}].map((x) => x + 1);\n  \
             return b + c.length;\n}}\n"
        )
    };
    Ok(fs::write(
        folder.join("large.ts"),
        "eval(code);\n".to_owned() + &String::from_iter((0..count).map(function)),
    )?)
}

fn findings(folder: &Path, count: usize) -> Result<()> {
    let text = "eval(code)\n".repeat(1000);
    Ok((0..count / 1000).try_for_each(|number| fs::write(folder.join(format!("m{number}.py")), &text))?)
}

/// The files are holes, which take no room until they are copied.
fn data(folder: &Path, megabytes: usize) -> Result<()> {
    fs::create_dir(folder.join("data"))?;
    (0..megabytes)
        .try_for_each(|number| File::create(folder.join(format!("data/{number}.bin")))?.set_len(1_000_000))?;
    let test = "import app\n\ndef test_data():\n    assert app.C0() and len(open('data/0.bin', 'rb').read()) == 1000000\n";
    fs::write(folder.join("app.py"), class(0))?;
    Ok(fs::write(folder.join("test_app.py"), test)?)
}
