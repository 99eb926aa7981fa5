//! The requests of the OCI distribution protocol, against one repository.
//!
//! They go through `recoat_net`, since an untrusted project picks the registry: every answer needs a
//! size limit, and every redirect a check.

use std::time::Duration;

use recoat_net::{Client, Method, Request, Response, StatusCode, Url, is_loopback, is_private_channel};
use serde_json::Value;

use super::artifact::{Artifact, is_digest};
use super::layout::{self, Descriptor, MANIFEST, Manifest};
use super::login::Login;
use crate::{Error, file};

const LARGEST_DOCUMENT: u64 = 4 << 20;
const MOST_PAGES: usize = 100;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(600);
/// A registry answers 404 for a type that is not listed, which would make a taken tag look free.
const OTHER_MANIFESTS: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json, \
    application/vnd.docker.distribution.manifest.list.v2+json";

pub(super) struct Remote<'a> {
    artifact: &'a Artifact,
    client: Client,
    /// `/v2/REPOSITORY/` on the registry.
    base: Url,
    scope: String,
    login: Option<Login>,
    authorization: Option<String>,
}

impl<'a> Remote<'a> {
    pub fn to_read(artifact: &'a Artifact) -> Result<Self, Error> {
        Self::new(artifact, "pull", Client::default())
    }

    pub fn to_write(artifact: &'a Artifact) -> Result<Self, Error> {
        Self::new(artifact, "pull,push", Client::new(UPLOAD_TIMEOUT, 3))
    }

    fn new(artifact: &'a Artifact, actions: &str, client: Client) -> Result<Self, Error> {
        let Artifact { host, repository, .. } = artifact;
        let host = if host == "docker.io" { "registry-1.docker.io" } else { host };
        let at = |scheme: &str, path: &str| {
            Url::parse(&format!("{scheme}://{host}/v2/{path}"))
                .map_err(|cause| Error::at(artifact, cause.to_string()))
        };
        // A server that expects TLS answers plain http with 400, or hangs up.
        let probe = Request::get(at("http", "")?);
        let plain = is_loopback(probe.url())
            && Client::new(Duration::from_secs(20), 0).send(&probe).is_ok_and(|it| it.status() != 400);
        let base = at(if plain { "http" } else { "https" }, &format!("{repository}/"))?;
        let scope = format!("repository:{repository}:{actions}");
        Ok(Self { artifact, client, base, scope, login: None, authorization: None })
    }

    pub fn tags(&mut self) -> Result<Vec<String>, Error> {
        let (mut tags, mut url) = (Vec::new(), self.url(&self.base, "tags/list")?);
        for _ in 0..MOST_PAGES {
            let Some(response) = self.find(Request::get(url))? else { return Ok(tags) };
            let next = response.headers("link").flat_map(|header| header.split(',')).find_map(|link| {
                let (target, relation) = link.trim().strip_prefix('<')?.split_once('>')?;
                relation.contains("next").then(|| self.url(response.url(), target))
            });
            let page: Value = serde_json::from_slice(&response.bytes(LARGEST_DOCUMENT)?)
                .map_err(|_| self.fault("the answer is no list of tags; is this an OCI registry?"))?;
            let listed = page["tags"].as_array().into_iter().flatten();
            tags.extend(listed.filter_map(Value::as_str).map(String::from));
            let Some(next) = next else { return Ok(tags) };
            url = next?;
        }
        Err(self.fault("it has too many tags to list; name one"))
    }

    /// The digest of what a tag or digest names, and its manifest unless it is an index or the like.
    pub fn manifest(&mut self, name: &str) -> Result<Option<(String, Option<Manifest>)>, Error> {
        let request = Request::get(self.url(&self.base, &format!("manifests/{name}"))?);
        let request = request.header("accept", &format!("{MANIFEST}, {OTHER_MANIFESTS}"))?;
        let Some(response) = self.find(request)? else { return Ok(None) };
        let bytes = response.bytes(LARGEST_DOCUMENT)?;
        if is_digest(name) {
            self.check_digest(name, &bytes)?;
        }
        Ok(Some((layout::digest(&bytes), serde_json::from_slice(&bytes).ok())))
    }

