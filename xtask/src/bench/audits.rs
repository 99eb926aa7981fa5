//! Audits of CPython 3.11's standard library, and of the sources of five npm packages.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::cost::{heading, report};
use crate::workspace::{self, root, run};

const SIX: &str = "python/percent-format,python/object-base,python/bare-except,python/mutable-default,security/eval,security/shell";
const RUFF_SIX: &str = "UP031,UP004,E722,B006,S307,S605";
/// The rules of ruff that are most like Recoat's default ones.
const RUFF_LIKE_DEFAULT: &str = "UP,B006,E722,S102,S301,S302,S307,S506,S602,S605";
const COPY: &str = "import shutil, sys, sysconfig
assert sys.version_info[:2] == (3, 11), 'the benchmark needs Python 3.11 as python3, with its test package'
import test.test_grammar
keep = lambda folder, names: [it for it in names if it in ('site-packages', '__pycache__', 'lib-dynload')]
shutil.copytree(sysconfig.get_path('stdlib'), sys.argv[1], ignore=keep)";
const OXLINT: &str = "oxlint@1.100.0";
/// Each with its folder of sources.
const PACKAGES: [(&str, &str, &str); 5] = [
    ("effect", "3.12.0", "src"),
    ("eslint", "9.17.0", "lib"),
    ("rxjs", "7.8.1", "src"),
    ("three", "0.171.0", "src"),
    ("webpack", "5.97.1", "lib"),
];
const ROUNDS: usize = 7;

fn ours(flags: &str) -> String {
    format!("recoat audit --format=json {flags}")
}

fn ruff(flags: &str) -> String {
    format!("ruff check --isolated --output-format=json {flags}")
}

pub fn python(bench: &Bench) -> Result<()> {
    run(Command::new(&bench.python).args(["-c", COPY]).arg(bench.path("corpus")))?;
    fs::create_dir(bench.path("ten"))?;
    (0..10).try_for_each(|copy| run(&mut bench.command(("", &format!("cp -al corpus ten/{copy}")))))?;
    workspace::write(&bench.path("small/glob.py"), &fs::read(bench.path("corpus/glob.py"))?)?;
    fs::copy(root().join("xtask/bench-rules.yml"), bench.path("rules.yml"))?;
    write_idle_plugins(&bench.path("idle"))?;

    let (all, ruff_all) = (&ours("--no-cache"), &ruff(&format!("--no-cache --select={RUFF_LIKE_DEFAULT}")));
    let (six, ruff_six) =
        (&ours(&format!("--no-cache --select={SIX}")), &ruff(&format!("--no-cache --select={RUFF_SIX}")));
    let (one, ruff_one) = (&ours("--no-cache --select=security/eval"), &ruff("--no-cache --select=S307"));
    let (cached, ruff_cached) = (&ours(""), &ruff(&format!("--select={RUFF_LIKE_DEFAULT}")));
    let ast_grep = "ast-grep scan --rule=../rules.yml --json=compact";
    let with_idle = &format!("{six},{} --plugins=../idle", Vec::from_iter(idle_names()).join(","));
    let first = &format!(
        "env RECOAT_HOME=../new-home-{{n}} {} audit --format=json --no-cache",
        bench.recoat.display()
    );
    heading("Audit");
    let rows: [(&str, super::Job, super::Job); 9] = [
        ("All default rules, to ruff's like ones", ("corpus", all), ("corpus", ruff_all)),
        ("The same, both cached", ("corpus", cached), ("corpus", ruff_cached)),
        ("Six rules, to ruff", ("corpus", six), ("corpus", ruff_six)),
        ("One rule, to ruff", ("corpus", one), ("corpus", ruff_one)),
        ("All default rules, to ast-grep's six", ("corpus", all), ("corpus", ast_grep)),
        ("One small file, all default rules, to ruff", ("small", all), ("small", ruff_all)),
        ("The first audit after installing, to a later one", ("corpus", first), ("corpus", all)),
        ("Six rules and 20 idle plugins, to none", ("corpus", with_idle), ("corpus", six)),
        ("Six rules on ten times the corpus, to once", ("ten", six), ("corpus", six)),
    ];
    rows.into_iter().try_for_each(|(name, own, other)| bench.compare(name, ROUNDS, own, other))
}

pub fn javascript(bench: &Bench) -> Result<()> {
    workspace::write(&bench.path("npm/package.json"), b"{}")?;
    let npm =
        |line: &str| workspace::output(&mut bench.command(("npm", line))).context("the benchmark needs npm");
    npm(&format!("npm install --ignore-scripts --no-audit --no-fund {OXLINT}"))?;
    for (name, version, sources) in PACKAGES {
        npm(&format!("npm pack --silent {name}@{version}"))?;
        let folder = format!("scripts/{name}");
        fs::create_dir_all(bench.path(&folder))?;
        let unpack =
            format!("tar -xzf ../../npm/{name}-{version}.tgz --strip-components=2 package/{sources}");
        run(&mut bench.command((&folder, &unpack)))?;
    }
    let oxlint =
        "node ../npm/node_modules/.bin/oxlint -A all -D no-eval -D no-implied-eval -D no-new-func -f json .";
    bench.compare(
        "JavaScript and TypeScript, to oxlint",
        ROUNDS,
        ("scripts", &ours("--no-cache")),
        ("scripts", oxlint),
    )
}

pub fn slow_tools(bench: &Bench) -> Result<()> {
    let own = bench.measure(("corpus", &ours(&format!("--no-cache --select={SIX}"))), 0)?;
    let pyupgrade = "python -c __import__('pyupgrade._main')._main.main(['--py311-plus',*__import__('glob').glob('**/*.py',recursive=True)])";
    heading("Six rules, to");
    // pyupgrade rewrites its files, so it comes last.
    for (name, line) in [
        ("Bandit", "bandit -qr -t B307,B605 -f json ."),
        ("lib2to3, one fixer", "python -m lib2to3 --no-diffs -p -f except ."),
        ("pyupgrade", pyupgrade),
    ] {
        report(name, own, bench.measure(("corpus", line), 0)?);
    }
    Ok(())
}

fn idle_names() -> impl Iterator<Item = String> {
    (0..20).map(|number| format!("idle-{number}"))
}

/// Copies of a real component, whose manifest is overwritten with another name and triggers that never match.
fn write_idle_plugins(folder: &Path) -> Result<()> {
    let component = fs::read(root().join("plugins/dist/security.wasm"))?;
    let section = b"recoat-manifest";
    let Some(start) =
        component.windows(section.len()).rposition(|it| it == section).map(|at| at + section.len())
    else {
        bail!("the component has no manifest")
    };
    let mut values = serde_json::Deserializer::from_slice(&component[start..]).into_iter::<Value>();
    let (mut manifest, length) = (values.next().context("the manifest is empty")??, values.byte_offset());
    for name in idle_names() {
        manifest["name"] = name.as_str().into();
        for rule in manifest["rules"].as_array_mut().into_iter().flatten() {
            rule["triggers"] = json!([format!("{name}.{}", rule["id"].as_str().unwrap_or_default())]);
            rule["words"] = json!([format!("zz_{name}")]);
        }
        let text = manifest.to_string();
        ensure!(text.len() <= length, "the new manifest does not fit");
        let bytes = [
            &component[..start],
            text.as_bytes(),
            &vec![b' '; length - text.len()],
            &component[start + length..],
        ]
        .concat();
        workspace::write(&folder.join(format!("{name}.wasm")), &bytes)?;
    }
    Ok(())
}
