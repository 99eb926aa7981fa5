//! `recoat search` and `recoat eval`.

use std::path::PathBuf;

use recoat_engine::Error;
use recoat_engine::search::{Found, IndexOptions, Mode, Score, Shelf, Target};

use super::index::ModelFlags;
use crate::Exit;
use crate::args::PlainFormat as Format;
use crate::output::{self, BOLD, DIM, GREEN, PLAIN, Screen};
use crate::progress::Progress;

const SNIPPET_LINES: usize = 6;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum ModeFlag {
    Keyword,
    Vector,
    Fused,
    Reranked,
}

impl From<ModeFlag> for Mode {
    fn from(flag: ModeFlag) -> Self {
        [Self::Keyword, Self::Vector, Self::Fused, Self::Reranked][flag as usize]
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// A question, or any words. Put -- before one that starts with a hyphen
    #[arg(required = true)]
    query: Vec<String>,
    /// An indexed project or a folder in one, or an index's URL or name. Repeat it to search several
    #[arg(long, default_value = ".")]
    path: Vec<PathBuf>,
    /// Search every index
    #[arg(long, conflicts_with = "path")]
    all: bool,
    /// How many results
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: u16,
    #[arg(long, value_enum, default_value = "fused")]
    mode: ModeFlag,
    /// Have a cross-encoder read the best results, as `--mode reranked` does. It is downloaded once
    #[arg(long, conflicts_with = "mode")]
    rerank: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
pub struct EvalArgs {
    /// Questions and their answers, as JSON lines
    file: PathBuf,
    /// The folder that holds the questions' repositories
    #[arg(long, default_value = ".")]
    path: PathBuf,
    /// The modes to score, with commas between
    #[arg(long, value_enum, value_delimiter = ',', default_value = "keyword,vector,fused,reranked")]
    mode: Vec<ModeFlag>,
    #[command(flatten)]
    model: ModelFlags,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(
    Args { query, path, all, limit, mode, rerank, format }: Args,
    progress: &Progress,
) -> Result<Exit, Error> {
    let names_repository = all || path.len() > 1;
    let target = if all { Target::All } else { Target::Named(path) };
    let mode = if rerank { Mode::Reranked } else { mode.into() };
    let found = Shelf::open(progress.observer())?.search(&query.join(" "), &target, limit.into(), mode)?;
    progress.clear();
    let mut screen = Screen::default();
    found.results.iter().for_each(|result| show(&mut screen, result, names_repository));
    if found.results.is_empty() {
        screen.line(PLAIN, "Nothing matches.");
    }
    if format == Format::Json { output::json(&found) } else { screen.print() }?;
    output::troubles(&[], &found.notes, &[]);
    Ok(Exit::Clean)
}

fn show(screen: &mut Screen, found: &Found, names_repository: bool) {
    let Found { repository, path, line, end_line, title, text, permalink, .. } = found;
    screen.put(GREEN, format!("{path}:{line}-{end_line}")).put(BOLD, format!("  {title}"));
    screen.line(DIM, if names_repository { format!("  in {repository}") } else { String::new() });
    permalink.iter().for_each(|link| _ = screen.line(DIM, link));
    for (number, text) in
        (*line..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()).take(SNIPPET_LINES)
    {
        screen.put(DIM, format!("{number:>6}  ")).line(PLAIN, format!("{text:.160}"));
    }
    screen.line(PLAIN, "");
}

pub fn eval(
    EvalArgs { file, path, mode, model, format }: EvalArgs,
    progress: &Progress,
) -> Result<Exit, Error> {
    let modes: Vec<Mode> = mode.into_iter().map(Into::into).collect();
    let options = IndexOptions { no_embed: modes == [Mode::Keyword], ..model.options() };
    let evaluation = Shelf::open(progress.observer())?.evaluate(&file, &path, &modes, &options)?;
    progress.clear();
    let mut screen = Screen::default();
    screen.line(BOLD, "Mode      Recall@5    MRR  Median ms  95% ms");
    for Score { mode, recall_at_5, mrr, median_ms, p95_ms, .. } in &evaluation.search {
        let mode = format!("{mode:?}").to_lowercase();
        screen.line(PLAIN, format!("{mode:8}  {recall_at_5:8.3}  {mrr:5.3}  {median_ms:9.1}  {p95_ms:6.1}"));
    }
    screen.line(
        DIM,
        format!("Questions: {}. `--format json` lists those that each mode missed.", evaluation.questions),
    );
    if format == Format::Json { output::json(&evaluation) } else { screen.print() }.map(|()| Exit::Clean)
}
