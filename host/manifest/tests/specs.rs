//! Runs the cases in `specs/`. Each is a line `=== PATH COMMAND...`, the input, a line `---`, and what is expected.

use recoat_manifest::{
    Error, Floor, add, adopt_python, is_compiled, is_manifest, move_for_python, move_to, read, start_list,
};

/// The Python on which the cases' packages move.
const PYTHON: (u32, u32) = (3, 12);

fn run(path: &str, command: &str, text: &str) -> Result<Option<String>, Error> {
    let (verb, rest) = command.split_once(' ').unwrap_or((command, ""));
    match verb {
        "raise" | "allow" => {
            let (name, version) = rest.split_once(' ').unwrap();
            move_to(
                path,
                text,
                name,
                version,
                if verb == "raise" { Floor::Raise } else { Floor::Keep },
                PYTHON,
            )
        }
        "split" => move_for_python(path, text, "acme", rest, (3, 13)),
        "add" => add(path, text, rest),
        "start" => start_list(path, text, rest),
        "adopt" => adopt_python(path, text, (3, 13), rest == "alone"),
        "compiled" => Ok(is_compiled(path, text).map(|compiled| format!("{compiled:?}\n"))),
        _ => summary(path, text).map(Some),
    }
}

fn summary(path: &str, text: &str) -> Result<String, Error> {
    let manifest = read(path, text)?;
    let mut lines = Vec::from_iter(manifest.declared.iter().map(|declared| {
        let notes = [
            (!declared.applies_to(PYTHON), " (not here)"),
            (!declared.is_from_index, " (no index)"),
            (declared.is_conditional, " (conditional)"),
        ];
        let notes = String::from_iter(notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)));
        format!("{} {:?} {}{notes}\n", declared.line, declared.group, declared.requirement)
    }));
    lines.extend(
        manifest.includes.iter().map(|include| format!("include {:?} {}\n", include.group, include.path)),
    );
    lines.extend(manifest.arguments.iter().map(|words| format!("arguments {words:?}\n")));
    lines.extend(manifest.computed.iter().map(|line| format!("computed {line}\n")));
    Ok(lines.concat())
}

fn outcome(path: &str, command: &str, text: &str) -> String {
    match run(path, command, text) {
        Ok(result) => result.unwrap_or("nothing\n".into()),
        Err(error) => format!("error: {error}\n"),
    }
}

