//! Builds plugin crates into components whose bytes do not depend on who built them or where.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use wit_component::ComponentEncoder;

use crate::toolchain::{TARGET, Toolchain};
use crate::workspace::{self, entries, root};

/// A folder of plugin crates, and where their components go.
pub struct Family {
    sources: PathBuf,
    package_prefix: &'static str,
    components: PathBuf,
}

pub fn command(arguments: &[&str]) -> Result<()> {
    let (flags, names): (Vec<&str>, Vec<&str>) = arguments.iter().partition(|word| word.starts_with('-'));
    if let Some(flag) = flags.iter().find(|flag| !matches!(**flag, "--check" | "--tests")) {
        bail!("`plugins` takes --check and --tests, not {flag}");
    }
    let family = if flags.contains(&"--tests") { Family::for_tests() } else { Family::built_in() };
    let toolchain = Toolchain::find()?;
    if flags.contains(&"--check") {
        family.check(&toolchain, &names)
    } else {
        family.write(&toolchain, &names)
    }
}

impl Family {
    fn built_in() -> Family {
        let sources = root().join("plugins");
        Family { components: sources.join("dist"), sources, package_prefix: "recoat-plugin-" }
    }

    pub fn for_tests() -> Family {
        let components = root().join("target/test-plugins");
        Family { sources: root().join("tests/plugins"), package_prefix: "recoat-test-", components }
    }

    /// Builds the named plugins, or all of them.
    pub fn write(&self, toolchain: &Toolchain, names: &[&str]) -> Result<()> {
        for (path, bytes) in self.build(toolchain, names)? {
            workspace::write(&path, &bytes)?;
            eprintln!("{} ({} KiB)", shown(&path), bytes.len().div_ceil(1024));
        }
        Ok(())
    }

    fn check(&self, toolchain: &Toolchain, names: &[&str]) -> Result<()> {
        let built = self.build(toolchain, names)?;
        let stale = built.iter().filter(|(path, bytes)| !workspace::is_current(path, bytes));
        let stale: Vec<_> = stale.map(|(path, _)| shown(path)).collect();
        ensure!(stale.is_empty(), "out of date: {}; run `cargo xtask plugins` and commit", stale.join(", "));

        for path in entries(&self.components) {
            let is_component = path.extension().is_some_and(|extension| extension == "wasm");
            if names.is_empty() && is_component && !built.iter().any(|(built, _)| *built == path) {
                bail!("no crate builds {}; delete it", shown(&path));
            }
        }
        Ok(())
    }

    fn build(&self, toolchain: &Toolchain, names: &[&str]) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let crates = entries(&self.sources).into_iter().filter(|folder| folder.join("Cargo.toml").is_file());
        let all: Vec<String> =
            crates.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned())).collect();
        if let Some(name) = names.iter().find(|name| !all.iter().any(|known| known == *name)) {
            bail!("there is no plugin `{name}` in {}; there are: {}", shown(&self.sources), all.join(", "));
        }
        if all.is_empty() {
            return Ok(Vec::new());
        }

        let packages: Vec<String> = all.iter().map(|name| format!("{}{name}", self.package_prefix)).collect();
        // All are compiled together, since cargo merges the features that they ask of shared crates.
        let modules = compile(toolchain, &packages)?;
        let component = |(name, package): (&String, &String)| {
            let bytes = wrap(&modules.join(format!("{}.wasm", package.replace('-', "_"))))?;
            check_no_local_path(name, &bytes, &[root(), cargo_home()?, toolchain.folder.clone()])?;
            Ok((self.components.join(format!("{name}.wasm")), bytes))
        };
        let is_named = |(name, _): &(&String, &String)| names.is_empty() || names.contains(&name.as_str());
        all.iter().zip(&packages).filter(is_named).map(component).collect()
    }
}

