//! `recoat upgrade` builds Python environments with real installers, from an index of tiny wheels.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs};

use recoat_tests::server::Answer;
use recoat_tests::wheels::{Index, Installer, Wheel};
use recoat_tests::{Project, Ran, binary, python311, python313};

const UPGRADE: [&str; 4] = ["upgrade", "acme==2.0", "--install", "--apply"];
const APP: &str = "import acme\nimport calm\n\n\ndef greet():\n    return acme.hello() + calm.MARK\n";
const TEST: &str = "import unittest\n\nimport app\n\n\nclass Greeting(unittest.TestCase):\n    \
    def test_greets(self):\n        self.assertEqual(app.greet(), 'hello!')\n";
const PYPROJECT: &str = "[project]\nname = \"app\"\nversion = \"1.0\"\nrequires-python = \">=3.9\"\n\
    dependencies = [\n    \"acme>=1.0,<2\",  # greets\n    \"calm\",\n]\n";

/// It uses the module that acme 2.0 moves, so its upgrade needs a fix that no rule knows.
const BROKEN_APP: &str =
    "import calm\nfrom acme.old import wave\n\n\ndef greet():\n    return wave() + calm.MARK\n";

fn acme(version: &str) -> Wheel {
    let module = if version.starts_with('1') { "acme/old.py" } else { "acme/new.py" };
    Wheel::new("acme", version, "import base\n\n\ndef hello():\n    return 'hello'\n")
        .file(module, "def wave():\n    return 'hello'\n")
}

fn calm(version: &str, mark: &str) -> Wheel {
    Wheel::new("calm", version, &format!("MARK = '{mark}'\n"))
}

/// What a project was first installed from.
fn first_releases() -> Vec<Wheel> {
    vec![acme("1.0").requires("base"), Wheel::new("base", "1.0", ""), calm("1.0", "!")]
}

/// acme 2.0 needs base 1.2. The tests fail if any package goes further than it must.
fn later_releases() -> Vec<Wheel> {
    let base = |version| Wheel::new("base", version, "");
    let broken = |name, version| Wheel::new(name, version, "raise ImportError('too far')\n");
    vec![
        acme("2.0").requires("base>=1.2"),
        broken("acme", "2.1"),
        base("1.1"),
        base("1.2"),
        broken("base", "1.3"),
        calm("2.0", "?"),
    ]
}

fn all_releases() -> Vec<Wheel> {
    [first_releases(), later_releases()].concat()
}

fn project_with(files: &[(&str, &str)]) -> Project {
    Project::new(&[&[("app.py", APP), ("test_app.py", TEST)], files].concat())
}

fn pinned_project() -> Project {
    project_with(&[("requirements.txt", "acme==1.0  # greets\nbase==1.0\ncalm==1.0\n")])
}

fn run(mut command: Command) -> Ran {
    command.output().unwrap().into()
}

/// Locks the project while only the first releases are out.
fn lock_and_wait(project: &Project, index: &Index, command_line: &str) {
    index.tool(project, command_line);
    later_releases().iter().for_each(|wheel| index.publish(wheel));
}

#[track_caller]
fn assert_locks(lock: &str, versions: &[(&str, &str)]) {
    for (name, version) in versions {
        assert!(
            lock.contains(&format!("name = \"{name}\"\nversion = \"{version}\"")),
            "no {name} {version} in:\n{lock}"
        );
    }
}

/// Runs an upgrade of a project whose code the new release breaks.
#[track_caller]
fn mend_and_upgrade(project: &Project, command: Command) -> Ran {
    project.write("app.py", BROKEN_APP);
    let ran = run(command).exits(0);
    assert_eq!(project.read("app.py"), BROKEN_APP.replace("acme.old", "acme.new"));
    ran
}

const LEAST: [(&str, &str); 3] = [("acme", "2.0"), ("base", "1.2"), ("calm", "1.0")];

fn upgrades_requirements(installer: Installer) {
    let (project, index) = (pinned_project(), Index::new(&all_releases()));
    let name = if installer == Installer::Uv { "with uv" } else { "with pip" };
    mend_and_upgrade(&project, index.recoat(&project, installer, &UPGRADE)).says(name);
    assert_eq!(project.read("requirements.txt"), "acme==2.0  # greets\nbase==1.2\ncalm==1.0\n");
    assert_eq!(project.files().len(), 3);
}

#[test]
fn uv_upgrades_a_requirements_file_and_raises_others_only_as_far_as_it_must() {
    upgrades_requirements(Installer::Uv);
}

