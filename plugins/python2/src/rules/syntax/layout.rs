//! Which modules the project has, and what an import without dots finds among them in Python 2.

use recoat_sdk::prelude::*;

use super::bodies::variables;

/// The standard modules of Python 3 that a package may well have a namesake of.
const STANDARD: &str = "abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cgi \
    cmd code codecs collections concurrent configparser contextlib copy copyreg csv ctypes dataclasses datetime \
    dbm decimal difflib dis doctest email encodings enum errno fnmatch fractions functools gc getopt getpass \
    gettext glob gzip hashlib heapq hmac html http imp importlib inspect io ipaddress itertools json keyword \
    locale logging mailbox marshal math mimetypes multiprocessing numbers operator optparse os parser pathlib \
    pdb pickle pipes platform pprint profile queue quopri random re reprlib resource sched secrets select \
    selectors shelve shlex shutil signal site socket socketserver sqlite3 ssl stat statistics string struct \
    subprocess symbol sys sysconfig syslog tarfile tempfile test textwrap threading time timeit tkinter token \
    tokenize trace traceback types typing unicodedata unittest urllib uuid warnings wave weakref winreg \
    wsgiref xml xmlrpc zipfile zlib";

pub fn facts(file: &'static File) -> Vec<(String, String)> {
    let Some(stem) = file.path().strip_suffix(".py") else { return Vec::new() };
    let is_package = stem.rsplit('/').next() == Some("__init__");
    let path = if is_package { folder(file) } else { stem };
    let mut facts =
        vec![(format!("syntax:module:{path}"), if is_package { "package" } else { "" }.to_owned())];
    let module = file.module();
    let name = module.rsplit('.').next().unwrap_or(module);
    let is_nested = module.contains('.');
    if is_nested && (STANDARD.split(' ').any(|it| it == name) || module.split('.').next() == Some(name)) {
        let mut names: Vec<&str> = globals(file).map(|binding| binding.name.as_str()).collect();
        names.extend(file.root().subtree().filter(|it| it.is("wildcard_import")).map(Node::text));
        facts.push((format!("syntax:namesake:{path}"), names.join(" ")));
    }
    if is_package && file.is_python2() {
        let is_module = |name: &str, it: &Definition| {
            let spellings = [name.to_owned(), format!(".{name}"), format!("{module}.{name}")];
            it.kind == "delete"
                || it.value.is_some_and(|value| value.is("none") || value.text().contains("import_module"))
                || it.qualified.as_ref().is_some_and(|qualified| spellings.contains(qualified))
        };
        let others = globals(file)
            .filter(|binding| !binding.definitions.iter().all(|it| is_module(&binding.name, it)));
        let names: Vec<&str> = others.map(|binding| binding.name.as_str()).collect();
        facts.push((format!("syntax:attributes:{path}"), names.join(" ")));
    }
    facts
}

/// Each variable of the module, once.
fn globals(file: &'static File) -> impl Iterator<Item = &'static Binding> {
    variables(file.root()).filter(|it| it.scope().is("module")).filter_map(|name| {
        name.binding()
            .filter(|it| it.scope.is("module") && it.definitions.first().is_some_and(|it| it.node == name))
    })
}

fn folder(file: &File) -> &str {
    file.path().rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn fact(kind: &str, path: &str) -> &'static [project::Fact] {
    project::facts(&format!("syntax:{kind}:{path}"))
}

fn is_package(path: &str) -> bool {
    fact("module", path).iter().any(|fact| fact.value == "package")
}

/// The package that a file is in.
#[derive(Clone, Copy)]
pub struct Package {
    file: &'static File,
}

impl Package {
    pub fn of(file: &'static File) -> Option<Self> {
        is_package(folder(file)).then_some(Self { file })
    }

    fn path_of(self, dotted: &str) -> String {
        format!("{}/{}", folder(self.file), dotted.replace('.', "/")).trim_start_matches('/').to_owned()
    }

    /// Its full name, unless the project's own folder is part of that.
    pub fn name(self) -> Option<&'static str> {
        let module = Some(self.file.module()).filter(|_| !is_package(""))?;
        if self.is_init() { Some(module) } else { Some(module.rsplit_once('.')?.0) }
    }

    pub fn is_init(self) -> bool {
        self.file.path().rsplit('/').next() == Some("__init__.py")
    }

    /// Whether Python 2 finds a dotted name in this package.
    pub fn holds(self, dotted: &str) -> bool {
        match dotted.split_once('.') {
            Some((head, _)) if is_package(&self.path_of(head)) => {
                fact("namesake", &self.path_of(head)).is_empty() || self.has_module(dotted)
            }
            Some(_) => false,
            None => self.has_module(dotted),
        }
    }

    pub fn has_module(self, dotted: &str) -> bool {
        // A file that cannot be read gives no facts, and is there all the same.
        let path = self.path_of(dotted);
        let is_unread = || {
            index::locate(self.file, &format!(".{dotted}"))
                .is_some_and(|found| found.path == format!("{path}.py"))
        };
        !fact("module", &path).is_empty() || is_unread()
    }

    /// Whether an import of `name`, from which the file takes `wanted`, is meant for the module of that name
    /// outside the package. That happens once the import has been ported, or added by a fix.
    pub fn means_outer(self, name: &str, wanted: &[&str]) -> bool {
        let path = self.path_of(name);
        let Some(defined) = fact("namesake", &path).first() else { return false };
        if self.file.path().strip_suffix(".py") == Some(&path) {
            return true;
        }
        let defines = |word: &str| defined.value.split(' ').any(|it| it == word);
        if wanted.iter().any(|word| defines(word) || self.has_module(&format!("{name}.{word}"))) {
            return false;
        }
        !((wanted.is_empty() || defines("*")) && self.file.is_plainly_python2())
    }

    /// Whether `__init__.py` gives the name of one of the package's modules to something else.
    pub fn hides(self, name: &str) -> bool {
        fact("attributes", folder(self.file)).iter().any(|fact| fact.value.split(' ').any(|it| it == name))
    }
}
