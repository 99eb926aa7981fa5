//! A real OCI registry on a free loopback port.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;

pub const USER: &str = "publisher";
pub const PASSWORD: &str = "open-sesame";
/// Of `USER:PASSWORD`.
pub const BASE64_LOGIN: &str = "cHVibGlzaGVyOm9wZW4tc2VzYW1l";
/// Of `PASSWORD`.
const BCRYPT: &str = "$2b$04$abcdefghijklmnopqrstuuXcjcm5avyCiJoD2uS24xa2lb6fjMB3G";

/// It stops when it is dropped.
pub struct Registry {
    /// `127.0.0.1:PORT`.
    pub host: String,
    process: Child,
    folder: TempDir,
}

impl Registry {
    pub fn start() -> Self {
        Self::launch(false)
    }

    /// One that lets in only `USER` with `PASSWORD`.
    pub fn with_login() -> Self {
        Self::launch(true)
    }

    fn launch(login: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        let mut config = json!({
            "version": "0.1",
            "storage": { "filesystem": { "rootdirectory": path("storage") } },
            "http": { "addr": "127.0.0.1:0" },
        });
        if login {
            fs::write(path("htpasswd"), format!("{USER}:{BCRYPT}\n")).unwrap();
            config["auth"] = json!({ "htpasswd": { "realm": "tests", "path": path("htpasswd") } });
        }
        fs::write(path("config.yml"), config.to_string()).unwrap();
        let log = File::create(path("log")).unwrap();
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(path("config.yml")).stdout(log.try_clone().unwrap()).stderr(log);
        let process = command.spawn().expect("docker-registry is missing; `apt-get install docker-registry`");
        let mut registry = Self { host: String::new(), process, folder };
        registry.host = registry.wait_for_address();
        registry
    }

    fn wait_for_address(&mut self) -> String {
        let log = || fs::read_to_string(self.folder.path().join("log")).unwrap();
        for _ in 0..3000 {
            if let Some((host, _)) = log().split_once("listening on ").and_then(|(_, it)| it.split_once('"'))
            {
                return host.to_owned();
            }
            if self.process.try_wait().unwrap().is_some() {
                break;
            }
            thread::sleep(Duration::from_millis(20));
        }
        panic!("docker-registry did not start:\n{}", log());
    }

    /// The source for `name`, which may end in a tag or a digest.
    pub fn source(&self, name: &str) -> String {
        format!("oci://{}/{name}", self.host)
    }

    /// A folder for DOCKER_CONFIG that holds the login.
    pub fn docker_config(&self) -> PathBuf {
        let config = json!({ "auths": { &self.host: { "auth": BASE64_LOGIN } } });
        fs::write(self.folder.path().join("config.json"), config.to_string()).unwrap();
        self.folder.path().to_owned()
    }

    /// The file in which it keeps a blob or a manifest.
    pub fn stored(&self, sha256: &str) -> PathBuf {
        let blob = format!("storage/docker/registry/v2/blobs/sha256/{}/{sha256}/data", &sha256[..2]);
        self.folder.path().join(blob)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
