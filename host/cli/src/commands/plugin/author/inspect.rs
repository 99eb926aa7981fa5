//! `recoat plugin inspect`.

use std::path::PathBuf;

use recoat_config::{Options, Rules};
use recoat_plugin::{Manifest, Plugin};
use serde_json::json;

use super::{Format, with_build_advice};
use crate::error::Error;
use crate::output::{self, BOLD, DIM, PLAIN, Screen};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// A component, a table, a rule file or a plugin's folder
    #[arg(value_name = "FILE|DIR", default_value = ".")]
    path: PathBuf,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(Args { path, format }: &Args) -> Result<(), Error> {
    let options = Options { plugins: vec![path.clone()], ..Options::default() };
    let loaded = with_build_advice(path, Rules::load(&[], &options).map_err(Error::from))?;
    loaded.check_all_loaded()?;
    let [plugin] = loaded.plugins().collect::<Vec<_>>()[..] else {
        let names = loaded.plugins().map(Plugin::name).collect::<Vec<_>>().join(", ");
        return Err(Error::SeveralPlugins { path: path.clone(), names });
    };
    let imports = recoat_author::imports(plugin.bytes());
    match format {
        Format::Text => page(plugin, &imports).print(),
        Format::Json => output::json(&json!({
            "schema": 1, "sha256": plugin.digest(), "size": plugin.bytes().len(), "imports": imports,
            "manifest": plugin.manifest,
        })),
    }
}

fn page(plugin: &Plugin, imports: &[String]) -> Screen {
    let Manifest { name, version, description, languages, capabilities, options, rules, .. } =
        &plugin.manifest;
    // A line break in the manifest could pass for a row of this page.
    let flat = |text: &str| text.replace('\n', " ");
    let listed = |items: &[String], none: &str| if items.is_empty() { none.into() } else { items.join(", ") };
    let wasi: Vec<String> = imports.iter().filter_map(|it| Some(it.strip_prefix("wasi:")?.into())).collect();

    let mut screen = Screen::default();
    screen
        .put(BOLD, flat(&format!("{name} {version}")))
        .line(PLAIN, flat(&format!("  {description}")).trim_end());
    screen.line(PLAIN, "");
    for (label, value) in [
        ("SHA-256", plugin.digest().to_owned()),
        ("Size", format!("{} bytes", plugin.bytes().len())),
        ("Languages", listed(languages, "none")),
        ("WASI imports", listed(&wasi, "none")),
    ] {
        screen.put(DIM, format!("{label:14}")).line(PLAIN, flat(&value));
    }
    screen.heading("Capabilities, beyond the file under check");
    for (label, globs) in [("read", &capabilities.read), ("edit", &capabilities.edit)] {
        screen.line(PLAIN, flat(&format!("  {label}  {}", listed(globs, "nothing"))));
    }
    if !options.is_empty() {
        screen.heading("Options");
    }
    for (name, option) in options {
        screen
            .line(PLAIN, flat(&format!("  {name} = {}  {}", option.default, option.description)).trim_end());
    }
    screen.heading("Rules");
    let width = rules.iter().map(|rule| rule.id.len()).max().unwrap_or(0);
    for rule in rules {
        screen.put(
            PLAIN,
            format!("  {name}/{:width$}  {:7}  {}", rule.id, rule.severity.to_string(), rule.summary()),
        );
        screen.line(DIM, if rule.default { "" } else { " (off by default)" });
    }
    screen
}