/// Compiles the packages to core modules, and returns the folder that holds them.
fn compile(toolchain: &Toolchain, packages: &[String]) -> Result<PathBuf> {
    // Apart from the host's artifacts, which another compiler makes under a lock of their own.
    let folder = workspace::target().join("wasm");
    let cargo = |subcommand: &str| {
        let mut cargo = toolchain.cargo();
        cargo.current_dir(root()).args([subcommand, "--target", TARGET]).env("CARGO_TARGET_DIR", &folder);
        cargo.args(packages.iter().flat_map(|package| ["--package", package]));
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CARGO_PROFILE_"))
        {
            cargo.env_remove(name);
        }
        cargo
    };
    // Listing the dependencies downloads them, which creates the registry folders to be renamed.
    workspace::output(&mut cargo("tree"))?;
    let mut build = cargo("build");
    build.args(["--profile", "plugin"]).env("CARGO_INCREMENTAL", "0");
    // This variable overrides every other source of compiler flags.
    // Surveys search every file's text, which memchr does several times as fast with SIMD.
    let flags = [remap_flags(toolchain)?, vec!["-Ctarget-feature=+simd128".into()]].concat();
    workspace::run(build.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))?;
    Ok(folder.join(TARGET).join("plugin"))
}

/// Panic messages hold source paths, so each folder that sources come from gets a fixed name.
fn remap_flags(toolchain: &Toolchain) -> Result<Vec<String>> {
    let home = cargo_home()?;
    // The last match wins, so the more specific folders come later.
    let mut renames =
        vec![(root(), "/recoat".to_owned()), (workspace::target(), "/recoat/target".to_owned())];
    renames.push((home.clone(), "/cargo".to_owned()));
    // Each of these is named after the host that served its crates.
    renames.extend(entries(&home.join("registry/src")).into_iter().map(|path| (path, "/crates".to_owned())));
    // Without the rust-src component the standard library's paths already have this form.
    renames.push((toolchain.folder.join("lib/rustlib/src/rust"), format!("/rustc/{}", toolchain.commit)));
    Ok(renames.iter().map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display())).collect())
}

fn cargo_home() -> Result<PathBuf> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    Ok(std::path::absolute(home.context("cannot find cargo's home folder; set CARGO_HOME")?)?)
}

/// Remapping does not reach a path that the code itself embeds.
fn check_no_local_path(name: &str, component: &[u8], folders: &[PathBuf]) -> Result<()> {
    let text = String::from_utf8_lossy(component);
    // A folder as short as `/src` also occurs inside innocent paths.
    for folder in folders.iter().filter(|folder| folder.components().count() > 2) {
        ensure!(
            !text.contains(&format!("{}/", folder.display())),
            "the plugin `{name}` embeds the path {}, so nobody else could build the same bytes; look for \
             env!(\"CARGO_MANIFEST_DIR\") or the like",
            folder.display()
        );
    }
    Ok(())
}

/// Wraps a core module that wit-bindgen has described as a component.
fn wrap(module: &Path) -> Result<Vec<u8>> {
    let bytes = fs::read(module).with_context(|| {
        format!("cannot read {}; a plugin crate needs `crate-type = [\"cdylib\"]`", module.display())
    })?;
    ComponentEncoder::default()
        .validate(true)
        .module(&bytes)
        .and_then(|mut encoder| encoder.encode())
        .with_context(|| format!("cannot make a component of {}", module.display()))
}

fn shown(path: &Path) -> String {
    path.strip_prefix(root()).unwrap_or(path).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_that_embeds_a_local_path_is_refused() {
        let folders = ["/home/ada/recoat".into(), "/src".into()];
        assert!(check_no_local_path("p", b"\0asm\xff/crates/regex/src/lib.rs", &folders).is_ok());
        let error = check_no_local_path("p", b"\0asm\xff/home/ada/recoat/wit", &folders).unwrap_err();
        assert!(error.to_string().contains("/home/ada/recoat"));
    }
}
