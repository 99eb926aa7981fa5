//! Passes on a rule's questions about what the tests saw. Only a migration has anyone to answer them.

use std::sync::Arc;

use recoat_model::Span;
use recoat_plugin::{Facts, Plugin};

use crate::analyzer::{Analyzer, Purpose};
use crate::files::Overlay;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// The classes of an expression's values.
    Types,
    /// The warnings that were raised on a span's lines.
    Warnings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question<'a> {
    pub topic: Topic,
    pub path: &'a str,
    /// In the text that the rule sees.
    pub span: Span,
    /// Whether fixes have changed that text.
    pub is_edited: bool,
    /// The file under check, or the empty path for `finish`.
    pub asker: &'a str,
}

/// Gives the values of the facts that answer a question.
pub type Answerer = dyn Fn(&Question) -> Vec<String> + Send + Sync;

impl Analyzer<'_> {
    /// The facts of a call that checks `asker`, with the answers to such questions among them. Where there is nobody
    /// to ask, the answer is always the same, so the cache need not hear of it.
    pub(super) fn with_observed(
        &self,
        others: Arc<Facts>,
        plugin: &Plugin,
        overlay: &Arc<Overlay>,
        purpose: Purpose,
        asker: &str,
    ) -> Arc<Facts> {
        let answerer = self.answerer.clone().filter(|_| matches!(purpose, Purpose::Fix | Purpose::Guess));
        let Some(answerer) = answerer else {
            return Arc::new(move |key| if parse(key).is_some() { Some(Vec::new()) } else { others(key) });
        };
        let (may_read, overlay, asker) = (plugin.read_grant(), Arc::clone(overlay), asker.to_owned());
        Arc::new(move |key| {
            let Some((topic, span, path)) = parse(key) else { return others(key) };
            let is_known = overlay.files.paths().binary_search_by(|known| known.as_str().cmp(path)).is_ok();
            if !is_known || (path != asker && !may_read(path)) {
                return Some(Vec::new());
            }
            let is_edited = overlay.edited.contains_key(path);
            let values = answerer(&Question { topic, path, span, is_edited, asker: &asker });
            Some(values.into_iter().map(|value| (path.to_owned(), value)).collect())
        })
    }
}

/// The topic, span and path of a key such as `host:types 120 125 app/models.py`.
fn parse(key: &str) -> Option<(Topic, Span, &str)> {
    let (word, rest) = key.strip_prefix("host:")?.split_once(' ')?;
    let topic = match word {
        "types" => Topic::Types,
        "warnings" => Topic::Warnings,
        _ => return None,
    };
    let mut parts = rest.splitn(3, ' ');
    let span = Span::new(parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some((topic, span, parts.next()?)).filter(|_| span.start <= span.end)
}
