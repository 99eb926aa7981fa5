//! One config file with its lock, and the copies on this machine of what it pins. No network is used.

use std::path::{Path, PathBuf};

use recoat_plugin::{Capabilities, Origin, Plugin};
use recoat_project::Project;
use recoat_registry::{Source, is_table};

use crate::disk;
use crate::error::{Error, PinError};
use crate::home::Home;
use crate::lock::Lock;
use crate::pin::{Digest, Pin, Subject};
use crate::settings::file::Settings;
use crate::settings::options::Options;
use crate::settings::shared::Grant;

pub(crate) const VENDOR: &str = ".recoat/vendor";

pub(crate) struct Scope {
    /// `None` for the user's own config.
    pub project: Option<Project>,
    pub settings: Settings,
    pub(super) lock: Lock,
    pub(super) home: Home,
}

/// A place where a pinned file may be kept.
pub(super) struct Place {
    pub path: PathBuf,
    /// What to do if the bytes there are wrong.
    remedy: &'static str,
}

/// A plugin that the policies have yet to admit.
pub(crate) struct Candidate {
    pub path: PathBuf,
    pub plugin: Plugin,
    pub signature: Option<String>,
}

impl Scope {
    pub fn of_user(home: &Home) -> Result<Self, Error> {
        Self::new(None, Settings::of_user(&home.config)?, home)
    }

    pub fn of_project(root: &Path, home: &Home) -> Result<Self, Error> {
        let project = Project::open(root, &[])?;
        let settings = Settings { shared: Settings::of_project(&project)?, ..Settings::default() };
        Self::new(Some(project), settings, home)
    }

    fn new(project: Option<Project>, settings: Settings, home: &Home) -> Result<Self, Error> {
        let mut scope = Self { project, settings, lock: Lock::default(), home: home.clone() };
        let path = scope.file("lock")?;
        if let Some(bytes) = disk::read(&path)? {
            scope.lock = Lock::parse(&path, &bytes)?;
        }
        Ok(scope)
    }

    /// `recoat.toml` or `recoat.lock`, or the user's `config.toml` or `config.lock`.
    pub(super) fn file(&self, extension: &str) -> Result<PathBuf, Error> {
        match &self.project {
            Some(project) => disk::inside(project, &Path::new("recoat").with_extension(extension)),
            None => {
                // People keep these as symlinks to their dotfiles.
                let path = self.home.config.with_extension(extension);
                Ok(path.canonicalize().unwrap_or(path))
            }
        }
    }

    pub(super) fn pins(&self) -> impl Iterator<Item = (Subject<'_>, &Pin)> {
        let plugins = self.settings.shared.pins.iter().map(|(name, pin)| (Subject::Plugin(name), pin));
        self.settings.shared.policy.iter().map(|pin| (Subject::Policy, pin)).chain(plugins)
    }

    pub(super) fn pin(&self, subject: Subject) -> Option<&Pin> {
        self.pins().find(|(it, _)| *it == subject).map(|(_, pin)| pin)
    }

    pub(super) fn grants(&self, subject: Subject) -> Option<&Capabilities> {
        let Subject::Plugin(name) = subject else { return None };
        match self.settings.shared.grants.get(name)? {
            Grant::Paths(paths) => Some(paths),
            Grant::Requested => None,
        }
    }

    pub(super) fn signature(&self, subject: Subject, pin: &Pin) -> Option<&str> {
        self.lock.find(subject, &pin.sha256)?.signature.as_deref()
    }

    pub(super) fn cached(&self, sha256: &Digest) -> PathBuf {
        self.home.cache.join("pinned").join(sha256.as_str())
    }

    /// Where a vendored copy would be. The name holds the digest, so that old and new can both exist.
    pub(super) fn vendored(&self, subject: Subject, sha256: &Digest) -> Result<Vec<PathBuf>, Error> {
        let Some(project) = &self.project else { return Ok(Vec::new()) };
        let (name, extensions) = match subject {
            Subject::Plugin(name) => (name, &["wasm", "yml", "toml"][..]),
            Subject::Policy => ("policy", &["toml"][..]),
        };
        let path = |extension| format!("{VENDOR}/{name}-{:.16}.{extension}", sha256.as_str());
        extensions.iter().map(|extension| disk::inside(project, Path::new(&path(extension)))).collect()
    }

