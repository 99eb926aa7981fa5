//! Fetches from a web server.

use recoat_net::{Client, Request, Url, is_private_channel};

use crate::file::{self, Kind, LARGEST, LARGEST_SIGNATURE, SIGNATURE_SUFFIX};
use crate::{Error, Fetched, Source};

/// How the names of query parameters that carry secrets end.
const SECRET_PARAMETERS: &[&str] =
    &["auth", "credential", "jwt", "key", "password", "secret", "sig", "signature", "token"];

/// Parses a URL that is fit to commit and to fetch from.
pub(crate) fn parse(text: &str) -> Result<Url, Error> {
    let url = Url::parse(text).map_err(|cause| Error::Source(format!("is not a valid URL: {cause}")))?;
    let is_secret = |name: &str| SECRET_PARAMETERS.iter().any(|end| name.to_lowercase().ends_with(end));
    if !url.username().is_empty()
        || url.password().is_some()
        || url.query_pairs().any(|(name, _)| is_secret(&name))
    {
        return Err(Error::Credentials);
    }
    if !is_private_channel(&url) {
        return Err(Error::Source("must use https; plain http is allowed only on loopback".into()));
    }
    Ok(url)
}

pub(crate) fn fetch(text: &str) -> Result<Fetched, Error> {
    let url = parse(text)?;
    let file_name = url.path().rsplit('/').next().unwrap_or_default().to_owned();
    if Kind::of(&file_name).is_none() {
        let reason = "name a .wasm, .yml, .yaml or .toml file, or write git+https:// for a repository";
        return Err(Error::at(url, reason));
    }
    let client = Client::default();
    let bytes = client.send(&Request::get(url.clone()))?.success()?.bytes(LARGEST)?;
    if is_web_page(&bytes) {
        return Err(Error::at(url, "it is a web page, such as a login form; link to the raw file"));
    }
    let mut beside = url.clone();
    beside.set_path(&format!("{}{SIGNATURE_SUFFIX}", url.path()));
    let response = client.send(&Request::get(beside))?;
    // For a missing file, object stores answer 403, and some sites answer with their front page.
    let signature = match response.status().as_u16() {
        403 | 404 | 410 => None,
        _ => Some(response.success()?.bytes(LARGEST_SIGNATURE)?).filter(|bytes| !is_web_page(bytes)),
    };
    Ok(Fetched { file_name, bytes, signature: signature.map(file::text), resolved: Source::Url(url.into()) })
}

fn is_web_page(bytes: &[u8]) -> bool {
    let begins = |tag: &[u8]| {
        bytes.trim_ascii_start().get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag))
    };
    begins(b"<!doctype html") || begins(b"<html")
}
