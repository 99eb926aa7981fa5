//! Fetches from an OCI registry, and publishes to one.

mod artifact;
mod layout;
mod login;
mod remote;

pub use self::artifact::Artifact;
use self::layout::{Descriptor, Manifest};
use self::remote::Remote;
use crate::file::{self, Kind, LARGEST, LARGEST_SIGNATURE, SIGNATURE_SUFFIX};
use crate::keys::signer_id;
use crate::{Error, Fetched, Source};

pub(crate) fn fetch(artifact: &Artifact) -> Result<Fetched, Error> {
    let mut remote = Remote::to_read(artifact)?;
    let name = match artifact.digest.as_ref().or(artifact.tag.as_ref()) {
        Some(name) => name.clone(),
        None => artifact::newest(&remote.tags()?).cloned().unwrap_or_else(|| "latest".into()),
    };
    let missing =
        || Error::at(artifact, format!("the registry has no {name} there; check the name and the tag"));
    let (digest, manifest) = remote.manifest(&name)?.ok_or_else(missing)?;
    let foreign = || Error::at(artifact, "it holds no plugin; make one with `recoat plugin publish`");
    let manifest = manifest.ok_or_else(foreign)?;
    let stem = artifact.repository.rsplit('/').next().unwrap_or_default();
    let (layer, file_name) = manifest.content(stem).ok_or_else(foreign)?;
    let bytes = remote.blob(layer, LARGEST)?;
    let signature = signature(&mut remote, &manifest)?;
    let resolved = Source::Oci(Artifact { tag: None, digest: Some(digest), ..artifact.clone() });
    Ok(Fetched { file_name, bytes, signature, resolved })
}

fn signature(remote: &mut Remote, manifest: &Manifest) -> Result<Option<String>, Error> {
    manifest.signature().map(|layer| remote.blob(layer, LARGEST_SIGNATURE).map(file::text)).transpose()
}

pub struct Release<'a> {
    pub file: &'a Fetched,
    pub name: &'a str,
    pub version: &'a str,
    pub description: &'a str,
}

pub struct Published {
    /// With its tag.
    pub artifact: Artifact,
    /// The manifest's.
    pub digest: String,
    /// False if the registry already had it.
    pub pushed: bool,
}

/// A tag that is a version keeps its bytes and its signer unless `force`. Other tags, such as `latest`, move.
pub fn publish(release: &Release, to: &Artifact, force: bool) -> Result<Published, Error> {
    if to.digest.is_some() {
        return Err(Error::at(to, "a digest follows from the content; publish to a tag"));
    }
    let own_tag = artifact::tag_of(release.version);
    let tag = to.tag.clone().unwrap_or_else(|| own_tag.clone());
    if !artifact::is_tag(&tag) {
        return Err(Error::at(to, format!("the version `{}` cannot be a tag; add :TAG", release.version)));
    }
    let artifact = Artifact { tag: Some(tag.clone()), ..to.clone() };
    let mut remote = Remote::to_write(&artifact)?;
    let is_version = tag == own_tag || artifact::version_of(&tag).is_some();
    let present =
        if is_version && !force { already_there(&mut remote, release.file, &artifact, &tag)? } else { None };
    let pushed = present.is_none();
    let digest = present.map_or_else(|| push(&mut remote, release, &tag), Ok)?;
    Ok(Published { artifact, digest, pushed })
}

/// The digest that the tag has, if pushing would add nothing. No two signatures are the same bytes, so
/// pushing one again would orphan the manifest that users have pinned.
fn already_there(
    remote: &mut Remote,
    file: &Fetched,
    place: &Artifact,
    tag: &str,
) -> Result<Option<String>, Error> {
    let Some((digest, manifest)) = remote.manifest(tag)? else { return Ok(None) };
    let taken =
        |how| Error::at(place, format!("it is already published {how}; raise the version, or pass --force"));
    let own = layout::digest(&file.bytes);
    let manifest = manifest.filter(|it| it.content("").is_some_and(|(layer, _)| layer.digest == own));
    let manifest = manifest.ok_or_else(|| taken("with other bytes".to_owned()))?;
    let signer = |signature: Option<&str>| signature.and_then(signer_id);
    match (signer(signature(remote, &manifest)?.as_deref()), signer(file.signature.as_deref())) {
        (before, now) if before == now => Ok(Some(digest)),
        (Some(before), _) => Err(taken(format!("with a signature by the key {before}"))),
        (None, _) => Ok(None),
    }
}

/// The tag is written last, so a failure leaves nothing half published.
fn push(remote: &mut Remote, release: &Release, tag: &str) -> Result<String, Error> {
    let Fetched { file_name, bytes, signature, .. } = release.file;
    let kind = Kind::require(file_name, file_name)?;
    let mut layers = vec![Descriptor::of(layout::layer_type(kind).0, bytes, Some(file_name))];
    remote.put_blob(bytes)?;
    if let Some(signature) = signature {
        let title = format!("{file_name}{SIGNATURE_SUFFIX}");
        layers.push(Descriptor::of(layout::SIGNATURE, signature.as_bytes(), Some(&title)));
        remote.put_blob(signature.as_bytes())?;
    }
    let (config_type, config) = layout::config(kind, bytes, &layers);
    let config = config.to_string().into_bytes();
    remote.put_blob(&config)?;
    let about = [("title", release.name), ("version", release.version), ("description", release.description)];
    let about = about.into_iter().filter(|(_, value)| !value.is_empty());
    let manifest = Manifest {
        schema_version: 2,
        media_type: layout::MANIFEST.into(),
        config: Descriptor::of(config_type, &config, None),
        layers,
        annotations: about.map(|(key, it)| (format!("org.opencontainers.image.{key}"), it.into())).collect(),
    };
    let manifest = serde_json::json!(manifest).to_string().into_bytes();
    remote.put_manifest(tag, &manifest).map(|()| layout::digest(&manifest))
}