#[test]
fn pip_alone_does_the_same() {
    upgrades_requirements(Installer::Pip);
}

#[test]
fn a_uv_project_gets_a_lockfile_that_uv_accepts() {
    let (project, index) = (project_with(&[("pyproject.toml", PYPROJECT)]), Index::new(&first_releases()));
    lock_and_wait(&project, &index, "uv lock");
    mend_and_upgrade(&project, index.recoat(&project, Installer::Uv, &UPGRADE));
    assert_eq!(project.read("pyproject.toml"), PYPROJECT.replace(">=1.0,<2", ">=2.0,<3"));
    assert_locks(&project.read("uv.lock"), &LEAST);
    index.tool(&project, "uv lock --check");
}

#[test]
fn a_mirror_stays_out_of_the_lockfile() {
    let (project, index) = (project_with(&[("pyproject.toml", PYPROJECT)]), Index::new(&first_releases()));
    lock_and_wait(&project, &index, "uv lock");
    let (mirror, requests) = (Index::new(&all_releases()), index.server.asked().len());
    run(mirror.recoat(&project, Installer::Uv, &UPGRADE)).exits(0);
    assert_eq!(index.server.asked().len(), requests);
    let lock = project.read("uv.lock");
    assert_locks(&lock, &LEAST);
    assert!(!lock.contains(&mirror.server.url), "{lock}");
    index.tool(&project, "uv sync --locked");
}

#[test]
fn a_poetry_project_gets_a_lockfile_that_poetry_accepts() {
    let index = Index::new(&first_releases());
    let manifest = format!(
        "[tool.poetry]\npackage-mode = false\n\n[tool.poetry.dependencies]\npython = \"^3.9\"\nacme = \"^1.0\"  # greets\n\
         calm = \"*\"\n\n[[tool.poetry.source]]\nname = \"own\"\nurl = \"{}\"\n",
        index.url
    );
    let project = project_with(&[("pyproject.toml", &manifest)]);
    lock_and_wait(&project, &index, "poetry lock");
    let mut command = index.recoat(&project, Installer::Uv, &UPGRADE);
    command.env_remove("PIP_INDEX_URL");
    mend_and_upgrade(&project, command);
    assert_eq!(project.read("pyproject.toml"), manifest.replace("^1.0", "^2.0"));
    assert_locks(&project.read("poetry.lock"), &LEAST);
    index.tool(&project, "poetry check --lock");
}

#[test]
fn compiled_requirements_are_written_by_their_tool_and_keep_their_header() {
    for command_line in [
        "pip-compile --quiet --generate-hashes --no-emit-index-url --strip-extras",
        "uv pip compile requirements.in --generate-hashes -o requirements.txt",
    ] {
        let project = project_with(&[("requirements.in", "acme<2\ncalm\n")]);
        let index = Index::new(&first_releases());
        lock_and_wait(&project, &index, command_line);
        let before = project.read("requirements.txt");
        run(index.recoat(&project, Installer::Uv, &UPGRADE)).exits(0);
        assert_eq!(project.read("requirements.in"), "acme<3\ncalm\n");
        let after = project.read("requirements.txt");
        assert_eq!(after.split("acme==2.0").next(), before.split("acme==1.0").next());
        assert!(after.contains("base==1.2 \\\n    --hash=") && after.contains("calm==1.0"), "{after}");
        assert!(!after.contains(&index.server.url), "{after}");
    }
}

#[test]
fn a_new_python_raises_only_what_cannot_run_there() {
    let for_python = |version, tag: &str| acme(version).requires("base").tag(&format!("{tag}-none-any"));
    let acmes = [
        for_python("1.0", "cp311"),
        for_python("1.1", "cp311"),
        for_python("1.2", "cp313"),
        for_python("1.3", "cp313"),
    ];
    // Every Python installs these, but 3.13 imports only the last two.
    let base = |version, source| Wheel::new("base", version, source);
    let bases = [base("1.0", "import imp"), base("1.1", "import imp"), base("1.2", ""), base("1.3", "")];
    let index = Index::new(&[&acmes[..], &bases, &[calm("1.0", "!"), calm("2.0", "?")]].concat());
    let project = pinned_project();
    project.write(".python-version", "3.11\n");
    let upgrade = |target| {
        let mut command = index.recoat(&project, Installer::Uv, &["upgrade", target, "--install", "--apply"]);
        let path = command.get_envs().find(|(name, _)| *name == "PATH").unwrap().1.unwrap().to_owned();
        let pythons =
            [python311(), python313()].map(|python| Path::new(&python).parent().unwrap().to_owned());
        command.env("PATH", env::join_paths(pythons.into_iter().chain(env::split_paths(&path))).unwrap());
        run(command)
    };
    upgrade("python3.29").exits(2).says("found no Python 3.29");
    upgrade("python3.13").exits(0);
    assert_eq!(project.read("requirements.txt"), "acme==1.2  # greets\nbase==1.2\ncalm==1.0\n");
    assert_eq!(project.read(".python-version"), "3.13\n");
}

