//! The commands for writing a plugin.

mod inspect;
mod tree;

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use recoat_author::{Folder, TABLE, languages, start};
use recoat_config::{Home, Options, Rules, tables_in};
use recoat_migrate::{CaseResult, Tester};
use recoat_model::counted;
use recoat_plugin::{Origin, Plugin, bundle_rules};

use super::Format;
use crate::error::Error;
use crate::output::{self, DIM, GREEN, PLAIN, RED, Screen, YELLOW};
use crate::progress::Progress;
use crate::{Exit, built_in};

/// How much of a failing case's log is shown, from its end.
const LOG_LINES: usize = 40;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start a plugin in a new folder, with a rule, its tests and any SDK that it needs
    New {
        /// The name of the plugin and of its folder
        name: String,
        /// The language to write it in. A table needs no compiler
        #[arg(long, default_value = languages()[0], value_parser = PossibleValuesParser::new(languages()))]
        lang: String,
    },
    /// Build a plugin into dist/NAME.wasm, or join a folder of YAML rules into dist/NAME.yml
    Build {
        /// The plugin's folder
        #[arg(value_name = "DIR", default_value = ".")]
        folder: PathBuf,
        /// First overwrite its copy of the SDK with this Recoat's
        #[arg(long)]
        update_sdk: bool,
    },
    /// Check a plugin's rules against their fixtures and the examples in their docs
    Test {
        /// The plugin's folder, or a table or rule file beside its `fixtures`
        #[arg(value_name = "DIR|FILE", default_value = ".")]
        path: PathBuf,
        /// Only these rules
        #[arg(value_name = "RULE")]
        rules: Vec<String>,
        /// Write the snapshots instead of comparing with them
        #[arg(long)]
        update: bool,
    },
    /// Show a plugin's rules, options, capabilities and digest, without running it
    Inspect(inspect::Args),
    /// Print a file's syntax tree as plugins see it, with what each name resolves to
    Tree(tree::Args),
}

pub fn run(command: Command, progress: &Progress) -> Result<Exit, Error> {
    match command {
        Command::New { name, lang } => new(&name, &lang),
        Command::Build { folder, update_sdk } => build(&folder, update_sdk),
        Command::Test { path, rules, update } => return test(&path, &rules, update, progress),
        Command::Inspect(args) => inspect::run(&args),
        Command::Tree(args) => tree::run(&args),
    }
    .map(|()| Exit::Clean)
}

fn warn(text: &str) {
    output::aside(YELLOW, "warning: ", text);
}

fn new(name: &str, language: &str) -> Result<(), Error> {
    let load = |bytes: &&'static [u8]| Plugin::load(Cow::Borrowed(*bytes), Origin::BuiltIn);
    let plugins = built_in::PLUGINS.iter().map(load).collect::<Result<Vec<_>, _>>()?;
    start(name, language, &plugins.iter().map(Plugin::name).collect::<Vec<_>>())?;
    let mut screen = Screen::default();
    screen.line(PLAIN, format!("Made the plugin {name}, with one rule. Next:\n"));
    let step = if language == TABLE { format!("$EDITOR {name}.toml") } else { "recoat plugin build".into() };
    screen.line(PLAIN, format!("    cd {name}\n    {step}\n    recoat plugin test"));
    screen.print()
}

fn build(path: &Path, update_sdk: bool) -> Result<(), Error> {
    let folder = match Folder::open(path) {
        Err(error) if !path.exists() => return Err(Error::Author(error)),
        Err(error) => {
            let rules = bundle_rules(path).map_err(recoat_config::Error::RuleFiles)?;
            return match rules {
                Some((name, bytes)) => join(path, &name, bytes),
                None if holds_tables(path) => check_tables(path),
                None => Err(Error::Author(error)),
            };
        }
        Ok(folder) => folder,
    };
    if update_sdk {
        folder.update_sdk()?;
    } else if folder.has_other_sdk() {
        warn("its copy of the SDK differs from this Recoat's; --update-sdk overwrites it");
    }
    let (component, plugin) = folder.build(&Home::find()?.cache.join("tools"))?;
    for other in components(path).iter().filter(|other| other.file_name() != component.file_name()) {
        warn(&format!("{} is loaded with it; delete that if the plugin was renamed", other.display()));
    }
    announce(&component, &plugin)
}

