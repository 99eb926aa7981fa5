//! Makes components, and looks into them without running anything.

use std::borrow::Cow;
use std::path::Path;

use wasm_encoder::{ComponentSection, CustomSection};
use wasmparser::{Parser, Payload};
use wit_component::ComponentEncoder;

use crate::Error;

/// Wraps a core module that wit-bindgen has described.
pub(crate) fn wrap(module: &[u8]) -> Result<Vec<u8>, Error> {
    let encoded = ComponentEncoder::default().validate(true).module(module).and_then(|mut it| it.encode());
    encoded.map_err(|error| Error::Invalid(format!("cannot make a component of the module: {error:#}")))
}

/// Appends the `recoat-manifest` section.
pub(crate) fn with_manifest(mut component: Vec<u8>, json: &[u8]) -> Vec<u8> {
    let section = CustomSection { name: Cow::Borrowed("recoat-manifest"), data: Cow::Borrowed(json) };
    section.append_to_component(&mut component);
    component
}

/// The first of `folders` whose path the component holds.
pub(crate) fn embedded_path<'a>(component: &[u8], folders: &[&'a Path]) -> Option<&'a Path> {
    let text = String::from_utf8_lossy(component);
    // A folder as short as `/src` also occurs inside innocent paths.
    let mut distinct = folders.iter().copied().filter(|folder| folder.components().count() > 2);
    distinct.find(|folder| text.contains(&*folder.join("").to_string_lossy()))
}

/// The interfaces that a component asks of its host. Anything else has none.
pub fn imports(component: &[u8]) -> Vec<String> {
    let (mut depth, mut names) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(component).map_while(Result::ok) {
        match payload {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentImportSection(section) if depth == 1 => {
                names.extend(section.into_iter().map_while(Result::ok).map(|it| it.name.name.to_owned()));
            }
            _ => {}
        }
    }
    names
}