    pub fn blob(
        &mut self,
        Descriptor { digest, size, .. }: &Descriptor,
        limit: u64,
    ) -> Result<Vec<u8>, Error> {
        file::check_size(*size, limit, self.artifact)?;
        if !is_digest(digest) {
            return Err(self.fault("a layer's digest is not SHA-256"));
        }
        let request = Request::get(self.url(&self.base, &format!("blobs/{digest}"))?);
        let response = self.find(request)?.ok_or_else(|| self.fault(format!("{digest} is missing")))?;
        let bytes = response.bytes(*size)?;
        self.check_digest(digest, &bytes).map(|()| bytes)
    }

    pub fn put_blob(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let start = Request::new(Method::POST, self.url(&self.base, "blobs/uploads/")?);
        let started = self.require(start.header("content-length", "0")?)?;
        let location = started.header("location").ok_or_else(|| self.fault("it named no place to upload"))?;
        let mut url = self.url(started.url(), location)?;
        url.query_pairs_mut().append_pair("digest", &layout::digest(bytes));
        self.put(url, "application/octet-stream", bytes)
    }

    pub fn put_manifest(&mut self, tag: &str, bytes: &[u8]) -> Result<(), Error> {
        self.put(self.url(&self.base, &format!("manifests/{tag}"))?, MANIFEST, bytes)
    }

    fn put(&mut self, url: Url, media_type: &str, bytes: &[u8]) -> Result<(), Error> {
        self.require(Request::new(Method::PUT, url).header("content-type", media_type)?.body(bytes)).map(drop)
    }

    fn check_digest(&self, expected: &str, bytes: &[u8]) -> Result<(), Error> {
        match layout::digest(bytes) {
            found if found == expected => Ok(()),
            found => Err(self.fault(format!("the registry sent {found} in place of {expected}"))),
        }
    }

    fn url(&self, from: &Url, link: &str) -> Result<Url, Error> {
        let is_safe =
            |url: &Url| is_private_channel(url) && (url.scheme() == "https" || self.base.scheme() == "http");
        from.join(link)
            .ok()
            .filter(is_safe)
            .ok_or_else(|| self.fault("it links to an address that is not https"))
    }

    fn find(&mut self, request: Request) -> Result<Option<Response>, Error> {
        let response = self.send(request)?;
        (response.status() != StatusCode::NOT_FOUND).then(|| self.success(response)).transpose()
    }

    fn require(&mut self, request: Request) -> Result<Response, Error> {
        let response = self.send(request)?;
        self.success(response)
    }

    /// Logs in when challenged, which also renews a token. Only the registry itself may challenge.
    fn send(&mut self, request: Request) -> Result<Response, Error> {
        let response = self.send_once(request.clone())?;
        if response.status() != StatusCode::UNAUTHORIZED || response.url().origin() != self.base.origin() {
            return Ok(response);
        }
        let login = self.login.get_or_insert_with(|| Login::find(&self.artifact.host));
        self.authorization = Some(login.answer(&self.client, &response, &self.scope)?);
        self.send_once(request)
    }

    fn send_once(&self, mut request: Request) -> Result<Response, Error> {
        if let Some(authorization) = &self.authorization
            && request.url().origin() == self.base.origin()
        {
            request = request.header("authorization", authorization)?;
        }
        Ok(self.client.send(&request)?)
    }

    fn success(&self, response: Response) -> Result<Response, Error> {
        match (response.status(), &self.login) {
            (status, _) if status.is_success() => Ok(response),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, Some(login)) => Err(login.denied()),
            (status, _) => {
                let body = response.bytes(LARGEST_DOCUMENT).unwrap_or_default();
                let body: Value = serde_json::from_slice(&body).unwrap_or_default();
                let said = body["errors"][0]["message"].as_str().map(|message| format!(": {message:.300}"));
                Err(self.fault(format!("the registry answered {status}{}", said.unwrap_or_default())))
            }
        }
    }

    fn fault(&self, reason: impl Into<String>) -> Error {
        Error::at(self.artifact, reason)
    }
}
