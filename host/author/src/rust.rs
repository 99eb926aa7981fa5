//! Plugins in Rust, which cargo compiles to a core module.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use include_dir::{Dir, include_dir};
use serde_json::Value;

use crate::embedded::{self, Files, listed};
use crate::{Error, Kit, component, tool};

pub(crate) const KIT: Kit =
    Kit { name: "rust", marker: "Cargo.toml", template: || listed("", &TEMPLATE), sdk, build };

static TEMPLATE: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/rust");
static SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../sdk/rust/src");

const TARGET: &str = "wasm32-unknown-unknown";
const TOOLCHAIN: &str = "RECOAT_WASM_TOOLCHAIN";

fn sdk() -> Files {
    let manifest = vec![("recoat-sdk/Cargo.toml".to_owned(), sdk_manifest().into_bytes())];
    [manifest, listed("recoat-sdk/src", &SDK), embedded::wit("recoat-sdk/wit")].concat()
}

/// The SDK's Cargo.toml, with all that it inherits from this workspace written out.
fn sdk_manifest() -> String {
    let parse = |text: &str| text.parse::<toml::Table>().expect("cargo read this to build Recoat");
    let mut manifest = parse(include_str!("../../../sdk/rust/Cargo.toml"));
    let root = parse(include_str!("../../../Cargo.toml"));
    manifest.remove("lints");
    for (section, table) in &mut manifest {
        for (key, value) in table.as_table_mut().into_iter().flatten() {
            if value.get("workspace").is_some() {
                *value = root["workspace"][section.as_str()][key.as_str()].clone();
            }
        }
    }
    manifest.to_string()
}

fn build(folder: &Path, _tools: &Path) -> Result<Vec<u8>, Error> {
    let toolchain = Toolchain::find(folder)?;
    // This also downloads the dependencies, whose folders are to be renamed.
    let metadata = toolchain.cargo(&["metadata", "--format-version=1", "--filter-platform", TARGET], None)?;
    let metadata: Value = serde_json::from_str(&metadata)
        .map_err(|error| Error::Invalid(format!("cannot read what `cargo metadata` printed: {error}")))?;
    let renames = renames(&metadata, &toolchain.sysroot);

    let arguments =
        ["build", "--lib", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"];
    let messages = toolchain.cargo(&arguments, Some(&renames))?;
    let module = module(&messages, &folder.join("Cargo.toml")).ok_or_else(|| {
        Error::Invalid(
            "cargo made no module; Cargo.toml needs `crate-type = [\"cdylib\"]` under [lib]".into(),
        )
    })?;
    let bytes = component::wrap(&fs::read(&module).map_err(Error::io("read", &module))?)?;
    let local: Vec<&Path> = renames.iter().map(|(from, _)| from.as_path()).chain([folder]).collect();
    match component::embedded_path(&bytes, &local) {
        Some(path) => Err(Error::Invalid(format!(
            "the plugin embeds the path {}, which would be published with it; look for \
             env!(\"CARGO_MANIFEST_DIR\") or the like",
            path.display()
        ))),
        None => Ok(bytes),
    }
}

struct Toolchain<'a> {
    /// The folder that holds cargo and rustc, unless they are on PATH.
    bin: Option<PathBuf>,
    /// Where they run, since a rust-toolchain.toml there may choose their version.
    folder: &'a Path,
    sysroot: PathBuf,
}

impl<'a> Toolchain<'a> {
    fn find(folder: &'a Path) -> Result<Self, Error> {
        let bin = env::var_os(TOOLCHAIN).and_then(|named| std::path::absolute(named).ok());
        let mut found = Self { bin: bin.map(|named| named.join("bin")), folder, sysroot: PathBuf::new() };
        let sysroot = tool::output(found.command("rustc").args(["--print", "sysroot"]), &found.remedy())?;
        found.sysroot = sysroot.trim().into();
        if found.sysroot.join("lib/rustlib").join(TARGET).is_dir() {
            return Ok(found);
        }
        let remedy = match found.bin {
            Some(_) => found.remedy(),
            None => {
                format!("run `rustup target add {TARGET}`, or set {TOOLCHAIN} to a toolchain that has it")
            }
        };
        Err(Error::Missing { tool: format!("Rust's {TARGET} target"), remedy })
    }

    fn remedy(&self) -> String {
        match self.bin {
            Some(_) => {
                format!("{TOOLCHAIN} must name a folder with bin/cargo, bin/rustc and the {TARGET} target")
            }
            None => format!("install Rust from https://rustup.rs, then run `rustup target add {TARGET}`"),
        }
    }

    fn command(&self, name: &str) -> Command {
        let mut command = Command::new(self.bin.as_ref().map_or(name.into(), |bin| bin.join(name)));
        command.current_dir(self.folder).envs(self.bin.iter().map(|bin| ("RUSTC", bin.join("rustc"))));
        command
    }

    fn cargo(&self, arguments: &[&str], renames: Option<&[(PathBuf, &str)]>) -> Result<String, Error> {
        let mut cargo = self.command("cargo");
        cargo.args(arguments).stderr(Stdio::inherit());
        // A relative folder is relative to where the user is, and cargo runs elsewhere.
        let target = env::var_os("CARGO_TARGET_DIR").and_then(|folder| std::path::absolute(folder).ok());
        cargo.envs(target.map(|folder| ("CARGO_TARGET_DIR", folder)));
        if let Some(renames) = renames {
            let remap = |(from, to): &(PathBuf, &str)| format!("--remap-path-prefix={}={to}", from.display());
            // This variable overrides every other source of flags, which are mostly meant for the host.
            cargo.env("CARGO_ENCODED_RUSTFLAGS", renames.iter().map(remap).collect::<Vec<_>>().join("\x1f"));
        }
        tool::output(&mut cargo, &self.remedy())
    }
}

/// Panic messages hold source paths, so each folder that sources come from gets a fixed name.
/// Cargo already names the workspace's own files relative to it, and leaving those out lets
/// plugins share a target folder.
fn renames(metadata: &Value, sysroot: &Path) -> Vec<(PathBuf, &'static str)> {
    let path = |value: &Value| PathBuf::from(value.as_str().unwrap_or_default());
    let workspace = path(&metadata["workspace_root"]);
    let mut renames = vec![(sysroot.to_owned(), "/rust"), (path(&metadata["target_directory"]), "/target")];
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let manifest = path(&package["manifest_path"]);
        let is_own = package["source"].is_null() && manifest.starts_with(&workspace);
        let holder = manifest.ancestors().nth(2).filter(|holder| !is_own && holder.parent().is_some());
        renames.extend(holder.map(|holder| (holder.to_owned(), "/crates")));
    }
    // The last match wins, and a folder sorts before those inside it.
    renames.sort();
    renames.dedup();
    renames
}

/// The module that cargo's messages say it made of a package.
fn module(messages: &str, manifest: &Path) -> Option<PathBuf> {
    let mut messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    messages.find_map(|message| {
        let mut files = message["filenames"].as_array()?.iter().filter_map(Value::as_str);
        let is_own = Path::new(message["manifest_path"].as_str()?) == manifest;
        files.find(|file| is_own && file.ends_with(".wasm")).map(PathBuf::from)
    })
}
