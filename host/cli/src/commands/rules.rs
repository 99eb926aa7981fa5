//! `recoat rules`.

use std::path::PathBuf;

use recoat_config::{Rules, Settings, Workspace};
use recoat_model::printable;
use recoat_plugin::{Plugin, Rule, nearest};
use serde_json::json;

use crate::error::Error;
use crate::output::{self, BOLD, DIM, PLAIN, Screen};
use crate::{Exit, built_in};

type Entry<'a> = (String, &'a Plugin, &'a Rule);

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(clap::Args)]
pub struct Args {
    /// A rule's id or a plugin's name
    id: Option<String>,
    /// Load a component or a YAML rule file, or those in a folder
    #[arg(long, value_name = "DIR|FILE")]
    plugins: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let workspace = Workspace::open(&[], Settings::with_plugins(args.plugins), built_in::PLUGINS)?;
    workspace.rules.check_all_loaded()?;
    let is_named =
        |(id, plugin, _): &Entry| args.id.as_ref().is_none_or(|name| name == id || name == plugin.name());
    let (rules, others): (Vec<Entry>, Vec<Entry>) = workspace.rules.all().partition(is_named);
    if let Some(name) = args.id.as_ref().filter(|_| rules.is_empty()) {
        let known = others.iter().flat_map(|(id, plugin, _)| [id.as_str(), plugin.name()]);
        return Err(
            recoat_config::Error::UnknownRule { word: name.clone(), hint: nearest(name, known) }.into()
        );
    }
    match (args.format, rules.as_slice()) {
        (Format::Json, _) => {
            let entry = |(_, plugin, rule): &Entry| Rules::describe(plugin, rule);
            output::json(&json!({ "schema": 1, "rules": rules.iter().map(entry).collect::<Vec<_>>() }))?;
        }
        (_, [only]) if args.id.as_ref() == Some(&only.0) => output::document(&printable(&page(only)))?,
        (Format::Markdown, _) => output::document(&printable(&reference(&rules)))?,
        (Format::Text, _) => listing(&rules).print()?,
    }
    Ok(Exit::Clean)
}

fn listing(rules: &[Entry]) -> Screen {
    let (mut screen, width) = (Screen::default(), rules.iter().map(|(id, ..)| id.len()).max().unwrap_or(0));
    for (id, _, rule) in rules {
        screen.put(BOLD, format!("{id:width$}  ")).put(PLAIN, rule.summary());
        screen.line(DIM, if rule.default { "" } else { " (off by default)" });
    }
    screen.line(DIM, "\n`recoat rules ID` explains one.");
    screen
}

fn page((id, _, rule): &Entry) -> String {
    let traits = [
        (!rule.default && !rule.on_request).then_some("Off by default."),
        (!rule.default && rule.on_request)
            .then_some("On request: it runs when it or its plugin is selected."),
        rule.upgrade.then_some("An upgrade: `migrate` runs it only when it is selected."),
        rule.on_failure.then_some("Never reported: its fixes are only tried where a test fails."),
        rule.is_guard().then_some("No fix may add one of its findings."),
    ];
    let traits: String = traits.into_iter().flatten().map(|text| format!(" {text}")).collect();
    let risk = if rule.risk.is_empty() { String::new() } else { format!("\nRisk: {}\n", rule.risk) };
    // The tag only tells the fixture harness how to read the block.
    let docs = rule.docs.trim().replace("```python2\n", "```python\n");
    format!("## {id}\n\n{docs}\n\nSeverity: {}.{traits}\n{risk}", rule.severity)
}

fn reference(rules: &[Entry]) -> String {
    let row = |(id, _, rule): &Entry| {
        format!("| [{id}](#{}) | {} |\n", id.replace('/', ""), rule.summary().replace('|', "\\|"))
    };
    let (rows, pages): (String, Vec<String>) =
        (rules.iter().map(row).collect(), rules.iter().map(page).collect());
    format!(
        "# Rules\n\n`recoat rules --format markdown` writes this page from the rules' own docs.\n\n\
         | Rule | What it does |\n|---|---|\n{rows}\n{}",
        pages.join("\n")
    )
}