#[test]
fn a_projects_own_folder_of_wheels_needs_no_index() {
    let options = "--no-index\n--find-links wheels\n";
    let project = project_with(&[
        ("requirements.txt", &format!("{options}-r base.txt\n")),
        ("base.txt", "acme==1.0\nbase==1.2\ncalm==1.0\n"),
    ]);
    all_releases().iter().for_each(|wheel| _ = wheel.write(&project.root().join("wheels")));
    let index = Index::new(&[]);
    for installer in [Installer::Uv, Installer::Pip] {
        run(index.recoat(&project, installer, &["upgrade", "acme<2.1", "--install"]))
            .exits(0)
            .says("acme from 1.0 to 2.0");
    }
    assert!(index.server.asked().is_empty());
}

#[test]
fn a_conflict_gives_the_resolvers_reason_and_changes_nothing() {
    let capped = calm("1.0", "!").requires("acme<2");
    let index = Index::new(&[acme("1.0"), acme("2.0"), Wheel::new("base", "1.0", ""), capped]);
    let project = pinned_project();
    let before = project.files();
    let ran = run(index.recoat(&project, Installer::Uv, &UPGRADE)).says("calm depend on acme<2");
    assert_ne!(ran.code, 0);
    run(index.recoat(&project, Installer::Uv, &["upgrade", "acmee", "--install"]))
        .exits(2)
        .says("did you mean acme?");
    assert_eq!(project.files(), before);
}

#[test]
fn nothing_is_fetched_without_leave() {
    let (project, index) = (pinned_project(), Index::new(&all_releases()));
    run(index.recoat(&project, Installer::Uv, &["upgrade", "acme==2.0", "--apply"]))
        .exits(2)
        .says("--install");
    assert!(index.server.asked().is_empty());
}

#[test]
fn the_users_environment_is_only_read_and_decides_the_old_versions() {
    let (project, index) = (project_with(&[("requirements.txt", "acme<2\n")]), Index::new(&first_releases()));
    index.tool(&project, "uv venv");
    lock_and_wait(&project, &index, "uv pip install acme calm");
    let mut before = project.files();
    // No manifest names calm, and only its old version passes.
    run(index.recoat(&project, Installer::Uv, &UPGRADE)).exits(0);
    before.insert(project.root().join("requirements.txt"), "acme<3\n".into());
    assert!(project.files() == before);
    run(index.recoat(&project, Installer::Uv, &UPGRADE)).exits(0).says("No file has to change for acme 2.0.");
}

#[test]
fn the_project_is_imported_from_its_copy_with_its_metadata_and_scripts() {
    let test = "import subprocess\nimport unittest\nfrom importlib import metadata\n\nimport app\n\n\n\
        class Installed(unittest.TestCase):\n    def test_is_installed(self):\n        \
        self.assertEqual(metadata.version('app'), '1.0')\n        \
        self.assertEqual(subprocess.run(['greet'], capture_output=True, text=True).stderr, 'hello!\\n')\n";
    let manifest = PYPROJECT.replace("\"calm\"", "\"calm==1.0\", \"base==1.0\"")
        + "scripts = { greet = \"app:greet\" }\n";
    let project =
        Project::new(&[("src/app/__init__.py", APP), ("test_app.py", test), ("pyproject.toml", &manifest)]);
    // A plugin requires the project, whose release must not take the copy's place.
    project.write("requirements-test.txt", "plugin\n");
    let others = [
        Wheel::new("plugin", "1.0", "").requires("app"),
        Wheel::new("app", "0.9", "raise ImportError('stale')\n"),
    ];
    let index = Index::new(&[&all_releases()[..], &others].concat());
    let report = run(index.recoat(&project, Installer::Uv, &[&UPGRADE[..], &["--format", "json"]].concat()))
        .exits(0)
        .json();
    assert_eq!(report["tests"]["reference"]["passed"], 1, "{report:#}");
}

