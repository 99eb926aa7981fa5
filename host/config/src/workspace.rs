//! A project with its settings and rules: what every command starts from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use recoat_model::{HOST_RULES, InForce, Observer, Shard};
use recoat_packages::shipped_tables;
use recoat_plugin::{Plugin, Runtime, parallel};
use recoat_project::{Pattern, Project, Walk, find_root};
use recoat_syntax::{Language, decode};

use crate::error::Error;
use crate::home::Home;
use crate::policy::Policies;
use crate::rules::{Rules, Selection};
use crate::scope::{Scope, VENDOR};
use crate::settings::file::Settings;
use crate::settings::options::Options;

/// The newest version that the built-in rules know.
const DEFAULT_TARGET: &str = "python3.13";

pub struct Workspace {
    pub project: Project,
    pub options: Options,
    pub rules: Rules,
    pub home: Home,
    pub runtime: Arc<Runtime>,
    /// The project paths that the command is narrowed to.
    pub paths: Vec<String>,
    /// If set, the files and folders among those that it is narrowed to further.
    pub only: Option<BTreeSet<String>>,
    pub shard: Option<Shard>,
    /// Each pattern of `per-path-ignores`, with its rules and plugins.
    pub ignores_by_path: Vec<(Pattern, Vec<String>)>,
    /// The guides that the project's config names, and the user's. Each starts from its own file.
    pub guide_paths: [Vec<PathBuf>; 2],
    /// Whether the command is about the project's JavaScript, whatever rules are selected.
    pub is_about_javascript: bool,
    /// What it was opened with.
    pub(crate) flags: Settings,
    pub(crate) built_in: Vec<&'static [u8]>,
}

