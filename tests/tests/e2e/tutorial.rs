//! Runs docs/tutorial.md word for word. A block tagged `sh` is for everyone and `sh LANG` for one
//! language. The lines of a `text` block are printed by the block before it, and `...` stands for anything.

use std::net::TcpListener;
use std::process::Command;
use std::{env, fs};

use recoat_tests::{Project, Ran, binary};

use crate::authoring::shared_target;

const PAGE: &str = include_str!("../../../docs/tutorial.md");
/// Parts the output of one block from the next's.
const BREAK: &str = "=== next block";

/// The page up to a heading.
fn before(heading: &str) -> &'static str {
    PAGE.split_once(heading).unwrap().0
}

/// Each block of commands, with the lines that it prints.
fn steps(page: &'static str, language: &str) -> Vec<(String, Vec<&'static str>)> {
    let (mut steps, mut lines) = (Vec::<(String, Vec<&str>)>::new(), page.lines());
    while let Some(opening) = lines.find(|line| line.starts_with("```")) {
        let tag = opening.trim_start_matches('`');
        let fence = &opening[..opening.len() - tag.len()];
        let body: Vec<&str> = lines.by_ref().take_while(|line| *line != fence).collect();
        match tag.split_once(' ').unwrap_or((tag, language)) {
            ("sh", own) if own == language => steps.push((body.join("\n"), Vec::new())),
            ("sh", "rust" | "python" | "js") => {}
            ("text", _) => steps.last_mut().unwrap().1.extend(body),
            _ => panic!("nothing would test the block tagged {tag:?}"),
        }
    }
    steps
}

fn shows(output: &str, expected: &str) -> bool {
    let fits = |line| expected.split("...").try_fold(line, |rest: &str, part| Some(rest.split_once(part)?.1));
    output.lines().any(|line| fits(line).is_some())
}

fn follow(page: &'static str, language: &str) -> Project {
    let (project, steps) = (Project::new(&[]), steps(page, language));
    let bin = project.outside().join("bin");
    fs::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(binary().canonicalize().unwrap(), bin.join("recoat")).unwrap();
    let path = env::join_paths([bin].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())));
    let has_registry = Command::new("docker-registry").arg("--version").output().is_ok();
    assert!(has_registry, "docker-registry is missing; `apt-get install docker-registry`");
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();

    // The trap stops the registry if a step fails.
    let mut script = "exec 2>&1; set -eo pipefail; trap 'jobs -pr | xargs -r kill || true' EXIT\n".to_owned();
    script.extend(steps.iter().map(|(commands, _)| format!("{commands}\necho '{BREAK}'\n")));
    let mut bash = project.program("bash");
    bash.args(["-c", &script]).env("PATH", path.unwrap());
    bash.env("CARGO_TARGET_DIR", shared_target());
    bash.env("REGISTRY_PORT", port.to_string()).env("NO_COLOR", "1");
    let ran = Ran::from(bash.output().unwrap()).exits(0);

    assert_eq!(ran.stdout.matches(BREAK).count(), steps.len());
    for ((commands, expected), output) in steps.iter().zip(ran.stdout.split(BREAK)) {
        for line in expected {
            assert!(shows(output, line), "these commands:\n{commands}\nprint no {line:?}:\n{output}");
        }
    }
    project
}

fn follow_to_the_end(language: &str) {
    let lock = follow(PAGE, language).read("recoat.lock");
    for name in ["acme", "team"] {
        assert!(lock.lines().any(|line| shows(line, &format!("oci://127.0.0.1:.../{name}"))), "{lock}");
    }
}

/// Every line counts, except those of a here-document, and so does each command that is chained to another.
fn count_commands(block: &str) -> usize {
    let (mut lines, mut count) = (block.lines(), 0);
    while let Some(line) = lines.next() {
        count += 1 + line.matches([';', '|', '&']).count() + line.matches("$(").count();
        if line.ends_with("<<'EOF'") {
            lines.find(|line| *line == "EOF");
        }
    }
    count
}

#[test]
fn five_commands_lead_from_nothing_to_a_pinned_table() {
    let opening = before("\n## Migrate with it");
    let blocks = steps(opening, "table");
    assert_eq!(blocks.iter().map(|(commands, _)| count_commands(commands)).sum::<usize>(), 5);
    let pins = follow(opening, "table").run(&["plugin", "list", "--format=json"]).exits(0).json();
    assert_eq!([&pins["plugins"][0]["source"], &pins["plugins"][0]["state"]], ["acme/acme.toml", "ok"]);
}

#[test]
fn in_rust() {
    follow_to_the_end("rust");
}

#[test]
fn in_python() {
    follow_to_the_end("python");
}

#[test]
fn in_javascript() {
    follow_to_the_end("js");
}
