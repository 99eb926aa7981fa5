//! npm's side of an upgrade. Each environment is a copy of the project with its own node_modules.

use recoat_config::Workspace;
use recoat_environment::{NodeEnvironment, NpmBump, NpmProject, npm_allows};
use recoat_model::FileResult;
use recoat_plugin::{Origin, Plugin};
use recoat_project::Project;
use recoat_report::{BrokenUse, Moved, OutdatedPackage, Report, UpgradeStep};

use crate::context::Context;
use crate::ecosystem::{Ecosystem, Goal, Sides, differences};
use crate::error::Error;
use crate::plan::Target;

/// A rule's tag `upgrades:NAME@RANGE` says that its plugin moves code to those versions of that package.
const UPGRADES: &str = "upgrades:";

pub struct Npm<'a> {
    context: &'a Context<'a>,
    old: Option<NodeEnvironment>,
    new: Option<NodeEnvironment>,
    notes: Vec<String>,
    /// The project's package manager, once it has been used.
    manager: Option<&'static str>,
}

impl<'a> Npm<'a> {
    pub fn open(context: &'a Context<'a>) -> Result<Self, Error> {
        context.require_permission()?;
        Ok(Self { context, old: None, new: None, notes: Vec::new(), manager: None })
    }

    /// Does some work on the project as the steps so far, and then `results`, leave it.
    fn with_project<T>(
        context: &Context,
        results: &[FileResult],
        work: impl FnOnce(&NpmProject) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut workspace = context.open(context.project().with_pending(results), |_| {})?;
        workspace.options.max_time = context.workspace.options.max_time;
        work(&NpmProject::open(&workspace, context.observer, context.started)?)
    }

    fn old(&mut self, project: &NpmProject) -> Result<&NodeEnvironment, Error> {
        let old = self.old.take().map_or_else(|| project.own(), Ok)?;
        Ok(self.old.insert(old))
    }

    fn workspace(&self, files: &Project) -> Result<Workspace, Error> {
        let mut workspace = self.context.open(files.clone(), |_| {})?;
        workspace.is_about_javascript = true;
        Ok(workspace)
    }

    fn sides(&mut self, project: &NpmProject, goal: &Goal) -> Result<Option<Sides>, Error> {
        let (mut wanted, mut files) = (Vec::new(), Vec::new());
        let environment = match goal {
            Goal::Since(earlier) => {
                self.old = Some(project.with_files(&reverted(&self.context.project(), earlier)?)?);
                // The user's own node_modules may satisfy the new ranges and still not be what the lockfile names.
                project.with_files(&[])?
            }
            Goal::Targets(targets) => {
                wanted.extend(targets.iter().map(|target| match target {
                    Target::Npm { name, range } => (name.clone(), range.clone()),
                    bare => (bare.to_string(), None),
                }));
                let Some(bump) = project.bump(self.old(project)?, &wanted)? else { return Ok(None) };
                let NpmBump { environment, files: changed } = bump;
                files = changed;
                environment
            }
        };
        let old = self.old(project)?;
        let is_asked = |name: &str| wanted.is_empty() || wanted.iter().any(|(other, _)| other == name);
        let moved = differences(&project.versions(old), &project.versions(&environment), is_asked);
        if moved.is_empty() {
            return Ok(None);
        }
        let old = old.project.clone();
        let mut new = self.workspace(&environment.project)?;
        select_upgraders(&mut new, &moved)?;
        (self.new, self.manager) = (Some(environment), Some(project.manager()));
        Ok(Some(Sides {
            old: self.workspace(&old)?,
            new,
            moved,
            added: Vec::new(),
            backported: Vec::new(),
            files,
            keeps_old_python: false,
        }))
    }
}

impl Ecosystem for Npm<'_> {
    fn kind(&self) -> recoat_report::Ecosystem {
        recoat_report::Ecosystem::Npm
    }

    fn outdated(&mut self) -> Result<Vec<OutdatedPackage>, Error> {
        let ecosystem = self.kind();
        Self::with_project(self.context, &[], |project| {
            let old = self.old(project)?;
            let versions = project.versions(old);
            let listed = project.outdated(old)?.into_iter().map(|(name, latest)| OutdatedPackage {
                from: versions[&name].clone(),
                name,
                ecosystem,
                latest,
                broken_uses: None,
            });
            Ok(listed.collect())
        })
    }

    /// No source of a JavaScript package shows for sure what it lacks.
    fn broken_uses(&mut self, _: &OutdatedPackage) -> Result<Option<Vec<BrokenUse>>, Error> {
        Ok(None)
    }

    fn bump(&mut self, goal: &Goal) -> Result<Option<Sides>, Error> {
        Self::with_project(self.context, &[], |project| self.sides(project, goal))
    }

    /// A fix that needs another package adds it to package.json, and the session installs that.
    fn supply(&mut self, _: &Report) -> Result<Option<Sides>, Error> {
        Ok(None)
    }

    fn raise_floors(&mut self, moved: &[Moved], results: &[FileResult]) -> Result<Vec<FileResult>, Error> {
        let versions = moved.iter().map(|moved| (moved.name.clone(), moved.to.clone())).collect();
        Self::with_project(self.context, results, |project| Ok(project.raise_peers(&versions)?))
    }

    fn adopt(&mut self, _: &UpgradeStep, results: &[FileResult]) {
        self.old = self.new.take();
        if let Some(old) = &mut self.old {
            old.project = old.project.with_pending(results);
        }
        let advice = |manager| {
            format!("The patch changes the dependencies. Once it is applied, run `{manager} install`.")
        };
        let is_changed = self.context.kept().iter().any(|file| NpmProject::is_dependency_file(&file.path));
        self.notes.extend(self.manager.filter(|_| is_changed).map(advice));
    }

    fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }
}

/// What takes the project's manifests and lockfiles back to their earlier texts.
fn reverted(project: &Project, earlier: &[(String, Vec<u8>)]) -> Result<Vec<FileResult>, Error> {
    let result = |(path, bytes): &(String, Vec<u8>)| {
        let before = project.exists(path).then(|| project.read(path)).transpose()?;
        Ok(FileResult { path: path.clone(), before, after: Some(bytes.clone()), moved_from: None })
    };
    earlier.iter().map(result).collect()
}

/// Selects the plugins that say that they make this very upgrade, unless the user has selected rules.
fn select_upgraders(workspace: &mut Workspace, moved: &[Moved]) -> Result<(), Error> {
    let is_entered = |tag: &String| {
        let Some((name, range)) = tag.strip_prefix(UPGRADES).and_then(|rest| rest.rsplit_once('@')) else {
            return false;
        };
        let is_within = |version: &String| npm_allows(range, version) == Some(true);
        moved.iter().any(|moved| {
            moved.name == name && is_within(&moved.to) && !moved.from.as_ref().is_some_and(is_within)
        })
    };
    let makes_it = |plugin: &Plugin| plugin.manifest.rules.iter().flat_map(|rule| &rule.tags).any(is_entered);
    if !workspace.options.select.is_empty() || !workspace.rules.plugins().any(makes_it) {
        return Ok(());
    }
    // To select one plugin turns the others off, and those that were loaded are meant to run.
    let is_loaded = |plugin: &Plugin| {
        plugin.origin != Origin::BuiltIn && plugin.manifest.rules.iter().all(|rule| !rule.upgrade)
    };
    let plugins = workspace.rules.plugins().filter(|plugin| makes_it(plugin) || is_loaded(plugin));
    workspace.options.select = plugins.map(|plugin| plugin.name().to_owned()).collect();
    Ok(workspace.rules.select(&workspace.options)?)
}