fn holds_tables(path: &Path) -> bool {
    tables_in(path).is_ok_and(|tables| !tables.is_empty())
}

/// A script that builds every plugin in a repository should not stop at a table.
fn check_tables(path: &Path) -> Result<(), Error> {
    Rules::load(&[], &Options { plugins: vec![path.to_owned()], ..Options::default() })?
        .check_all_loaded()?;
    let mut screen = Screen::default();
    screen.line(GREEN, "A table needs no build, and this one loads.");
    screen.print()
}

/// Writes a folder's rule files as one, which can be signed, published and pinned.
fn join(path: &Path, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
    let plugin = Plugin::read(name, bytes, Origin::User(path.to_owned()))
        .map_err(|cause| recoat_config::Error::Plugin { name: path.display().to_string(), cause })?;
    let dist = if path.is_dir() { path.join("dist") } else { path.with_file_name("dist") };
    let file = dist.join(name);
    fs::create_dir_all(&dist)
        .and_then(|()| fs::write(&file, plugin.bytes()))
        .map_err(Error::io("write", &file))?;
    announce(&file, &plugin)
}

fn announce(file: &Path, plugin: &Plugin) -> Result<(), Error> {
    let (rules, size) = (counted(plugin.manifest.rules.len(), "rule"), plugin.bytes().len().div_ceil(1024));
    let mut screen = Screen::default();
    screen.line(GREEN, format!("Built {} ({rules}, {size} KiB)", file.display()));
    screen.print()
}

/// The components in a folder's `dist`.
fn components(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder.join("dist")).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "wasm")).collect()
}

/// Says what to do about a plugin's folder whose component is out of date or missing.
fn with_build_advice<T>(path: &Path, loaded: Result<T, Error>) -> Result<T, Error> {
    let (Ok(folder), built) = (Folder::open(path), components(path)) else { return loaded };
    if let Some(source) = built.iter().find_map(|component| folder.source_newer_than(component)) {
        warn(&format!("{} changed after the last build; run `recoat plugin build`", source.display()));
    }
    let advise = |error| Error::NotBuilt(Box::new(error));
    if built.is_empty() && !holds_tables(path) { loaded.map_err(advise) } else { loaded }
}

fn test(path: &Path, rules: &[String], update: bool, progress: &Progress) -> Result<Exit, Error> {
    let tester = Tester::new(path, update, built_in::PLUGINS, progress.observer());
    let verdicts = with_build_advice(path, tester.map_err(Error::from))?.run(rules)?;
    let indented = |text: &str| format!("  {}", text.trim_end().replace('\n', "\n    "));
    let (mut screen, mut failed) = (Screen::default(), 0);
    for CaseResult { case, faults, log } in verdicts.iter().filter(|verdict| !verdict.faults.is_empty()) {
        failed += 1;
        screen.line(RED, format!("FAILED {case}"));
        for fault in faults {
            screen.line(PLAIN, indented(fault));
        }
        let hidden = log.len().saturating_sub(LOG_LINES);
        if hidden > 0 {
            screen.line(DIM, format!("  --verbose shows {} of its log", counted(hidden, "earlier line")));
        }
        for line in &log[hidden..] {
            screen.line(DIM, indented(&format!("log: {line}")));
        }
    }
    screen.line(
        if failed == 0 { GREEN } else { RED },
        format!("{}, {failed} failed", counted(verdicts.len(), "case")),
    );
    screen.print().map(|()| if failed == 0 { Exit::Clean } else { Exit::Unfinished })
}
