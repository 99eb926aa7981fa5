//! Answers a registry's challenge with the user's Docker credentials.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use docker_credential::{CredentialRetrievalError, DockerCredential};
use recoat_net::{Client, Method, Request, Response, Url, is_loopback, is_private_channel};
use serde_json::Value;

use crate::Error;

const LARGEST_TOKEN: u64 = 1 << 20;

pub(super) struct Login {
    host: String,
    /// A public repository needs none, so a failure to find them matters only once access is denied.
    credential: Result<DockerCredential, CredentialRetrievalError>,
}

impl Login {
    pub fn find(host: &str) -> Self {
        let server = if host == "docker.io" { "https://index.docker.io/v1/" } else { host };
        Self { host: host.to_owned(), credential: docker_credential::get_credential(server) }
    }

    /// The Authorization header that a 401 answer asks for.
    pub fn answer(&self, client: &Client, refusal: &Response, scope: &str) -> Result<String, Error> {
        let headers = refusal.headers("www-authenticate");
        let mut challenges =
            headers.flat_map(|header| http_auth::parse_challenges(header).unwrap_or_default());
        let Some(bearer) = challenges.find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer"))
        else {
            return self.basic().ok_or_else(|| self.denied());
        };
        let parameter = |name: &str| {
            let found = bearer.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.to_unescaped())
        };
        let is_safe =
            |url: &Url| is_private_channel(url) && (!is_loopback(url) || is_loopback(refusal.url()));
        let mut realm = parameter("realm")
            .and_then(|realm| Url::parse(&realm).ok())
            .filter(is_safe)
            .ok_or_else(|| Error::at(&self.host, "its token service is not at an https address"))?;
        realm.query_pairs_mut().append_pair("scope", scope);
        realm.query_pairs_mut().extend_pairs(parameter("service").map(|service| ("service", service)));
        let response = client.send(&self.token_request(realm)?)?;
        if matches!(response.status().as_u16(), 400 | 401 | 403) {
            return Err(self.denied());
        }
        let reply: Value =
            serde_json::from_slice(&response.success()?.bytes(LARGEST_TOKEN)?).unwrap_or_default();
        let token = reply["token"].as_str().or(reply["access_token"].as_str());
        let token = token.ok_or_else(|| Error::at(&self.host, "its token service sent no token"))?;
        Ok(format!("Bearer {token}"))
    }

    fn token_request(&self, mut realm: Url) -> Result<Request, recoat_net::Error> {
        if let Ok(DockerCredential::IdentityToken(token)) = &self.credential {
            let grant = [("grant_type", "refresh_token"), ("client_id", "recoat"), ("refresh_token", token)];
            realm.query_pairs_mut().extend_pairs(grant);
            let form = realm.query().unwrap_or_default().to_owned();
            realm.set_query(None);
            let request = Request::new(Method::POST, realm).body(form);
            return request.header("content-type", "application/x-www-form-urlencoded");
        }
        self.basic().iter().try_fold(Request::get(realm), |request, it| request.header("authorization", it))
    }

    fn basic(&self) -> Option<String> {
        let Ok(DockerCredential::UsernamePassword(user, password)) = &self.credential else { return None };
        Some(format!("Basic {}", STANDARD.encode(format!("{user}:{password}"))))
    }

    pub fn denied(&self) -> Error {
        use CredentialRetrievalError::*;
        let cause = match &self.credential {
            Ok(_) => "your Docker credentials were refused, or the repository does not exist".into(),
            Err(NoCredentialConfigured | ConfigNotFound) => "you have no Docker credentials for it".into(),
            Err(ConfigReadError) => "Docker's config.json is missing or malformed".into(),
            // What a helper prints may be a secret.
            Err(HelperFailure { helper, .. }) => format!("{helper} gave no credentials"),
            Err(other) => other.to_string().to_lowercase(),
        };
        let host = &self.host;
        Error::at(host, format!("access is denied: {cause}; run `docker login {host}`, or set DOCKER_CONFIG"))
    }
}