    /// The source itself, if it is a file of the project.
    pub(super) fn own_file(&self, source: &Source) -> Result<Option<PathBuf>, Error> {
        match (&self.project, source) {
            (Some(project), Source::Path(path)) if !disk::leaves_project(path) => {
                disk::inside(project, path).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// The copies that exist. The first is the one that is used.
    pub(super) fn places(&self, subject: Subject, pin: &Pin) -> Result<Vec<Place>, Error> {
        let update = match subject {
            Subject::Plugin(_) => "restore the file, or review the change with `recoat plugin update`",
            Subject::Policy => "restore the file, or review the change with `recoat plugin policy update`",
        };
        let own = self.own_file(&pin.source.0)?.map(|path| Place { path, remedy: update });
        let remedy = "`recoat plugin fetch --vendor` restores it";
        let vendored = self.vendored(subject, &pin.sha256)?.into_iter().map(|path| Place { path, remedy });
        let cached = Place { path: self.cached(&pin.sha256), remedy: "`recoat plugin fetch` restores it" };
        Ok(own.into_iter().chain(vendored).chain([cached]).filter(|place| place.path.exists()).collect())
    }

    /// The pinned bytes and where they were found. They are checked on every call, wherever they are.
    pub fn read(&self, subject: Subject, pin: &Pin) -> Result<(PathBuf, Vec<u8>), Error> {
        let Some(place) = self.places(subject, pin)?.into_iter().next() else {
            return Err(PinError::NotFetched { subject: subject.to_string() }.into());
        };
        let bytes = place.read(subject, pin)?;
        pin.check_signature(subject, &bytes, self.signature(subject, pin))
            .map_err(|error| PinError::SignatureNotFetched(error.into()))?;
        Ok((place.path, bytes))
    }

    pub fn load(&self, name: &str, pin: &Pin) -> Result<Candidate, Error> {
        let subject = Subject::Plugin(name);
        let (path, bytes) = self.read(subject, pin)?;
        let plugin = self.parse(name, pin, path.clone(), bytes)?;
        Ok(Candidate { path, plugin, signature: self.signature(subject, pin).map(str::to_owned) })
    }

    /// Takes bytes that have the pin's digest.
    pub(super) fn parse(
        &self,
        name: &str,
        pin: &Pin,
        path: PathBuf,
        bytes: Vec<u8>,
    ) -> Result<Plugin, Error> {
        let plugin = Plugin::read(&format!("{name}.{}", extension(&bytes)), bytes, self.origin(path))
            .map_err(|cause| Error::Plugin { name: name.into(), cause })?;
        let (own_name, version) = (plugin.name(), &plugin.manifest.version);
        if own_name != name || pin.version.as_ref().is_some_and(|pinned| pinned != version) {
            return Err(PinError::OtherPlugin {
                name: name.into(),
                found: own_name.into(),
                version: version.clone(),
            }
            .into());
        }
        Ok(plugin)
    }

    pub(super) fn origin(&self, path: PathBuf) -> Origin {
        if self.project.is_some() { Origin::Project(path) } else { Origin::User(path) }
    }

    /// Each way in which the config and the lock disagree.
    pub fn drift(&self) -> Vec<String> {
        let stem = if self.project.is_some() { "recoat" } else { "config" };
        let mut drift = Vec::new();
        for (subject, pin) in self.pins() {
            let other = self.lock.entries().find(|(it, _)| *it == subject).map(|(_, entry)| &entry.sha256);
            drift.extend(match (self.lock.find(subject, &pin.sha256), other) {
                (Some(entry), _) => entry
                    .difference(pin, self.grants(subject))
                    .map(|what| format!("{stem}.toml and {stem}.lock differ on the {what} of {subject}")),
                (None, Some(other)) => Some(format!(
                    "{subject} has the SHA-256 {} in {stem}.toml, but {other} in {stem}.lock",
                    pin.sha256
                )),
                (None, None) => Some(format!("{subject} is not in {stem}.lock")),
            });
        }
        for (subject, entry) in self.lock.entries() {
            let is_used = |pin: &Pin| {
                self.lock.find(subject, &pin.sha256).is_none_or(|found| std::ptr::eq(found, entry))
            };
            if !self.pin(subject).is_some_and(is_used) {
                drift.push(format!("{stem}.lock has a stale entry for {subject}"));
            }
        }
        let remedy = format!("; if {stem}.toml is right, `recoat plugin fetch` updates the lock");
        drift.into_iter().map(|line| line + &remedy).collect()
    }

    /// What the flags and the files of the project and of the user, as far as `scopes` has those, come to.
    pub fn resolve(flags: &Settings, scopes: &[Self]) -> Result<Options, Error> {
        let nothing = Settings::default();
        let of = |is_project: bool| {
            let scope = scopes.iter().find(|scope| scope.project.is_some() == is_project);
            scope.map_or(&nothing, |scope| &scope.settings)
        };
        let options = Options::resolve(flags, &of(true).shared, of(false))?;
        if options.locked {
            Self::check_locked(scopes, &options)?;
        }
        Ok(options)
    }

    /// What `--locked` asks of the scopes, and of the options that they and the flags come to.
    fn check_locked(scopes: &[Self], settings: &Options) -> Result<(), Error> {
        let mut drift: Vec<String> = scopes.iter().flat_map(Self::drift).collect();
        drift.extend(settings.project_plugins.iter().chain(&settings.plugins).map(|path| {
            format!("the plugin {} is not pinned; pin it with `recoat plugin add`", path.display())
        }));
        for scope in scopes {
            for (name, pin) in &scope.settings.shared.pins {
                let subject = Subject::Plugin(name);
                let Some(entry) = scope.lock.find(subject, &pin.sha256) else { continue };
                let is_as_locked = match settings.grants.get(name) {
                    Some(Grant::Requested) => entry.grants.clone().unwrap_or_default() == entry.asks,
                    Some(Grant::Paths(paths)) => scope.grants(subject) == Some(paths),
                    None => true,
                };
                if !is_as_locked {
                    drift.push(format!("a flag or another config file changes the grants of {subject}"));
                }
                let replaces = |user: &Self| user.pin(subject).is_some_and(|own| own.sha256 != pin.sha256);
                if scope.project.is_some() && scopes.iter().any(replaces) {
                    drift.push(format!("your own config pins other bytes for {subject} than the project"));
                }
            }
        }
        if drift.is_empty() {
            return Ok(());
        }
        Err(PinError::Drift(drift).into())
    }
}

impl Place {
    pub fn read(&self, subject: Subject, pin: &Pin) -> Result<Vec<u8>, Error> {
        let bytes = disk::read(&self.path)?.unwrap_or_default();
        pin.sha256.check(subject, &bytes, self.path.display(), self.remedy)?;
        Ok(bytes)
    }
}

/// A plugin's kind follows from its bytes, so nothing that the digest leaves out can change it.
pub(super) fn extension(bytes: &[u8]) -> &'static str {
    if bytes.starts_with(b"\0asm") {
        "wasm"
    } else if is_table(bytes) {
        "toml"
    } else {
        "yml"
    }
}