#[test]
fn a_build_that_computes_the_dependencies_gives_only_the_projects_own() {
    let backend = r#"import zipfile

FILES = {
    "METADATA": "Metadata-Version: 2.1\nName: app\nVersion: 1.0\nProvides-Extra: testing\n"
    "Requires-Dist: calm==1.0; extra == 'testing'\n",
    "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "RECORD": "",
}


def build_editable(folder, *_, **__):
    with zipfile.ZipFile(folder + "/app-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in FILES.items():
            wheel.writestr("app-1.0.dist-info/" + name, text)
    return "app-1.0-py3-none-any.whl"
"#;
    let manifest = "[build-system]\nrequires = []\nbuild-backend = \"backend\"\nbackend-path = [\".\"]\n\n\
        [project]\nname = \"app\"\ndynamic = [\"version\", \"dependencies\", \"optional-dependencies\"]\n";
    let project = project_with(&[
        ("pyproject.toml", manifest),
        ("backend.py", backend),
        ("requirements.txt", "acme==1.0\nbase==1.0\n"),
    ]);
    // Python 3.11 brings a setuptools whose own `testing` extra names much that this index lacks.
    let (index, python) = (Index::new(&all_releases()), python311());
    run(index.recoat(&project, Installer::Uv, &[&UPGRADE[..], &["--python", &python]].concat()))
        .exits(0)
        .says("passes 1 of the 1");
}

#[test]
fn a_login_from_pip_conf_is_used_but_neither_shown_nor_given_to_a_build() {
    // The build backend fails with all that it can find of the user's settings.
    let backend = "import os, pathlib\nhome = pathlib.Path(os.environ['HOME'])\n\
        texts = [file.read_text() for file in home.rglob('*') if file.is_file()] + list(os.environ.values())\n\
        raise SystemExit('login seen' if any('s3cret' in text for text in texts) else 'no login seen')\n";
    let manifest = "[build-system]\nrequires = []\nbuild-backend = \"backend\"\nbackend-path = [\".\"]\n\n\
        [project]\nname = \"app\"\ndynamic = [\"version\"]\n";
    let index = Index::guarded(&all_releases(), |asked| {
        let is_known = asked.header("authorization") == Some("Basic YW5uOnMzY3JldA==");
        (!is_known).then(|| Answer::new(401, "").header("WWW-Authenticate", "Basic"))
    });
    let project = pinned_project();
    project.write("pyproject.toml", manifest);
    project.write("backend.py", backend);
    let mut command = project.with_installer(binary(), Installer::Uv);
    let folder = project.user_folder().join(".config/pip");
    fs::create_dir_all(&folder).unwrap();
    fs::write(
        folder.join("pip.conf"),
        format!("[global]\nindex-url = {}\n", index.url.replace("//", "//ann:s3cret@")),
    )
    .unwrap();
    command.args(UPGRADE);
    let ran = run(command).exits(0).says("no login seen");
    assert!(!(ran.stdout + &ran.stderr).contains("s3cret"));
    assert!(project.read("requirements.txt").starts_with("acme==2.0"));
}

#[test]
fn a_kill_during_an_install_loses_nothing_and_a_finished_environment_is_reused() {
    let (reached, waiting) = mpsc::channel();
    let (release, released) = mpsc::channel::<()>();
    let project = pinned_project();
    let shelves = project.home().join("cache/environments/1");
    let index = Index::guarded(&all_releases(), move |asked| {
        // The second environment is the new one. Once it exists, the resolving is over and the install has begun.
        let children = |folder: &Path| {
            Vec::from_iter(fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()))
        };
        let mut environments =
            children(&shelves).into_iter().flat_map(|store| children(&store.join("shelf")));
        let is_empty = |folder: &Path| {
            folder.join("pyvenv.cfg").exists()
                && children(&folder.join("lib"))
                    .iter()
                    .all(|python| children(&python.join("site-packages")).is_empty())
        };
        if asked.path.contains("acme-2.0")
            && environments.any(|folder| is_empty(&folder))
            && reached.send(()).is_ok()
        {
            _ = released.recv();
        }
        None
    });
    let before = project.files();
    let mut child = index
        .recoat(&project, Installer::Uv, &UPGRADE)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let has_begun = waiting.recv_timeout(Duration::from_secs(180));
    child.kill().unwrap();
    child.wait().unwrap();
    has_begun.expect("the new environment's install did not begin");
    drop((waiting, release));
    assert_eq!(project.files(), before);

    let again = run(index.recoat(&project, Installer::Uv, &UPGRADE)).exits(0);
    assert!(!again.stderr.contains("Getting the project's dependencies"), "{}", again.stderr);
    assert_eq!(project.read("requirements.txt"), "acme==2.0  # greets\nbase==1.2\ncalm==1.0\n");
}
