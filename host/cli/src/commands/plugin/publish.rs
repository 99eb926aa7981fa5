//! The commands that sign and publish plugins.

use std::io::{self, IsTerminal};
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use recoat_config::Home;
use recoat_plugin::{Origin, Plugin, check_bundled};
use recoat_registry::{Artifact, Fetched, PublicKey, Published, Release, SecretKey, Source, is_table};
use serde_json::json;

use super::Format;
use crate::Exit;
use crate::error::Error;
use crate::output::{self, BOLD, PLAIN, Screen, YELLOW};
use crate::progress::Progress;

const PASSWORD: &str = "RECOAT_KEY_PASSWORD";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Sign a plugin or a policy, and write FILE.minisig beside it
    Sign(SignArgs),
    /// Push a plugin and its signature to an OCI registry
    #[command(allow_missing_positional = true)]
    Publish(PublishArgs),
}

#[derive(clap::Args)]
pub struct SignArgs {
    /// The file, or a plugin's folder [default: the current folder]
    #[arg(value_name = "FILE|DIR")]
    path: Option<PathBuf>,
    /// A minisign secret key [default: signing.key in your config folder]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Make the key if there is none, encrypted with RECOAT_KEY_PASSWORD if that is set
    #[arg(long)]
    generate: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
pub struct PublishArgs {
    /// The file, or a plugin's folder
    #[arg(value_name = "FILE|DIR", default_value = ".")]
    path: PathBuf,
    /// Where to push it. The tag is the plugin's version unless you name one
    #[arg(value_name = "oci://HOST/REPO[:TAG]")]
    destination: String,
    /// Check the signature against this public key or .pub file
    #[arg(long, value_name = "KEY|FILE")]
    public_key: Option<String>,
    /// Replace a version that is already published
    #[arg(long)]
    force: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(command: Command, _: &Progress) -> Result<Exit, Error> {
    match command {
        Command::Sign(args) => sign(args),
        Command::Publish(args) => publish(args),
    }
    .map(|()| Exit::Clean)
}

fn sign(SignArgs { path, key, generate, format }: SignArgs) -> Result<(), Error> {
    let file = match read(path.as_deref().unwrap_or(Path::new("."))) {
        Err(recoat_registry::Error::NoPlugin(_)) if generate && path.is_none() => None,
        file => Some(file?),
    };
    if let Some(file) = file.as_ref().filter(|file| !is_policy(file)) {
        load(file)?;
    }
    let key_path = match key {
        Some(path) => path,
        None => Home::find()?.config.with_file_name("signing.key"),
    };
    let password = env::var(PASSWORD).ok().filter(|password| !password.is_empty());
    let mut screen = Screen::default();
    let key = if key_path.exists() {
        SecretKey::read(&key_path, || password.map_or_else(|| ask_password(&key_path), Ok))
    } else if generate {
        let kind = if password.is_some() { "an encrypted key" } else { "a key with no password" };
        screen
            .line(PLAIN, format!("Made {kind} in {}. Back it up, and keep it private.", key_path.display()));
        SecretKey::generate(&key_path, password)
    } else {
        return Err(Error::NoSigningKey(key_path));
    };
    let key = key?;
    let signed = file.as_ref().map(|file| key.sign(&location(file), &file.bytes));
    let signature = signed.transpose()?.map(|path| path.display().to_string());
    let public = key.public();
    if format == Format::Json {
        return output::json(&json!({
            "schema": 1,
            "signature": signature,
            "sha256": file.map(|file| recoat_model::sha256(&file.bytes)),
            "key_id": public.id(),
            "public_key": public.to_string(),
        }));
    }
    if let Some(signature) = signature {
        screen.line(PLAIN, format!("Wrote {signature}."));
    }
    screen.put(PLAIN, format!("Public key {}: ", public.id())).line(BOLD, public);
    screen.print()
}

fn ask_password(key: &Path) -> Result<String, recoat_registry::Error> {
    let prompt = || rpassword::prompt_password("Password of the signing key: ").ok();
    io::stdin().is_terminal().then(prompt).flatten().ok_or_else(|| {
        recoat_registry::Error::Key(format!("{} is encrypted; put its password in {PASSWORD}", key.display()))
    })
}

fn publish(args: PublishArgs) -> Result<(), Error> {
    let destination: Artifact = args.destination.parse().map_err(|error| match error {
        recoat_registry::Error::Source(reason) => Error::BadDestination(reason),
        other => other.into(),
    })?;
    let file = read(&args.path)?;
    if is_policy(&file) {
        return Err(Error::PublishesPolicy);
    }
    let plugin = load(&file)?;
    let signer = signer(&file, args.public_key.as_deref())?;
    let (name, version) = (plugin.name(), plugin.manifest.version.as_str());
    let release = Release { file: &file, name, version, description: &plugin.manifest.description };
    let Published { artifact, digest, pushed } =
        recoat_registry::publish(&release, &destination, args.force)?;
    if signer.is_none() {
        let remedy = "run `recoat plugin sign` and publish again, so that users can tell it is yours";
        output::aside(YELLOW, "warning: ", &format!("{name} is not signed; {remedy}"));
    }
    if args.format == Format::Json {
        return output::json(&json!({
            "schema": 1,
            "name": name,
            "version": version,
            "source": artifact.to_string(),
            "manifest_digest": digest,
            "sha256": plugin.digest(),
            "public_key": signer.map(|key| key.to_string()),
            "pushed": pushed,
        }));
    }
    let mut screen = Screen::default();
    screen
        .line(BOLD, format!("{} {name} {version}.", if pushed { "Published" } else { "Already published" }));
    screen.line(PLAIN, format!("  SHA-256     {}", plugin.digest()));
    screen.line(PLAIN, format!("  Manifest    {digest}"));
    let key = signer.map(|key| format!(" --key {key}")).unwrap_or_default();
    screen.line(PLAIN, format!("\nTo use it:\n  recoat plugin add {artifact}{key}"));
    screen.print()
}

/// The key whose signature of these very bytes lies beside the file.
fn signer(file: &Fetched, named: Option<&str>) -> Result<Option<PublicKey>, Error> {
    let refuse =
        |reason: &str| Error::Unpublishable { file: file.resolved.to_string(), reason: reason.into() };
    let sign_again = |error| refuse(&format!("{error}; run `recoat plugin sign` again"));
    let Some(signature) = &file.signature else {
        return named.map_or(Ok(None), |_| Err(refuse("it is not signed; run `recoat plugin sign`")));
    };
    let key = match named {
        Some(key) => fs::read_to_string(key).as_deref().unwrap_or(key).parse()?,
        None => PublicKey::claimed_by(signature).map_err(sign_again)?.ok_or_else(|| {
            refuse("its signature does not name its key, so it may be stale; pass --public-key to check it")
        })?,
    };
    key.verify(&file.bytes, signature).map_err(sign_again)?;
    Ok(Some(key))
}

/// The user named the path, so it may lead anywhere.
fn read(path: &Path) -> Result<Fetched, recoat_registry::Error> {
    let path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let file = recoat_registry::fetch(&Source::Path(path.clone()), Path::new("."))?;
    check_bundled(&path, &file.file_name, &file.bytes).map_err(|error| recoat_registry::Error::Unusable {
        place: file.resolved.to_string(),
        reason: error.to_string(),
    })?;
    Ok(file)
}

fn is_policy(file: &Fetched) -> bool {
    file.file_name.ends_with(".toml") && !is_table(&file.bytes)
}

fn location(file: &Fetched) -> PathBuf {
    match &file.resolved {
        Source::Path(path) => path.clone(),
        other => other.to_string().into(),
    }
}

fn load(file: &Fetched) -> Result<Plugin, Error> {
    Plugin::read(&file.file_name, file.bytes.clone(), Origin::User(location(file)))
        .map_err(|cause| recoat_config::Error::Plugin { name: file.resolved.to_string(), cause }.into())
}
