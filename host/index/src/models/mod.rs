//! The models that turn text into vectors and that score a passage against a question.

mod bert;
mod endpoint;
mod hub;
mod local;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::endpoint::Endpoint;
pub use self::hub::Hub;
use self::local::Local;
use crate::fusion::{fuse, sorted};
use crate::{Error, Hit, Progress};

pub const EMBEDDING_MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const RERANK_MODEL: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";
/// How many of the best hits a cross-encoder reads.
const RERANKED: usize = 20;

/// Which model, precisely enough that equal ones give equal vectors. An index stores it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Model {
    Hub {
        name: String,
    },
    /// `stamp` changes when the files do.
    Folder {
        path: PathBuf,
        stamp: String,
    },
    Endpoint {
        url: String,
        name: String,
    },
}

impl Default for Model {
    fn default() -> Self {
        Self::Hub { name: EMBEDDING_MODEL.into() }
    }
}

impl Model {
    /// `name` is a folder, a repository on the hub, or with `url` whatever that server calls its model.
    pub fn new(name: &str, url: Option<&str>) -> Result<Self, Error> {
        let invalid = |reason: &str| Error::Model { name: name.into(), reason: reason.into() };
        if let Some(url) = url {
            return Endpoint::address(url, name)
                .map(|_| Self::Endpoint { url: url.into(), name: name.into() });
        }
        match std::fs::canonicalize(name) {
            // A project's own folder must not pass for a model of the hub, so a relative path begins with a dot.
            Ok(path) if !hub::is_name(name) => Ok(Self::Folder { stamp: local::stamp(&path), path }),
            _ if hub::is_name(name) => Ok(Self::Hub { name: name.into() }),
            _ => Err(invalid("is no folder, and no name like OWNER/MODEL")),
        }
    }

    /// The same model, as its files are now.
    #[must_use]
    pub fn refreshed(self) -> Self {
        match self {
            Self::Folder { path, .. } => Self::Folder { stamp: local::stamp(&path), path },
            other => other,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Hub { name } => name.clone(),
            Self::Folder { path, .. } => path.display().to_string(),
            Self::Endpoint { url, name } => format!("{name} at {url}"),
        }
    }

    /// With `download`, a model of the hub is fetched if it is not at hand.
    fn local(&self, hub: &Hub, download: Option<Progress>) -> Result<Local, Error> {
        let folder = match self {
            Self::Hub { name } => hub.folder(name, download)?,
            _ => self.name().into(),
        };
        Local::load(&folder).map_err(|reason| Error::Model {
            name: self.name(),
            reason: format!("cannot be loaded: {reason}"),
        })
    }

    fn failed(&self, reason: impl ToString) -> Error {
        Error::Model { name: self.name(), reason: format!("failed: {}", reason.to_string()) }
    }
}

pub struct Embedder {
    model: Model,
    engine: Engine,
}

enum Engine {
    Local(Box<Local>),
    Endpoint(Box<Endpoint>),
}

impl Embedder {
    pub fn load(model: &Model, hub: &Hub, download: Option<Progress>) -> Result<Self, Error> {
        let engine = match model {
            Model::Endpoint { url, name } => Engine::Endpoint(Box::new(Endpoint::new(url, name)?)),
            _ => Engine::Local(Box::new(model.local(hub, download)?)),
        };
        Ok(Self { model: model.clone(), engine })
    }

    /// One vector of length 1 for each text.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        let vectors = match &self.engine {
            Engine::Local(local) => local.embed(texts),
            Engine::Endpoint(endpoint) => endpoint.embed(texts),
        };
        let mut vectors = vectors.map_err(|reason| self.model.failed(reason))?;
        for vector in &mut vectors {
            let length = vector.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
            vector.iter_mut().for_each(|it| *it /= length);
        }
        Ok(vectors)
    }
}

pub struct Reranker {
    model: Model,
    local: Local,
}

impl Reranker {
    pub fn load(model: &Model, hub: &Hub, progress: Progress) -> Result<Self, Error> {
        Ok(Self { local: model.local(hub, Some(progress))?, model: model.clone() })
    }

    pub fn scores(&self, question: &str, passages: &[&str]) -> Result<Vec<f32>, Error> {
        self.local.scores(question, passages).map_err(|reason| self.model.failed(reason))
    }

    /// The model was trained on web pages, so on code its order joins the given one and does not replace it.
    pub fn rerank(&self, question: &str, hits: Vec<Hit>) -> Result<Vec<Hit>, Error> {
        let mut best: Vec<Hit> = hits.iter().take(RERANKED).cloned().collect();
        let passages: Vec<String> = best.iter().map(Hit::passage).collect();
        let scores = self.scores(question, &passages.iter().map(String::as_str).collect::<Vec<_>>())?;
        best.iter_mut().zip(scores).for_each(|(hit, score)| hit.score = score);
        Ok(fuse(vec![hits, sorted(best)]))
    }
}
