//! Carries libgit2's HTTP over Recoat's own client, which has the proxies and certificates and needs no OpenSSL.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, Once, PoisonError};
use std::{env, mem};

use base64::prelude::{BASE64_STANDARD, Engine};
use git2::transport::{Service, SmartSubtransport, SmartSubtransportStream, Transport};
use recoat_net::{Client, Method, Request, Response, Url};

const LISTING: &str = "/info/refs?service=git-upload-pack";

pub fn register() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        for scheme in ["http", "https"] {
            // SAFETY: no transport is in use meanwhile, because every fetch waits for this `Once`.
            let _ = unsafe {
                git2::transport::register(scheme, |remote| Transport::smart(remote, true, Http::default()))
            };
        }
    });
}

#[derive(Clone, Default)]
struct Http {
    client: Arc<Client>,
    /// Where the listing came from, which is not the given address if the repository has moved.
    moved: Arc<Mutex<Option<String>>>,
}

impl SmartSubtransport for Http {
    fn action(&self, url: &str, service: Service) -> Result<Box<dyn SmartSubtransportStream>, git2::Error> {
        let is_listing = matches!(service, Service::UploadPackLs);
        Ok(Box::new(Exchange {
            http: self.clone(),
            url: url.into(),
            is_listing,
            body: Vec::new(),
            response: None,
        }))
    }

    fn close(&self) -> Result<(), git2::Error> {
        Ok(())
    }
}

/// One request, which is sent when libgit2 begins to read its answer.
struct Exchange {
    http: Http,
    url: String,
    is_listing: bool,
    body: Vec<u8>,
    response: Option<Response>,
}

/// GITHUB_TOKEN goes only to GitHub, or to the server that GITHUB_SERVER_URL names.
fn login(url: &Url) -> Option<String> {
    let server = env::var("GITHUB_SERVER_URL").unwrap_or("https://github.com".into());
    let token = env::var("GITHUB_TOKEN").ok().filter(|token| !token.is_empty())?;
    let login = BASE64_STANDARD.encode(format!("x-access-token:{token}"));
    (Url::parse(&server).ok()?.origin() == url.origin()).then(|| format!("Basic {login}"))
}

impl Exchange {
    fn send(&mut self) -> Result<Response, Box<dyn std::error::Error + Send + Sync>> {
        let mut moved = self.http.moved.lock().unwrap_or_else(PoisonError::into_inner);
        let base = moved.as_ref().unwrap_or(&self.url);
        let mut request = match self.is_listing {
            true => Request::get(Url::parse(&format!("{base}{LISTING}"))?),
            false => Request::new(Method::POST, Url::parse(&format!("{base}/git-upload-pack"))?)
                .header("content-type", "application/x-git-upload-pack-request")?
                .body(mem::take(&mut self.body)),
        };
        if let Some(login) = login(request.url()) {
            request = request.header("authorization", &login)?;
        }
        // Some hosts speak git only to a client of that name.
        let response = self.http.client.send(&request.header("user-agent", "git/2.0 (recoat)")?)?;
        if matches!(response.status().as_u16(), 401 | 403 | 404) {
            return Err(format!(
                "it answered {}; check the URL, and for a private repository GITHUB_TOKEN",
                response.status()
            )
            .into());
        }
        let response = response.success()?;
        if !response
            .header("content-type")
            .is_some_and(|kind| kind.starts_with("application/x-git-upload-pack"))
        {
            return Err("it is no git repository".into());
        }
        if let Some(base) = response.url().as_str().strip_suffix(LISTING) {
            *moved = Some(base.into());
        }
        Ok(response)
    }
}

impl Read for Exchange {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let response = self.response.take().map_or_else(|| self.send().map_err(io::Error::other), Ok)?;
        self.response.insert(response).read(buffer)
    }
}

impl Write for Exchange {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.body.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
