//! Sends requests, following redirects and asking again when a server is busy.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use reqwest::{Certificate, Url, blocking, redirect};

use crate::error::root_cause;
use crate::{Error, Request, Response, is_loopback, redacted, retry};

const MOST_REDIRECTS: usize = 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// It blocks, so it must not be used on an async runtime's threads.
pub struct Client {
    timeout: Duration,
    retries: u32,
    remote: OnceLock<blocking::Client>,
    local_tls: OnceLock<blocking::Client>,
    local_plain: OnceLock<blocking::Client>,
}

impl Default for Client {
    fn default() -> Self {
        Self::new(Duration::from_secs(60), 3)
    }
}

impl Client {
    /// `timeout` bounds the wait for an answer to begin, and then for each read of its body.
    pub fn new(timeout: Duration, retries: u32) -> Self {
        let (remote, local_tls, local_plain) = Default::default();
        Self { timeout, retries, remote, local_tls, local_plain }
    }

    /// Returns the last answer whatever its status, since a caller may want an error's body.
    pub fn send(&self, first: &Request) -> Result<Response, Error> {
        let mut request = Cow::Borrowed(first);
        for _ in 0..=MOST_REDIRECTS {
            let response = self.persist(&request)?;
            let moved = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
            match response.header("location").filter(|_| moved) {
                Some(location) => request = Cow::Owned(request.redirected(response.status(), location)?),
                None => return Ok(response),
            }
        }
        let reason = format!("more than {MOST_REDIRECTS} times");
        Err(Error::Redirect { url: redacted(&first.url), reason })
    }

    fn persist(&self, Request { method, url, headers, body }: &Request) -> Result<Response, Error> {
        let connections = self.connections(url)?;
        let mut earlier = 0;
        loop {
            let mut request = connections.request(method.clone(), url.clone()).headers(headers.clone());
            if let Some(body) = body {
                request = request.body(body.clone());
            }
            let result = request.send().map(Response);
            let (passing, retry_after) = match &result {
                Ok(response) => (retry::is_passing(response.status()), response.header("retry-after")),
                Err(error) => {
                    let dropped = error.is_request() && !error.is_connect() && !error.is_timeout();
                    (dropped && method.is_idempotent(), None)
                }
            };
            match retry::pause(earlier, retry_after, SystemTime::now()) {
                Some(pause) if passing && earlier < self.retries => thread::sleep(pause),
                _ => return result.map_err(|error| Error::unreachable(url, error)),
            }
            earlier += 1;
        }
    }

    /// Loopback never goes through a proxy, and plain loopback works on a system with no certificates.
    fn connections(&self, url: &Url) -> Result<&blocking::Client, Error> {
        let local = is_loopback(url);
        let plain = local && url.scheme() == "http";
        let slot = match (local, plain) {
            (false, _) => &self.remote,
            (true, false) => &self.local_tls,
            (true, true) => &self.local_plain,
        };
        if let Some(connections) = slot.get() {
            return Ok(connections);
        }
        // This fails only if a provider is already installed.
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = blocking::Client::builder()
            .user_agent(concat!("recoat/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(self.timeout);
        let builder = if local { builder.no_proxy() } else { builder };
        let builder =
            if plain { builder.tls_certs_only([]) } else { builder.tls_certs_merge(extra_authorities()?) };
        let built = builder.build().map_err(|error| {
            Error::Invalid(format!("{}; install ca-certificates, or set SSL_CERT_FILE", root_cause(&error)))
        })?;
        Ok(slot.get_or_init(|| built))
    }
}

/// Only on Linux does the system's verifier read SSL_CERT_FILE, and there it ignores a bad one.
fn extra_authorities() -> Result<Vec<Certificate>, Error> {
    let Some(path) = env::var_os("SSL_CERT_FILE").filter(|path| !path.is_empty()) else {
        return Ok(Vec::new());
    };
    let bad = |cause| Error::Invalid(format!("cannot read SSL_CERT_FILE, {}: {cause}", path.display()));
    let text = fs::read(&path).map_err(|cause| bad(cause.to_string()))?;
    let found = Certificate::from_pem_bundle(&text).map_err(|error| bad(root_cause(&error)))?;
    Ok(if cfg!(target_os = "linux") { Vec::new() } else { found })
}
