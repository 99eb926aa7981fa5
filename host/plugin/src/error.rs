//! Why a plugin cannot be loaded, and why one of its calls gave no result.

use std::time::Duration;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not a WebAssembly file, nor a rule file named .yml or .yaml, nor a table named .toml")]
    NotWasm,
    #[error("it is damaged or cut short ({0}); build or fetch it again")]
    Damaged(String),
    #[error("it is a core WebAssembly module, not a component; wrap it with `wasm-tools component new`")]
    CoreModule,
    #[error("it has no `recoat-manifest` section, so it is not a Recoat plugin")]
    NoManifest,
    #[error("its manifest is invalid: {0}")]
    Manifest(String),
    #[error("it was built for {0}, which this Recoat does not know; upgrade Recoat")]
    Newer(String),
    #[error("{0}")]
    Setting(String),
    /// Names the rule file, the rule and the cause.
    #[error("{0}")]
    Patterns(String),
    #[error("{file}: line {line}: {message}")]
    Table { file: String, line: usize, message: String },
    #[error("cannot start the WebAssembly runtime: {0}")]
    Runtime(String),
}

/// Costs the plugin's findings for one file, unless it [is fatal](Fault::is_fatal).
#[derive(Clone, Debug, thiserror::Error)]
pub enum Fault {
    #[error("it cannot be run: {0}")]
    Unusable(String),
    #[error("it was stopped after {} seconds, the limit for one call", .0.as_secs())]
    Time(Duration),
    #[error("it asked for more than {0} MiB of memory, the limit for one call")]
    Memory(usize),
    #[error("it overflowed its stack")]
    Stack,
    #[error("it produced too much: {0}")]
    Output(String),
    #[error("it tried to {0}")]
    Trespass(String),
    #[error("it crashed: {0}")]
    Crash(String),
    #[error("it reported an error: {0}")]
    Reported(String),
    #[error("it returned an invalid result: {0}")]
    Invalid(String),
    /// Not the plugin's fault: the call is to be made again.
    #[error("it needs the whole tree")]
    Abridged,
    /// Nor is this.
    #[error("it needs the facts of its survey")]
    Unsurveyed,
    #[error("it ran out of time {0} times, and was not called again")]
    GivenUp(u32),
    #[error("in `{0}`, {1}")]
    InRule(String, Box<Fault>),
}

impl Fault {
    /// Whether every later call of the plugin will end the same way.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Unusable(_) | Self::GivenUp(_))
    }
}

/// `; did you mean ...?` if one of `known` is close to `word`, and otherwise nothing.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |name: &str| {
        let last = |text: &str| text.rsplit('/').next().unwrap_or(text).to_lowercase();
        let whole = strsim::normalized_damerau_levenshtein(word, name);
        whole.max(0.9 * strsim::normalized_damerau_levenshtein(&last(word), &last(name)))
    };
    let best = known.into_iter().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|best| best.0 >= 0.4)
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}
