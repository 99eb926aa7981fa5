//! Tiny Python packages, and an index on a loopback port that serves them.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::{env, fs};

use serde_json::json;

use crate::server::{Answer, Asked, Server};
use crate::{Project, Ran, binary, prepared, python_with_pytest, repository};

#[derive(Clone)]
pub struct Wheel {
    name: String,
    version: String,
    tag: String,
    headers: Vec<String>,
    files: BTreeMap<String, String>,
}

impl Wheel {
    /// A package whose `__init__.py` is `source`. Its module has the package's name, with `_` for `-`.
    pub fn new(name: &str, version: &str, source: &str) -> Self {
        let files = [(format!("{}/__init__.py", name.replace('-', "_")), source.to_owned())].into();
        Self {
            name: name.into(),
            version: version.into(),
            tag: "py3-none-any".into(),
            headers: vec![],
            files,
        }
    }

    pub fn file(mut self, path: &str, text: &str) -> Self {
        self.files.insert(path.into(), text.into());
        self
    }

    pub fn requires(mut self, requirement: &str) -> Self {
        self.headers.push(format!("Requires-Dist: {requirement}"));
        self
    }

    pub fn requires_python(mut self, specifiers: &str) -> Self {
        self.headers.push(format!("Requires-Python: {specifiers}"));
        self
    }

    /// Such as `cp313-none-any`, for a wheel that only one Python can install.
    pub fn tag(self, tag: &str) -> Self {
        Self { tag: tag.into(), ..self }
    }

    /// Writes it into a folder, as `--find-links` wants it, and returns the file's name and SHA-256.
    pub fn write(&self, folder: &Path) -> (String, String) {
        fs::create_dir_all(folder).unwrap();
        let mut python = Command::new(python_with_pytest());
        python.args(["-I", "-c", include_str!("wheel.py")]).current_dir(folder);
        let mut python = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let Self { name, version, tag, headers, files } = self;
        let wheel = json!({"name": name, "version": version, "tag": tag, "headers": headers, "files": files});
        python.stdin.take().unwrap().write_all(wheel.to_string().as_bytes()).unwrap();
        let printed = Ran::from(python.wait_with_output().unwrap()).exits(0).stdout;
        let (file, digest) = printed.trim().split_once(' ').unwrap();
        (file.into(), digest.into())
    }
}

/// A file of the index.
struct Listed {
    package: String,
    /// Laid out by digest, as on the public index.
    path: String,
    link: String,
    bytes: Vec<u8>,
}

/// It stops when it is dropped.
pub struct Index {
    /// What `--index-url` takes.
    pub url: String,
    pub server: Server,
    listed: Arc<Mutex<Vec<Listed>>>,
}

/// Which installer is on the `PATH` of a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Installer {
    /// uv, with Poetry and pip-compile.
    Uv,
    /// None but the pip that comes with Python.
    Pip,
}

impl Index {
    pub fn new(wheels: &[Wheel]) -> Self {
        Self::guarded(wheels, |_| None)
    }

    /// `guard` sees each request first, and may answer in the index's place.
    pub fn guarded(
        wheels: &[Wheel],
        mut guard: impl FnMut(&Asked) -> Option<Answer> + Send + 'static,
    ) -> Self {
        let listed: Arc<Mutex<Vec<Listed>>> = Arc::default();
        let served = Arc::clone(&listed);
        let server =
            Server::http(move |asked| guard(asked).unwrap_or_else(|| answer(&served.lock().unwrap(), asked)));
        let index = Self { url: format!("{}/simple", server.url), server, listed };
        wheels.iter().for_each(|wheel| index.publish(wheel));
        index
    }

    pub fn publish(&self, wheel: &Wheel) {
        let folder = tempfile::tempdir().unwrap();
        let (file, digest) = wheel.write(folder.path());
        let path = format!("/packages/{}/{}/{}/{file}", &digest[..2], &digest[2..4], &digest[4..]);
        let python = wheel.headers.iter().find_map(|header| header.strip_prefix("Requires-Python: "));
        let python = python.map_or(String::new(), |specifiers| {
            format!(" data-requires-python=\"{}\"", specifiers.replace('<', "&lt;").replace('>', "&gt;"))
        });
        let link = format!("<a href=\"{path}#sha256={digest}\"{python}>{file}</a>\n");
        let bytes = fs::read(folder.path().join(file)).unwrap();
        self.listed.lock().unwrap().push(Listed { package: wheel.name.clone(), path, link, bytes });
    }

    /// Runs `recoat` as a user whose pip is set to this index.
    pub fn recoat(&self, project: &Project, installer: Installer, arguments: &[&str]) -> Command {
        let mut command = project.with_installer(binary(), installer);
        command.args(arguments).env("PIP_INDEX_URL", &self.url);
        command
    }

    /// Runs `uv`, `poetry` or `pip-compile` in the project, as to write its first lockfile. Poetry knows only the
    /// sources that pyproject.toml names.
    #[track_caller]
    pub fn tool(&self, project: &Project, command_line: &str) -> Ran {
        let mut words = command_line.split(' ');
        let mut command = project.with_installer(installers().join(words.next().unwrap()), Installer::Uv);
        command.args(words).env("PIP_INDEX_URL", &self.url).env("UV_DEFAULT_INDEX", &self.url);
        command.env("POETRY_VIRTUALENVS_CREATE", "false").env("UV_PYTHON_DOWNLOADS", "never");
        Ran::from(command.output().unwrap()).exits(0)
    }
}

fn answer(listed: &[Listed], asked: &Asked) -> Answer {
    if let Some(file) = listed.iter().find(|file| file.path == asked.path) {
        let body = if asked.method == "HEAD" { &[] } else { &file.bytes[..] };
        return Answer::new(200, body).header("Content-Length", &file.bytes.len().to_string());
    }
    let files = listed.iter().filter(|file| asked.path == format!("/simple/{}/", file.package));
    let links: String = files.map(|file| file.link.as_str()).collect();
    if links.is_empty() {
        return Answer::new(404, "");
    }
    Answer::new(200, format!("<!DOCTYPE html>\n<html><body>\n{links}</body></html>\n"))
        .header("Content-Type", "text/html")
}

/// The folder that holds uv, Poetry and pip-compile.
fn installers() -> PathBuf {
    prepared(repository().join("target/test-installers/bin"))
}

impl Project {
    /// A program with no index settings, whose home folder is [`Project::user_folder`] and whose `python3` has no
    /// virtualenv active.
    pub fn with_installer(&self, program: PathBuf, installer: Installer) -> Command {
        let mut command = self.program(program);
        for (name, _) in env::vars() {
            if ["PIP_", "UV_", "POETRY_", "XDG_", "PYENV_"].iter().any(|start| name.starts_with(start)) {
                command.env_remove(name);
            }
        }
        let python = Path::new(&python_with_pytest()).canonicalize().unwrap();
        let programs = self.outside().join("bin");
        fs::create_dir_all(&programs).unwrap();
        fs::create_dir_all(self.user_folder()).unwrap();
        _ = std::os::unix::fs::symlink(python, programs.join("python3"));
        let usual = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
        let usual = usual.into_iter().filter(|folder| !folder.join("uv").exists());
        let tools = (installer == Installer::Uv).then(installers);
        let path = env::join_paths([programs].into_iter().chain(tools).chain(usual)).unwrap();
        command.env("PATH", path).env("HOME", self.user_folder());
        command
    }

    /// Where a test puts the user's pip.conf, uv.toml or .netrc.
    pub fn user_folder(&self) -> PathBuf {
        self.outside().join("user")
    }
}
