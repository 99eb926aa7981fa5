//! Asks the user's registry which releases a package has, and finds those that suit each other as peers.

use std::collections::BTreeMap;
use std::path::Path;

use nodejs_semver::Version;
use recoat_project::{Project, Scratch};
use serde_json::Value;

use crate::error::Error;
use crate::install::{Install, Manager};
use crate::npm::Packages;
use crate::npm::error::NpmError;
use crate::npm::range::allows;

/// Where in the copy npm's answer goes, since only the end of a program's output is kept.
const ANSWER: &str = ".recoat-releases.json";

#[derive(Clone)]
pub struct Release {
    pub version: Version,
    /// The range that it accepts of each peer.
    peers: BTreeMap<String, String>,
}

impl Release {
    /// From a package's own package.json, its entry in a lockfile, or the registry's.
    pub fn read(about: &Value) -> Option<Self> {
        let peers = about["peerDependencies"].as_object().into_iter().flatten();
        Some(Self {
            version: Version::parse(about["version"].as_str()?).ok()?,
            peers: peers.filter_map(|(name, range)| Some((name.clone(), range.as_str()?.into()))).collect(),
        })
    }

    fn accepts(&self, peer: &str, release: &Release) -> bool {
        self.peers.get(peer).is_none_or(|range| allows(range, &release.version.to_string()) != Some(false))
    }
}

pub struct Registry<'a> {
    packages: &'a Packages<'a>,
    /// npm reads the project's settings there.
    copy: Scratch,
}

impl<'a> Registry<'a> {
    pub fn open(packages: &'a Packages<'a>) -> Result<Self, Error> {
        Ok(Self { packages, copy: packages.copy_with_settings("")? })
    }

    /// The releases that a range or a tag names, oldest first.
    pub fn releases(&self, name: &str, range: &str) -> Result<Vec<Release>, NpmError> {
        let Packages { workspace, observer, started, .. } = *self.packages;
        let stop = &|| workspace.must_stop(observer, started);
        let install = Install {
            original: workspace.project.root(),
            copy: self.copy.path(),
            allow: self.packages.openings()?,
            folder: Path::new(""),
            manager: Manager::Npm,
            lock_only: false,
            has_repositories: false,
            stop,
        };
        let wanted = format!("{name}@{range}");
        let arguments = ["view", "--json", "--", &wanted, "name", "version", "peerDependencies"];
        let asked = install.ask(&arguments, ANSWER).map_err(Error::from)?;
        if stop() {
            return Err(Error::Stopped.into());
        }
        let answer = Project::open(self.copy.path(), &[]).and_then(|copy| copy.read(ANSWER));
        let answer: Value =
            answer.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        if let Some(reason) = asked.failure.filter(|_| answer["error"]["code"] != "E404") {
            return Err(NpmError::Registry { name: name.into(), reason });
        }
        let all = answer.as_array().map_or(std::slice::from_ref(&answer), Vec::as_slice);
        let mut releases: Vec<Release> = all.iter().filter_map(Release::read).collect();
        releases.sort_by(|a, b| a.version.cmp(&b.version));
        Ok(releases)
    }

    /// Raises the dependencies that were not asked for until each accepts its peers. `releases` has those of all the
    /// project's dependencies. A mismatch between two that did not move is the project's own affair.
    pub fn settle_peers(
        &self,
        releases: &mut BTreeMap<String, Release>,
        asked: &[String],
    ) -> Result<Vec<String>, NpmError> {
        let mut moved = asked.to_vec();
        // Each turn raises a version, so the turns come to an end.
        while let Some((holder, peer)) = first_mismatch(releases, &moved) {
            let (of_holder, of_peer) = (releases[&holder].clone(), releases[&peer].clone());
            let raise = |name: &String, suits: &dyn Fn(&Release) -> bool| {
                if asked.contains(name) {
                    return Ok(None);
                }
                let mut later = self.releases(name, &format!(">{}", releases[name].version))?;
                later.retain(|release| release.version > releases[name].version && suits(release));
                Ok::<_, NpmError>(newest_of_first_major(later).map(|release| (name.clone(), release)))
            };
            let raised = match raise(&holder, &|release| release.accepts(&peer, &of_peer))? {
                None => raise(&peer, &|release| of_holder.accepts(&peer, release))?,
                raised => raised,
            };
            let (name, release) = raised.ok_or_else(|| NpmError::Peer {
                holder: format!("{holder} {}", of_holder.version),
                needs: format!("{peer} {}", of_holder.peers[&peer]),
                version: of_peer.version.to_string(),
            })?;
            releases.insert(name.clone(), release);
            if !moved.contains(&name) {
                moved.push(name);
            }
        }
        Ok(moved)
    }
}

/// A package, and the peer whose version it does not accept.
fn first_mismatch(releases: &BTreeMap<String, Release>, moved: &[String]) -> Option<(String, String)> {
    releases.iter().find_map(|(holder, release)| {
        let is_refused = |peer: &&String| {
            (moved.contains(holder) || moved.contains(peer))
                && releases.get(*peer).is_some_and(|other| !release.accepts(peer, other))
        };
        Some((holder.clone(), release.peers.keys().find(is_refused)?.clone()))
    })
}

/// That is what a caret range would install, and packages that are released together agree only there.
fn newest_of_first_major(releases: Vec<Release>) -> Option<Release> {
    let major = |release: &Release| release.version.to_string().split('.').next().map(str::to_owned);
    let first = major(releases.first()?);
    releases.into_iter().rfind(|release| major(release) == first)
}
