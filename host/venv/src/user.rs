//! The part of the user's settings that an install needs: indexes, proxies, certificates and logins.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use recoat_environment::login_in;
use recoat_machine::{host_home, read_text};
use toml::Value;
use url::Url;

use crate::files::string;
use crate::indexes::{Index, Indexes};

/// These may hold logins, and the sandbox would otherwise show them with the rest of /etc.
pub const SYSTEM_FILES: [&str; 4] =
    ["/etc/xdg/pip/pip.conf", "/etc/pip.conf", "/etc/uv/uv.toml", "/etc/xdg/uv/uv.toml"];
/// Variables that name files of certificates.
const CERTIFICATES: [&str; 6] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "SSL_CLIENT_CERT",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
];
const INHERITED: [&str; 15] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "UV_EXCLUDE_NEWER",
    "UV_HTTP_RETRIES",
    "UV_HTTP_TIMEOUT",
    "UV_NATIVE_TLS",
    "UV_OFFLINE",
    "UV_SYSTEM_CERTS",
    "POETRY_REQUESTS_TIMEOUT",
];
/// pip's options that go on as variables, with the variables that say the same to pip and to the other tools.
const PIP_OPTIONS: [(&str, &[&str]); 7] = [
    ("cert", &["PIP_CERT", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"]),
    ("client-cert", &["PIP_CLIENT_CERT", "SSL_CLIENT_CERT"]),
    ("proxy", &["PIP_PROXY", "HTTPS_PROXY", "HTTP_PROXY"]),
    ("timeout", &["PIP_TIMEOUT"]),
    ("default-timeout", &["PIP_TIMEOUT"]),
    ("retries", &["PIP_RETRIES", "UV_HTTP_RETRIES"]),
    ("uploaded-prior-to", &["PIP_UPLOADED_PRIOR_TO", "UV_EXCLUDE_NEWER"]),
];

#[derive(Clone, Default)]
pub struct UserSettings {
    pub of_pip: Indexes,
    pub of_uv: Indexes,
    pub variables: BTreeMap<String, String>,
    pub netrc: String,
    /// Poetry's config.toml, and its auth.toml.
    pub poetry: [String; 2],
}

impl UserSettings {
    pub fn read() -> Self {
        let home = host_home().unwrap_or_default();
        let config = variable("XDG_CONFIG_HOME").map_or_else(|| home.join(".config"), PathBuf::from);
        let folders = [config.clone(), home.join("Library/Application Support")];
        let mut variables = BTreeMap::new();
        variables.extend(
            INHERITED
                .iter()
                .chain(&CERTIFICATES)
                .filter_map(|name| Some((name.to_string(), variable(name)?))),
        );

        let (mut of_pip, pip) = (Indexes::default(), pip_options(&home, &folders));
        pip.iter().for_each(|(option, value)| of_pip.set_pip_option(option, value));
        for (option, names) in PIP_OPTIONS {
            let Some(value) = pip.get(option) else { continue };
            names
                .iter()
                .for_each(|name| _ = variables.entry(name.to_string()).or_insert_with(|| value.clone()));
        }
        if let Some(certificates) = variable("SSL_CERT_FILE") {
            variables.entry("REQUESTS_CA_BUNDLE".into()).or_insert(certificates);
        }

        let mut of_uv = uv_variables();
        for settings in uv_files(&config) {
            of_uv = of_uv.over(Indexes::of_uv(&settings));
            let is_on = |key: &&str| settings.get(*key).and_then(Value::as_bool) == Some(true);
            let switches =
                ["native-tls", "system-certs", "offline"].into_iter().filter(is_on).map(|key| (key, "true"));
            for (key, value) in
                switches.chain(string(&settings, "exclude-newer").map(|date| ("exclude-newer", date)))
            {
                variables.entry(format!("UV_{}", shouted(key))).or_insert_with(|| value.into());
            }
        }

        let poetry = variable("POETRY_CONFIG_DIR").map(PathBuf::from);
        let poetry = poetry
            .or_else(|| folders.iter().map(|folder| folder.join("pypoetry")).find(|path| path.is_dir()));
        let poetry_file =
            |name| poetry.as_ref().map(|folder| read_text(&folder.join(name))).unwrap_or_default();
        let here = env::current_dir().unwrap_or_default();
        Self {
            of_pip: of_pip.anchored(&here),
            of_uv: of_uv.anchored(&here),
            variables,
            netrc: read_text(&variable("NETRC").map_or_else(|| home.join(".netrc"), PathBuf::from)),
            poetry: ["config.toml", "auth.toml"].map(poetry_file),
        }
    }

    /// Each tool's own settings come first, and the other's fill in.
    pub fn indexes(&self, for_uv: bool) -> Indexes {
        let [pip, uv] = [self.of_pip.clone(), self.of_uv.clone()];
        if for_uv { uv.over(pip) } else { pip.over(uv) }
    }

    /// The certificates and the folders of packages that the settings name.
    pub fn paths(&self) -> Vec<PathBuf> {
        let names = CERTIFICATES.iter().chain(&["PIP_CERT", "PIP_CLIENT_CERT"]);
        let certificates = names.filter_map(|name| self.variables.get(*name)).map(PathBuf::from);
        let addresses = self.of_pip.addresses().chain(self.of_uv.addresses());
        certificates.chain(addresses.filter_map(|address| local_path(address))).collect()
    }

    /// The user name and password that are kept under an index's name. A project can give any address that name, so
    /// they count only for a host that the user's own settings name.
    pub fn named_login(&self, index: &Index) -> Option<(String, String)> {
        let (name, host) = (index.name.as_deref()?, index.host()?);
        let key = shouted(name);
        let repository = variable(&format!("POETRY_REPOSITORIES_{key}_URL")).unwrap_or_default();
        let texts = [&self.netrc, &self.poetry[0], &repository];
        let mut words = texts
            .iter()
            .flat_map(|text| text.split(|letter: char| letter.is_whitespace() || "/:@\"'".contains(letter)));
        let is_known = self.indexes(true).all().any(|own| own.host().as_ref() == Some(&host))
            || words.any(|word| word == host);
        let stored: toml::Table = self.poetry[1].parse().unwrap_or_default();
        let part = |part: &str| {
            let named = |start| variable(&format!("{start}_{key}_{}", shouted(part)));
            let in_file = || Some(string(stored.get("http-basic")?.get(name)?, part)?.to_owned());
            named("UV_INDEX").or_else(|| named("POETRY_HTTP_BASIC")).or_else(in_file)
        };
        let login = (part("username"), part("password"));
        (is_known && login != (None, None))
            .then(|| (login.0.unwrap_or_default(), login.1.unwrap_or_default()))
    }

    /// Puts into each address the login that is kept under its name, or that the user's own address for it has.
    pub fn with_logins(&self, mut indexes: Indexes) -> Indexes {
        for index in indexes.all_mut() {
            let (Some((user, password)), Ok(mut url)) = (self.named_login(index), Url::parse(&index.url))
            else {
                continue;
            };
            if url.set_username(&user).and(url.set_password(Some(&password))).is_ok() {
                index.url = url.into();
            }
        }
        let own = self.indexes(true);
        indexes.mapped(|address| {
            let is_same = |own: &&String| {
                let bare = login_in(own).map(|login| own.replacen(login, "", 1));
                bare.is_some_and(|bare| bare.trim_end_matches('/') == address.trim_end_matches('/'))
            };
            own.addresses().find(is_same).cloned()
        })
    }
}

/// The folder that an address or an absolute path names.
pub fn local_path(address: &str) -> Option<PathBuf> {
    let from_url = || Url::parse(address).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok();
    address.starts_with('/').then(|| PathBuf::from(address)).or_else(from_url)
}

/// A name as it is spelled inside a variable's.
pub fn shouted(name: &str) -> String {
    name.to_uppercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// What `pip install` would go by. Each source overrides those before it.
fn pip_options(home: &Path, folders: &[PathBuf]) -> BTreeMap<String, String> {
    let named = variable("PIP_CONFIG_FILE").map(PathBuf::from);
    let mut files = Vec::from_iter(SYSTEM_FILES[..2].iter().map(PathBuf::from));
    match named {
        Some(file) if file == Path::new("/dev/null") => files.clear(),
        Some(file) if file.exists() => files.push(file),
        _ => {
            files.push(home.join(".pip/pip.conf"));
            files.extend(folders.iter().map(|folder| folder.join("pip/pip.conf")));
        }
    }
    let texts = Vec::from_iter(files.iter().map(|file| read_text(file)));
    let in_files = ["global", "install"]
        .into_iter()
        .flat_map(|name| texts.iter().flat_map(move |text| section(text, name)));
    let in_variables = env::vars_os().filter_map(|(name, _)| {
        let name = name.to_str()?;
        Some((name.strip_prefix("PIP_")?.to_owned(), variable(name)?))
    });
    in_files
        .chain(in_variables)
        .map(|(option, value)| (option.to_lowercase().replace('_', "-"), value))
        .collect()
}

/// The keys of one section of an INI file. An indented line continues a value.
pub fn section(text: &str, name: &str) -> Vec<(String, String)> {
    let (mut entries, mut is_inside) = (Vec::<(String, String)>::new(), false);
    for line in
        text.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with(['#', ';']))
    {
        if let Some(header) = line.trim_end().strip_prefix('[') {
            is_inside = header.strip_suffix(']') == Some(name);
        } else if let Some((_, value)) =
            entries.last_mut().filter(|_| is_inside && line.starts_with([' ', '\t']))
        {
            *value = format!("{value}\n{}", line.trim());
        } else if let Some((key, value)) = line.split_once(['=', ':']).filter(|_| is_inside) {
            entries.push((key.trim().into(), value.trim().into()));
        }
    }
    entries
}

fn uv_variables() -> Indexes {
    let words =
        |name| Vec::from_iter(variable(name).unwrap_or_default().split_whitespace().map(String::from));
    let links = variable("UV_FIND_LINKS").unwrap_or_default();
    Indexes {
        default: variable("UV_DEFAULT_INDEX").or(variable("UV_INDEX_URL")).map(|word| Index::of_word(&word)),
        extra: [words("UV_INDEX"), words("UV_EXTRA_INDEX_URL")]
            .concat()
            .iter()
            .map(|word| Index::of_word(word))
            .collect(),
        find_links: links.split(',').filter(|link| !link.is_empty()).map(Into::into).collect(),
        no_index: false,
        trusted_hosts: words("UV_INSECURE_HOST"),
        strategy: variable("UV_INDEX_STRATEGY"),
    }
}

/// The settings of the user, and then those of the system.
fn uv_files(config: &Path) -> Vec<Value> {
    let files = match variable("UV_CONFIG_FILE") {
        Some(file) => vec![PathBuf::from(file)],
        None if variable("UV_NO_CONFIG").is_some_and(|word| word != "0" && word != "false") => Vec::new(),
        None => [config.join("uv/uv.toml")]
            .into_iter()
            .chain(SYSTEM_FILES[2..].iter().map(PathBuf::from))
            .collect(),
    };
    files.iter().filter_map(|file| read_text(file).parse().ok().map(Value::Table)).collect()
}
