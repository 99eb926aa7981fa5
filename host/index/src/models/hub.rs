//! Downloads a model from Hugging Face, once.

use std::io::{self, Read};
use std::path::PathBuf;
use std::{env, fs};

use recoat_net::{Client, Request, StatusCode, Url};

use super::local::FILES;
use crate::{Error, Progress};

const MOST_BYTES: u64 = 4 << 30;

pub struct Hub {
    /// Holds a folder for each model.
    pub cache: PathBuf,
}

pub(super) fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

impl Hub {
    /// A model's folder appears only once all its files are in it.
    pub(super) fn folder(&self, name: &str, download: Option<Progress>) -> Result<PathBuf, Error> {
        let folder = self.cache.join(name.replace('/', "--"));
        let lacking = |reason: String| Error::Model { name: name.into(), reason };
        let progress = match download {
            _ if folder.is_dir() => return Ok(folder),
            Some(_) if variable("HF_HUB_OFFLINE").is_some_and(|it| it != "0") => {
                return Err(lacking("is not on this machine, and HF_HUB_OFFLINE is set".into()));
            }
            Some(progress) => progress,
            None => return Err(lacking("is not on this machine; `recoat index` downloads it".into())),
        };
        fs::create_dir_all(&self.cache).map_err(Error::io("make", &self.cache))?;
        let partial = tempfile::tempdir_in(&self.cache).map_err(Error::io("write in", &self.cache))?;
        let (client, endpoint) =
            (Client::default(), variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()));
        for (file, needed) in FILES {
            progress(format!("Downloading {name}: {file}"));
            let url = format!("{}/{name}/resolve/main/{file}", endpoint.trim_end_matches('/'));
            let url = Url::parse(&url)
                .map_err(|error| lacking(format!("has no address, given HF_ENDPOINT: {error}")))?;
            let mut request = Request::get(url);
            if let Some(token) =
                variable("HF_TOKEN").filter(|_| recoat_net::is_private_channel(request.url()))
            {
                request = request.header("authorization", &format!("Bearer {token}"))?;
            }
            let failed =
                |cause: &dyn ToString| lacking(format!("cannot be downloaded: {}", cause.to_string()));
            let response = client.send(&request).map_err(|error| failed(&error))?;
            if !needed && matches!(response.status(), StatusCode::NOT_FOUND | StatusCode::FORBIDDEN) {
                continue;
            }
            let (mut body, path) = (
                response.success().map_err(|error| failed(&error))?.take(MOST_BYTES),
                partial.path().join(file),
            );
            fs::create_dir_all(path.with_file_name(""))
                .and_then(|()| fs::File::create(&path))
                .and_then(|mut file| io::copy(&mut body, &mut file).and_then(|_| file.sync_all()))
                .map_err(|error| failed(&error))?;
        }
        // A portal's page or a cut stream must not be kept for good.
        super::Local::load(partial.path())
            .map_err(|reason| lacking(format!("cannot be loaded: {reason}")))?;
        match fs::rename(partial.path(), &folder) {
            // Unless another run was quicker.
            Err(cause) if !folder.is_dir() => Err(Error::io("write", &folder)(cause)),
            _ => Ok(folder),
        }
    }
}
