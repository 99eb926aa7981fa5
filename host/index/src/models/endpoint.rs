//! Asks an OpenAI-compatible server for embeddings.

use std::env;

use recoat_net::{Client, Method, Request, Url, is_private_channel};
use serde::Deserialize;
use serde_json::{Value, json};

use super::local::Outcome;
use crate::Error;

const MOST_REPLY_BYTES: u64 = 64 << 20;
const TEXTS_AT_ONCE: usize = 96;
/// The most that sqlite-vec takes.
const MOST_WIDTH: usize = 8192;

pub struct Endpoint {
    client: Client,
    url: Url,
    model: String,
    key: Option<String>,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Endpoint {
    pub fn address(base: &str, model: &str) -> Result<Url, Error> {
        let invalid = |reason: &str| Error::Model {
            name: model.into(),
            reason: format!("has an endpoint that {reason}"),
        };
        let url = format!("{}/embeddings", base.trim_end_matches('/').trim_end_matches("/embeddings"));
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| invalid("is no http or https URL"))?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(invalid("holds a login or a query; put the key in RECOAT_EMBEDDING_KEY"));
        }
        Ok(url)
    }

    pub fn new(base: &str, model: &str) -> Result<Self, Error> {
        let url = Self::address(base, model)?;
        let of_openai =
            || env::var("OPENAI_API_KEY").ok().filter(|_| url.host_str() == Some("api.openai.com"));
        let key = env::var("RECOAT_EMBEDDING_KEY").ok().or_else(of_openai).filter(|key| !key.is_empty());
        if key.is_some() && !is_private_channel(&url) {
            return Err(Error::Model {
                name: model.into(),
                reason: "would get your key over plain http; use https".into(),
            });
        }
        Ok(Self { client: Client::default(), url, model: model.into(), key })
    }

    pub fn embed(&self, texts: &[&str]) -> Outcome<Vec<Vec<f32>>> {
        Ok(texts.chunks(TEXTS_AT_ONCE).map(|texts| self.ask(texts)).collect::<Outcome<Vec<_>>>()?.concat())
    }

    fn ask(&self, texts: &[&str]) -> Outcome<Vec<Vec<f32>>> {
        let body = json!({ "model": self.model, "input": texts, "encoding_format": "float" });
        let mut request =
            Request::new(Method::POST, self.url.clone()).header("content-type", "application/json")?;
        if let Some(key) = &self.key {
            request = request.header("authorization", &format!("Bearer {key}"))?;
        }
        let response = self.client.send(&request.body(body.to_string()))?;
        let (status, bytes) = (response.status(), response.bytes(MOST_REPLY_BYTES)?);
        if !status.is_success() {
            let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            let said =
                reply["error"]["message"].as_str().or(reply["error"].as_str()).unwrap_or("no reason given");
            let said = self.key.as_ref().map_or(said.into(), |key| said.replace(key, "[key]"));
            return Err(format!("it answered {status}: {said:.300}").into());
        }
        let Reply { mut data } =
            serde_json::from_slice(&bytes).map_err(|_| "its answer is no list of embeddings")?;
        data.sort_by_key(|entry| entry.index);
        let width = data.first().map_or(0, |entry| entry.embedding.len());
        let is_sound =
            |entry: &Entry| entry.embedding.len() == width && entry.embedding.iter().all(|it| it.is_finite());
        if data.len() != texts.len() || !(1..=MOST_WIDTH).contains(&width) || !data.iter().all(is_sound) {
            return Err(format!("it did not give {} vectors of one width", texts.len()).into());
        }
        Ok(data.into_iter().map(|entry| entry.embedding).collect())
    }
}
