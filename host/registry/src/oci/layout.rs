//! How a plugin is laid out as an OCI artifact. A component follows the CNCF's Wasm layout.

use std::collections::BTreeMap;

use recoat_model::sha256;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasmparser::{Parser, Payload};

use crate::file::Kind;

pub(super) const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
pub(super) const SIGNATURE: &str = "application/vnd.recoat.signature.v1.minisig";
/// Recoat publishes no policy, but reads one that another tool has pushed.
const POLICY: &str = "application/vnd.recoat.policy.v1+toml";
pub(super) const TITLE: &str = "org.opencontainers.image.title";

/// The media type and the extension of a layer that holds a file of this kind.
pub(super) fn layer_type(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Component => ("application/wasm", "wasm"),
        Kind::Rules => ("application/vnd.recoat.rules.v1+yaml", "yml"),
        Kind::Toml => ("application/vnd.recoat.table.v1+toml", "toml"),
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Manifest {
    pub schema_version: u8,
    #[serde(default)]
    pub media_type: String,
    pub config: Descriptor,
    pub layers: Vec<Descriptor>,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Descriptor {
    pub media_type: String,
    pub digest: String,
    pub size: u64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub annotations: BTreeMap<String, String>,
}

impl Manifest {
    /// The layer with the plugin or policy, and a file name for it. A title is used only if it is a safe one.
    pub fn content(&self, stem: &str) -> Option<(&Descriptor, String)> {
        self.layers.iter().find_map(|layer| {
            let title = layer.annotations.get(TITLE).filter(|title| Kind::of(title).is_some());
            let name = title.cloned().or_else(|| {
                let types = [Kind::Component, Kind::Rules, Kind::Toml].map(layer_type);
                let mut types = types.into_iter().chain([(POLICY, "toml")]);
                let (_, extension) = types.find(|(media_type, _)| *media_type == layer.media_type)?;
                Some(format!("{stem}.{extension}"))
            });
            Some((layer, name?))
        })
    }

    pub fn signature(&self) -> Option<&Descriptor> {
        self.layers.iter().find(|layer| layer.media_type == SIGNATURE)
    }
}

impl Descriptor {
    pub fn of(media_type: &str, bytes: &[u8], title: Option<&str>) -> Self {
        let annotations = title.map(|title| (TITLE.into(), title.into())).into_iter().collect();
        Self { media_type: media_type.into(), digest: digest(bytes), size: bytes.len() as u64, annotations }
    }
}

pub(super) fn digest(bytes: &[u8]) -> String {
    format!("sha256:{}", sha256(bytes))
}

/// The config's media type and content. It holds no date, so the same files give the same digest.
pub(super) fn config(kind: Kind, bytes: &[u8], layers: &[Descriptor]) -> (&'static str, Value) {
    if kind != Kind::Component {
        return ("application/vnd.recoat.config.v1+json", json!({ "schema": 1 }));
    }
    let digests: Vec<_> = layers.iter().map(|layer| &layer.digest).collect();
    let config = json!({
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": digests,
        "component": interface(bytes),
    });
    ("application/vnd.wasm.config.v0+json", config)
}

/// The names that the outermost component imports and exports.
fn interface(bytes: &[u8]) -> Value {
    let (mut imports, mut exports, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(bytes).map_while(Result::ok) {
        match payload {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                imports.extend(section.into_iter().flatten().map(|import| import.name.name));
            }
            Payload::ComponentExportSection(section) if depth == 1 => {
                exports.extend(section.into_iter().flatten().map(|export| export.name.name));
            }
            _ => {}
        }
    }
    json!({ "imports": imports, "exports": exports })
}
