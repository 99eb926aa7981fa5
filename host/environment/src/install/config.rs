//! The part of the user's npm settings that an install needs: registries, proxies, certificates and logins.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use recoat_model::without_bom;
use recoat_sandbox::host_home;

use super::manager::text;

/// npm's name for each, and that of Yarn 2 and later.
const KEYS: [(&str, &str); 7] = [
    ("registry", "npmRegistryServer"),
    ("proxy", "httpProxy"),
    ("https-proxy", "httpsProxy"),
    ("cafile", "httpsCaFilePath"),
    ("strict-ssl", "enableStrictSsl"),
    ("noproxy", ""),
    ("ca", ""),
];
const LOGIN_KEYS: [&str; 4] = [":_authToken", ":_auth", ":username", ":_password"];
const CERTIFICATES: [&str; 4] = ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"];
const VARIABLES: [&str; 7] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "COREPACK_NPM_REGISTRY",
];
/// A project's settings that can neither run its code nor redirect a request.
const HARMLESS: [&str; 13] = [
    "audit",
    "auto-install-peers",
    "engine-strict",
    "fund",
    "ignore-scripts",
    "legacy-peer-deps",
    "lockfile-version",
    "node-linker",
    "package-lock",
    "save-exact",
    "save-prefix",
    "shamefully-hoist",
    "strict-peer-dependencies",
];
/// Files through which a project can do either.
const HOOKS: [&str; 5] = [".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", ".pnpmfile.mjs", ".corepack.env"];

#[derive(Default)]
pub struct UserConfig(BTreeMap<String, String>);

impl UserConfig {
    /// `program` is the manager, beside which npm keeps the machine's settings.
    pub fn read(program: &Path) -> Self {
        let from_environment = env::vars_os().filter_map(|(name, value)| {
            let key = name.to_str()?.to_lowercase().strip_prefix("npm_config_")?.replace('_', "-");
            Some((key, value.into_string().ok()?))
        });
        let from_environment: BTreeMap<String, String> = from_environment.collect();
        let file = |key, usual: Option<PathBuf>| from_environment.get(key).map(PathBuf::from).or(usual);
        let files = [
            file("globalconfig", program.ancestors().nth(2).map(|prefix| prefix.join("etc/npmrc"))),
            file("userconfig", host_home().map(|home| home.join(".npmrc"))),
        ];
        let texts = files.into_iter().flatten().filter_map(|path| fs::read_to_string(path).ok());
        let mut all: BTreeMap<String, String> =
            texts.flat_map(|text| entries(&text)).map(|(key, value)| (key, expanded(&value))).collect();
        all.extend(from_environment);
        all.retain(|key, value| {
            let is_needed =
                KEYS.iter().any(|(own, _)| own == key) || key.ends_with(":registry") || is_login(key);
            is_needed && !value.is_empty() && !value.contains('\n')
        });
        Self(all)
    }

    pub fn registry(&self) -> Option<&str> {
        self.0.get("registry").map(|address| address.trim_end_matches('/'))
    }

    /// Whether the project leaves its manager as the user has set it up, so that logins go only to their hosts.
    pub fn is_safe_in(&self, root: &Path, folder: &Path) -> bool {
        let is_harmless = |(key, value): &(String, String)| {
            let is_the_users =
                self.0.get(key).is_some_and(|own| own.trim_end_matches('/') == value.trim_end_matches('/'));
            HARMLESS.contains(&key.as_str()) || (key.ends_with("registry") && is_the_users)
        };
        // Beside its list of members, this file can hold any of pnpm's settings.
        let is_member_list = |line: &str| {
            line.trim().is_empty() || line.starts_with([' ', '-', '#']) || line.starts_with("packages:")
        };
        folder.ancestors().take_while(|ancestor| ancestor.starts_with(root)).all(|folder| {
            let manifest: serde_json::Value =
                serde_json::from_str(&text(folder, "package.json")).unwrap_or_default();
            let is_from_registry =
                manifest["packageManager"].as_str().is_none_or(|ancestor| !ancestor.contains(':'));
            let members = text(folder, "pnpm-workspace.yaml");
            is_from_registry
                && HOOKS.iter().all(|name| !folder.join(name).exists())
                && entries(&text(folder, ".npmrc")).iter().all(is_harmless)
                && members.lines().all(is_member_list)
                && !members.contains(": ")
        })
    }

    /// Says whether there were any.
    pub fn drop_credentials(&mut self) -> bool {
        let before = self.0.clone();
        self.0.retain(|key, _| !is_login(key));
        for (_, address) in self.0.iter_mut().filter(|(key, _)| key.ends_with("registry")) {
            if let Some(login) = login_in(address) {
                *address = address.replacen(login, "", 1);
            }
        }
        before != self.0
    }

    pub fn redact(&self, text: &str) -> String {
        let secrets = self
            .0
            .iter()
            .filter_map(|(key, value)| if is_login(key) { Some(value.as_str()) } else { login_in(value) });
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "***"))
    }

    pub fn certificates(&self) -> impl Iterator<Item = PathBuf> {
        CERTIFICATES
            .iter()
            .filter_map(env::var_os)
            .map(PathBuf::from)
            .chain(self.0.get("cafile").map(PathBuf::from))
    }

    pub fn variables(&self) -> impl Iterator<Item = (&'static str, String)> {
        let corepack = self.registry().map(|address| ("COREPACK_NPM_REGISTRY", address.to_owned()));
        let inherited =
            CERTIFICATES.into_iter().chain(VARIABLES).filter_map(|name| Some((name, env::var(name).ok()?)));
        corepack.into_iter().chain(inherited)
    }

    /// Writes the settings into the manager's home folder, where the project's own outrank them.
    pub fn write(&self, home: &Path) -> io::Result<()> {
        fs::write(
            home.join(".npmrc"),
            self.0.iter().map(|(key, value)| format!("{key}={value}\n")).collect::<String>(),
        )?;
        let line = |(own, berry): &(&str, &str)| {
            let value = self.0.get(*own).filter(|_| !berry.is_empty())?;
            Some(format!("{berry}: {}\n", serde_json::Value::from(value.as_str())))
        };
        fs::write(home.join(".yarnrc.yml"), KEYS.iter().filter_map(line).collect::<String>())
    }
}

/// Only a login that is tied to a host counts. One without would go to whichever registry the project names.
fn is_login(key: &str) -> bool {
    key.starts_with("//") && LOGIN_KEYS.iter().any(|ending| key.ends_with(ending))
}

/// The `user:password@` of an address.
pub fn login_in(address: &str) -> Option<&str> {
    let authority = address.split_once("://")?.1.split('/').next()?;
    Some(&authority[..=authority.rfind('@')?])
}

fn entries(text: &str) -> Vec<(String, String)> {
    let lines = without_bom(text).split(['\n', '\r']).map(str::trim);
    let entry = |line: &str| {
        let (key, value) = line.split_once('=').unwrap_or((line, "true"));
        (key.trim().to_owned(), value.trim().trim_matches(['"', '\'']).to_owned())
    };
    lines.filter(|line| !line.is_empty() && !line.starts_with([';', '#'])).map(entry).collect()
}

/// Fills in each `${NAME}`, since the manager will not see the user's variables.
fn expanded(value: &str) -> String {
    let mut parts = value.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let (name, rest) = part.split_once('}').unwrap_or((part, ""));
        text + &env::var(name.trim_end_matches('?')).unwrap_or_default() + rest
    })
}