/// Each case is also run as Windows saves it, and each edit is made a second time.
fn check(spec: &str) {
    let mut faults = Vec::new();
    let mut expect = |header: &str, found: String, expected: &str| {
        faults.extend(
            (found != expected).then(|| format!("=== {header}\n{found}--- was expected as\n{expected}")),
        );
    };
    for case in spec.split("=== ").skip(1) {
        let (header, body) = case.split_once('\n').unwrap();
        let ((path, command), (input, expected)) =
            (header.split_once(' ').unwrap(), body.split_once("---\n").unwrap());
        expect(header, outcome(path, command, input), expected);
        let is_edit = !["read", "compiled"].contains(&command)
            && !expected.starts_with("error: ")
            && expected != "nothing\n";
        let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let saved = if is_edit { on_windows(expected) } else { expected.to_owned() };
        expect(&format!("{header}, on Windows"), outcome(path, command, &on_windows(input)), &saved);
        if is_edit {
            expect(&format!("{header}, again"), outcome(path, command, expected), "nothing\n");
        }
        // A file that is cut off anywhere may be refused, but must not cause a panic.
        input.char_indices().for_each(|(end, _)| drop(run(path, command, &input[..end])));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn requirements_files() {
    check(include_str!("specs/requirements.spec"));
}

#[test]
fn pyproject_and_pipfile() {
    check(include_str!("specs/toml.spec"));
}

#[test]
fn setuptools() {
    check(include_str!("specs/setuptools.spec"));
}

fn in_poetry(name: &str, range: &str) -> String {
    format!("[tool.poetry.dependencies]\n{name} = \"{range}\"\n")
}

#[test]
fn a_range_moves_in_its_own_style() {
    for (before, allowing, raised) in [
        ("*", "*", ">=2.3.1"),
        ("1.4", "2.3.1", "2.3.1"),
        ("== 1.4", "== 2.3.1", "== 2.3.1"),
        ("==1.*", "==2.*", "==2.*"),
        ("==2.3.1+cpu", "==2.3.1+cpu", "==2.3.1+cpu"),
        (">=1.4", ">=1.4", ">=2.3.1"),
        (">1.4", ">1.4", ">=2.3.1"),
        (">=3", ">=2.3.1", ">=2.3.1"),
        (">=1.4, <2.0", ">=1.4, <3.0", ">=2.3.1, <3.0"),
        ("<1.5,>=1.4", "<2.4,>=1.4", "<2.4,>=2.3.1"),
        (">=1.4 <=1.9", ">=1.4 <=2.3.1", ">=2.3.1 <=2.3.1"),
        ("<2", "<3", ">=2.3.1,<3"),
        (">=1,!=1.5,!=2.3.*,!=2.5", ">=1,!=1.5,!=2.5", ">=2.3.1,!=2.5"),
        ("~=1.4", "~=2.3", "~=2.3"),
        ("~=2.0.0", "~=2.3.1", "~=2.3.1"),
        ("^1.4", "^2.3.1", "^2.3.1"),
        ("^2.0", "^2.0", "^2.3.1"),
        ("~1", "~2", "~2"),
        ("~2.1", "~2.3.1", "~2.3.1"),
        ("^0.9 || ^1.4", "^0.9 || ^1.4 || ^2.3.1", "^2.3.1"),
        ("^1.4|^2|^3", "^1.4|^2|^3", "^2.3.1 || ^3"),
    ] {
        let text = in_poetry("acme", before);
        for (floor, after) in [(Floor::Keep, allowing), (Floor::Raise, raised)] {
            let moved = move_to("pyproject.toml", &text, "acme", "2.3.1", floor, PYTHON).unwrap();
            assert_eq!(moved, (after != before).then(|| in_poetry("acme", after)), "{before} {floor:?}");
        }
    }
}

#[test]
fn a_range_of_pythons_loses_old_ones_only_when_asked() {
    for (before, widened, alone) in [
        (">=3.8", ">=3.8", ">=3.13"),
        ("^3.8", "^3.8", "^3.13"),
        (">=3.8, <3.12", ">=3.8, <3.14", ">=3.13, <3.14"),
        (">=3.8,<=3.13", ">=3.8,<3.14", ">=3.13,<3.14"),
        (">=3.8,<4", ">=3.8,<4", ">=3.13,<4"),
        ("~3.9", ">=3.9,<3.14", ">=3.13,<3.14"),
        ("==3.11.*", ">=3.11,<3.14", ">=3.13,<3.14"),
        ("3.13.1", "3.13.1", "3.13.1"),
        (">=2.7,!=3.0.*,!=3.13.*", ">=2.7,!=3.0.*", ">=3.13"),
        ("~2.7 || ^3.6", "~2.7 || ^3.6", "^3.13"),
    ] {
        let text = in_poetry("python", before);
        for (drop_older, after) in [(false, widened), (true, alone)] {
            let adopted = adopt_python("pyproject.toml", &text, (3, 13), drop_older).unwrap();
            assert_eq!(
                adopted,
                (after != before).then(|| in_poetry("python", after)),
                "{before} {drop_older}"
            );
        }
    }
}

#[test]
fn odd_line_ends_stay_as_they_are() {
    let raise = |text| move_to("requirements.txt", text, "b", "2", Floor::Raise, PYTHON).unwrap().unwrap();
    assert_eq!(raise("a\r\nb\nc\r\n"), "a\r\nb>=2\nc\r\n");
    assert_eq!(raise("a\rb==1\rc"), "a\rb==2\rc");
    assert_eq!(add("requirements.txt", "a\r\nb", "c").unwrap().unwrap(), "a\r\nb\r\nc\r\n");
}

#[test]
fn a_manifest_is_known_by_its_name() {
    for path in
        ["a/pyproject.toml", "Pipfile", "dev-requirements.in", "requirements/test.txt", "constraints.txt"]
    {
        assert!(is_manifest(path), "{path}");
    }
    for path in
        ["uv.lock", "MANIFEST.in", "requirements/README.txt", "requirements.md", "requirements/a/notes.txt"]
    {
        assert!(!is_manifest(path), "{path}");
    }
}
