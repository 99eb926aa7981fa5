//! A request that can be sent again, and where a redirect may take it.

use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderName, HeaderValue, RANGE};
use reqwest::{Method, StatusCode, Url};

use crate::{Error, is_loopback, redacted};

#[derive(Clone)]
pub struct Request {
    pub(crate) method: Method,
    pub(crate) url: Url,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Option<Vec<u8>>,
}

impl Request {
    pub fn new(method: Method, url: Url) -> Self {
        Self { method, url, headers: HeaderMap::new(), body: None }
    }

    pub fn get(url: Url) -> Self {
        Self::new(Method::GET, url)
    }

    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn header(mut self, name: &str, value: &str) -> Result<Self, Error> {
        let invalid = || Error::Invalid(format!("the header `{name}` holds a character that HTTP forbids"));
        let name = HeaderName::try_from(name).map_err(|_| invalid())?;
        let mut value = HeaderValue::try_from(value).map_err(|_| invalid())?;
        value.set_sensitive(name == AUTHORIZATION);
        self.headers.insert(name, value);
        Ok(self)
    }

    pub fn body(self, body: impl Into<Vec<u8>>) -> Self {
        Self { body: Some(body.into()), ..self }
    }

    /// The request to make next. Another origin gets no body, and no header that could hold a key.
    pub(crate) fn redirected(&self, status: StatusCode, location: &str) -> Result<Self, Error> {
        let refuse = |reason| Error::Redirect { url: redacted(&self.url), reason };
        let url = self.url.join(location).map_err(|cause| refuse(format!("to a bad URL: {cause}")))?;
        let same_origin = url.origin() == self.url.origin();
        let stays_local = [&self.url, &url].iter().all(|url| url.scheme() == "http" && is_loopback(url));
        if !(url.scheme() == "https" || same_origin || stays_local) {
            return Err(refuse(format!("to {}, which is not https", redacted(&url))));
        }
        let only_reads = self.body.is_none() && matches!(self.method, Method::GET | Method::HEAD);
        let repeats = same_origin && matches!(status.as_u16(), 307 | 308);
        if !(only_reads || repeats) {
            let (method, url) = (&self.method, redacted(&url));
            return Err(refuse(format!("a {method} to {url}; use that address if you trust it")));
        }
        let kept = self.headers.iter().filter(|(name, _)| same_origin || [ACCEPT, RANGE].contains(name));
        let headers = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        Ok(Self { method: self.method.clone(), url, headers, body: self.body.clone() })
    }
}
