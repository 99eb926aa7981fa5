use recoat_sdk::javascript::Package;
use recoat_sdk::prelude::*;

use crate::declared::Declared;
use crate::list::{Entry, List, Registry};
use crate::{pyproject, requirements};

rule! {
    /// Finds dependencies that are deprecated, abandoned or renamed.
    ///
    /// They get no more security fixes, and sooner or later stop working on a new runtime. It reads
    /// package.json, pyproject.toml and pip's requirements and constraints files, and compares them with
    /// a list that the plugin carries, so it needs no network.
    ///
    /// ```text
    /// # file: requirements.txt
    /// pycrypto==2.6.1
    /// ```
    ///
    /// Where only old versions are affected, it reports a range that allows no newer one. A dependency
    /// on a path or a repository may be a fork, and is left alone. There is no fix, because the code that
    /// uses the package has to change too.
    ///
    /// Under `[options.dependencies]`, `allow = ["moment"]` exempts a package, and
    /// `npm.old-kit = { why = "it is frozen", use = "new-kit", below = "3" }` adds one, as does the same
    /// under `python`. All three keys are optional.
    id: "deprecated",
    files: &[
        "**/package.json",
        "**/pyproject.toml",
        "**/*{requirements,constraints}*.{txt,in}",
        "**/{requirements,constraints}/**/*.{txt,in}",
        // Other files that end in .in are mostly templates.
        "**/{base,ci,common,dev,docs,lint,main,prod,production,test,tests}.in",
    ],
    kinds: &["text"],
}

fn check(root: Node) -> Vec<Finding> {
    let file = root.file();
    let (registry, declared) = match file.path().rsplit('/').next() {
        Some("package.json") => (Registry::Npm, of_package(file)),
        Some("pyproject.toml") => (Registry::Python, pyproject::read(file.text())),
        _ => (Registry::Python, requirements::read(file.text())),
    };
    let list = List::of(registry);
    declared.iter().filter_map(|it| Some(report(it, list.find(it)?))).collect()
}

fn of_package(file: &'static File) -> Vec<Declared> {
    let Some(package) = Package::of(file) else {
        project::log("it is not a valid JSON object, so its dependencies go unread");
        return Vec::new();
    };
    package.dependencies().filter_map(Declared::of_npm).collect()
}

fn report(Declared { name, span, .. }: &Declared, entry: &Entry) -> Finding {
    let versions = entry.below.as_ref().map(|below| format!(" before {below}")).unwrap_or_default();
    let why = entry.why.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
    let advice = match (&entry.replacement, &entry.below) {
        (Some(replacement), _) => format!("use {replacement}"),
        (None, Some(below)) => format!("upgrade to {below} or later"),
        (None, None) => "remove it, or find a package that is maintained".to_owned(),
    };
    Finding::new(*span, format!("`{name}`{versions} is deprecated{why}")).advice(advice)
}