impl Workspace {
    /// Opens the project that holds all of `paths`, or the current folder if there are none.
    pub fn open(paths: &[PathBuf], flags: Settings, built_in: &[&'static [u8]]) -> Result<Self, Error> {
        let current = [PathBuf::from(".")];
        let paths = if paths.is_empty() { &current } else { paths };
        let roots = paths.iter().map(|path| find_root(path)).collect::<Result<Vec<_>, _>>()?;
        let holds_all = |folder: &&Path| roots.iter().all(|root| root.starts_with(folder));
        let root = roots[0].ancestors().find(holds_all).unwrap_or(&roots[0]);
        if let Some(file) = unused_configs(root, &roots).first() {
            return Err(Error::SeveralProjects { unused: file.clone() });
        }
        Self::open_at(root, paths, flags, built_in)
    }

    /// The same for a root that is known. No `paths` stand for all of it.
    pub fn open_at(
        root: &Path,
        paths: &[PathBuf],
        flags: Settings,
        built_in: &[&'static [u8]],
    ) -> Result<Self, Error> {
        Self::assemble(root, paths, flags, built_in, None)
    }

    /// This project's settings and plugins with other flags, for work on a copy of its files or on pending changes.
    pub fn reopen(&self, files: Project, change: impl FnOnce(&mut Settings)) -> Result<Self, Error> {
        let (root, mut flags) = (self.project.root(), self.flags.clone());
        change(&mut flags);
        let paths: Vec<PathBuf> = self.paths.iter().map(|path| root.join(path)).collect();
        Self::assemble(root, &paths, flags, &self.built_in, Some(files))
    }

    fn assemble(
        root: &Path,
        paths: &[PathBuf],
        flags: Settings,
        built_in: &[&'static [u8]],
        files: Option<Project>,
    ) -> Result<Self, Error> {
        let _phase = tracing::info_span!("settings and plugins").entered();
        let whole = [root.to_owned()];
        let paths = if paths.is_empty() { &whole } else { paths };
        let home = Home::find()?;
        let scopes = [Scope::of_project(root, &home)?, Scope::of_user(&home)?];
        let [of_project, of_user] = scopes.each_ref().map(|scope| &scope.settings.shared);
        let mut options = Scope::resolve(&flags, &scopes)?;
        let project = Project::open(root, &options.protect)?;
        let paths: Vec<String> = paths.iter().map(|path| project.relative(path)).collect::<Result<_, _>>()?;
        let project = files.unwrap_or(project);
        let shipped = shipped_tables(&project, options.python.as_deref());
        let mut rules = Rules::assemble(built_in, &options, &scopes, shipped, Policies::load(&scopes)?)?;
        // The user's own file is for every project, so it may well name a plugin that this one lacks.
        rules.check_names(&flags.shared.clone().over(of_project.clone()))?;
        if rules.policies.require_any() {
            // Or a project could pass in spite of a required rule's findings.
            options.fail_on = flags.shared.fail_on.or(of_user.fail_on);
        }
        let all: Vec<_> = rules.all().map(|(_, plugin, rule)| (plugin, rule)).collect();
        let doubt = rules.policies.check_coverage(&all, &project, &paths, &options)?;
        rules.notes.extend(doubt);
        for (key, value) in [("from", &of_project.from), ("target", &of_project.target)] {
            let note =
                |value| format!("The project sets `{key}` to {value}, which required rules follow too.");
            rules.notes.extend(value.as_ref().filter(|_| rules.policies.require_any()).map(note));
        }
        // A fix to a vendored file would break its digest.
        options.exclude.extend(["yml", "toml"].map(|extension| format!("/{VENDOR}/*.{extension}")));
        options.exclude.push(format!("!/{VENDOR}/*/"));
        let guide_paths = [of_project, of_user].map(|settings| settings.search.guides.clone());
        Ok(Self {
            paths,
            guide_paths,
            flags,
            built_in: built_in.into(),
            ..Self::new(project, options, rules, home)?
        })
    }

    /// A workspace in which a plugin's fixtures are run. It has no files of its own.
    pub fn for_fixtures(folder: &Path, options: Options, built_in: &[&'static [u8]]) -> Result<Self, Error> {
        let rules = Rules::for_fixtures(built_in, &options)?;
        Self::new(Project::open(folder, &[])?, options, rules, Home::find()?)
    }

    fn new(project: Project, options: Options, rules: Rules, home: Home) -> Result<Self, Error> {
        let runtime = Arc::new(Runtime::new(home.cache.join("compiled"), parallel::threads())?);
        let words = options.per_path_ignores.values().flatten();
        rules.check_known(words.filter(|word| !HOST_RULES.contains(&word.as_str())))?;
        let compile = |(glob, words): (&String, &Vec<String>)| Ok((Pattern::new(glob)?, words.clone()));
        Ok(Self {
            ignores_by_path: options.per_path_ignores.iter().map(compile).collect::<Result<_, Error>>()?,
            project,
            options,
            rules,
            home,
            runtime,
            paths: Vec::new(),
            only: None,
            shard: None,
            guide_paths: Default::default(),
            is_about_javascript: false,
            flags: Settings::default(),
            built_in: Vec::new(),
        })
    }

    /// A file's text, unless it is protected.
    pub fn read(&self, path: &str) -> Result<String, Error> {
        let decoded = decode(&self.project.read(path)?, Language::of(path));
        without_key(
            path,
            decoded.map_err(|error| Error::Undecodable { path: path.into(), reason: error.to_string() })?.0,
        )
    }

    /// The files that the command covers.
    pub fn walk(&self) -> Result<Walk, Error> {
        let _phase = tracing::info_span!("walk").entered();
        let mut walk = self.project.walk(&self.paths, &self.options.exclude)?;
        walk.files.retain(|path| self.covers(path));
        walk.skipped.retain(|file| self.covers(&file.path));
        Ok(walk)
    }

    /// Leaves out the named paths that a walk of the whole project would.
    pub fn force_exclude(&mut self) -> Result<(), Error> {
        let walked = self.project.walk(&[], &self.options.exclude)?.files;
        self.only = Some(walked.into_iter().filter(|path| self.covers(path)).collect());
        let roots =
            Vec::from_iter(self.paths.iter().flat_map(|path| find_root(&self.project.root().join(path))));
        let note =
            |file: PathBuf| format!("{} is not used, since it lies inside the project.", file.display());
        self.rules.notes.extend(unused_configs(self.project.root(), &roots).into_iter().map(note));
        Ok(())
    }

    /// Whether `only` and `shard` leave a file in.
    pub fn covers(&self, path: &str) -> bool {
        self.only.as_ref().is_none_or(|only| {
            only.contains(path) || path.match_indices('/').any(|(at, _)| only.contains(&path[..at]))
        }) && self.shard.is_none_or(|shard| is_in_shard(path, shard))
    }

    /// What a report says of how it came about.
    pub fn in_force(&self) -> InForce {
        InForce {
            commit: self.project.head().ok().flatten().map(|head| head.commit),
            ..self.rules.in_force()
        }
    }

    pub fn must_stop(&self, observer: Observer, started: Instant) -> bool {
        observer.is_interrupted() || self.options.max_time.is_some_and(|limit| started.elapsed() > limit)
    }

    /// Whether the selected rules are about JavaScript rather than Python.
    pub fn prefers_javascript(&self) -> bool {
        let reads =
            |plugin: &Plugin| plugin.reads(Language::JavaScript) || plugin.reads(Language::TypeScript);
        let mut rules = self.rules.having(Selection::On).filter(|(plugin, _)| reads(plugin));
        let is_only = !self.rules.read(Language::Python);
        let is_all = self.options.select.iter().any(|word| word == "all");
        self.is_about_javascript || rules.any(|(_, rule)| is_only || (rule.upgrade && !is_all))
    }

    /// The user's choice, or else the version of the interpreter that runs the tests.
    pub fn target(&self, interpreter: Option<(u32, u32)>) -> String {
        let of_interpreter =
            interpreter.filter(|(major, _)| *major == 3).map(|(_, minor)| format!("python3.{minor}"));
        self.options
            .target
            .map(|target| target.to_string())
            .or(of_interpreter)
            .unwrap_or_else(|| DEFAULT_TARGET.into())
    }
}

fn is_in_shard(path: &str, shard: Shard) -> bool {
    let [a, b, c, d, ..] = *blake3::hash(path.as_bytes()).as_bytes();
    u32::from_le_bytes([a, b, c, d]) % shard.count + 1 == shard.index
}

/// The settings of those of `roots` that lie below `root`.
fn unused_configs(root: &Path, roots: &[PathBuf]) -> BTreeSet<PathBuf> {
    let inner = roots.iter().filter(|inner| *inner != root);
    inner.map(|inner| inner.join("recoat.toml")).filter(|file| file.exists()).collect()
}

pub fn without_key(path: &str, text: String) -> Result<String, Error> {
    match recoat_project::holds_private_key(&text) {
        true => Err(Error::HoldsPrivateKey { path: path.into() }),
        false => Ok(text),
    }
}
