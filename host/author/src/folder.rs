//! Builds a plugin's folder into its `dist`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use recoat_plugin::{Origin, Plugin};

use crate::embedded;
use crate::{Error, KITS, Kit};

/// What a build makes or installs, and what only tests it.
const NOT_SOURCES: [&str; 6] = ["dist", "fixtures", "target", "node_modules", "__pycache__", "venv"];
const SOURCE_EXTENSIONS: [&str; 8] = ["rs", "py", "js", "mjs", "ts", "toml", "json", "wit"];

pub struct Folder {
    path: PathBuf,
    kit: &'static Kit,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Error> {
        fs::read_dir(path).map_err(Error::io("open the folder", path))?;
        let marked = KITS.iter().filter(|kit| path.join(kit.marker).is_file());
        // A second marker may only configure a linter, so the vendored SDK decides.
        let lacking = |kit: &Kit| (kit.sdk)().iter().any(|(file, _)| !path.join(file).is_file());
        let kit = marked.min_by_key(|kit| lacking(kit)).ok_or_else(|| {
            let markers: Vec<_> = KITS.iter().map(|kit| kit.marker).collect();
            Error::Invalid(format!(
                "{} is not a plugin's folder, since it has none of {}; `recoat plugin new NAME` starts one",
                path.display(),
                markers.join(", ")
            ))
        })?;
        Ok(Self { path: path.to_owned(), kit })
    }

    pub fn update_sdk(&self) -> Result<(), Error> {
        embedded::write(&self.path, &(self.kit.sdk)())
    }

    /// Whether it has a vendored SDK that is not this Recoat's. Git may have changed the line ends.
    pub fn has_other_sdk(&self) -> bool {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace("\r\n", "\n");
        let differs = |(path, bytes): &(String, Vec<u8>)| {
            fs::read(self.path.join(path)).is_ok_and(|present| text(&present) != text(bytes))
        };
        (self.kit.sdk)().iter().any(differs)
    }

    /// Returns the component's path and the plugin in it. A failed build leaves `dist` as it was.
    pub fn build(&self, tools: &Path) -> Result<(PathBuf, Plugin), Error> {
        let real = self.path.canonicalize().map_err(Error::io("find", &self.path))?;
        // An installed tool may record its own path, which must outlast any link that led there.
        let tools = fs::create_dir_all(tools)
            .and_then(|()| tools.canonicalize())
            .map_err(Error::io("make", tools))?;
        let bytes = (self.kit.build)(&real, &tools)?;
        let plugin = Plugin::load(bytes.into(), Origin::User(real))
            .map_err(|cause| Error::Invalid(format!("the plugin builds, but cannot be loaded: {cause}")))?;

        let dist = self.path.strip_prefix(".").unwrap_or(&self.path).join("dist");
        let path = dist.join(format!("{}.wasm", plugin.name()));
        let partial = path.with_extension(format!("{}.partial", std::process::id()));
        fs::create_dir_all(&dist)
            .and_then(|()| fs::write(&partial, plugin.bytes()))
            .and_then(|()| fs::rename(&partial, &path))
            .map_err(Error::io("write", &path))?;
        Ok((path, plugin))
    }

    /// A source file that changed after `component` was written.
    pub fn source_newer_than(&self, component: &Path) -> Option<PathBuf> {
        let built = fs::metadata(component).and_then(|it| it.modified()).ok()?;
        Some(newer(&self.path, built)?.strip_prefix(&self.path).ok()?.to_owned())
    }
}

fn newer(folder: &Path, built: SystemTime) -> Option<PathBuf> {
    fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let (path, name, about) = (entry.path(), entry.file_name(), entry.metadata().ok()?);
        if name.to_str().is_none_or(|name| name.starts_with('.') || NOT_SOURCES.contains(&name)) {
            return None;
        }
        if about.is_dir() {
            return newer(&path, built);
        }
        let is_source = SOURCE_EXTENSIONS.contains(&path.extension()?.to_str()?);
        (is_source && about.modified().ok()? > built).then_some(path)
    })
}
