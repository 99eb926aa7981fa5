//! Route paths as segments: what version 5 makes of them, and how version 6 ranks them.

use crate::plan::{Outcome, blocked};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pattern {
    pub segments: Vec<String>,
    /// Whether it also matches longer URLs.
    pub is_prefix: bool,
}

pub fn segments(path: &str) -> Vec<String> {
    path.split('/').filter(|it| !it.is_empty()).map(Into::into).collect()
}

pub fn is_parameter(segment: &str) -> bool {
    segment.starts_with(':')
}

pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_plain(text: &str) -> bool {
    !text.contains([':', '(', ')', '*', '?', '\\', '"'])
}

impl Pattern {
    /// One pattern for each choice in a group such as `(a|b)`.
    pub fn parse(path: &str, is_exact: bool) -> Outcome<Vec<Self>> {
        let mut parts = segments(path);
        let has_splat = parts.pop_if(|last| last == "*" || last == "(.*)").is_some();
        let mut all = vec![Self { segments: Vec::new(), is_prefix: has_splat || !is_exact }];
        for part in &parts {
            let group = part.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
            let choices: Vec<&str> = match part.strip_prefix(':') {
                Some(name) if is_word(name.strip_suffix('?').unwrap_or(name)) => vec![part],
                _ if is_plain(part) => vec![part],
                _ => match group.filter(|it| is_plain(it) && !it.contains(['.', '+', '['])) {
                    Some(group) => group.split('|').collect(),
                    None => {
                        return blocked(
                            format!("version 6 has no pattern like `{part}`"),
                            "Match a whole segment with `:name`, or the rest with `*`, and check it in the component.",
                        );
                    }
                },
            };
            all = all.iter().flat_map(|it| choices.iter().map(|choice| it.then(choice))).collect();
        }
        Ok(all)
    }

    fn then(&self, segment: &str) -> Self {
        Self { segments: [&self.segments[..], &[segment.to_owned()]].concat(), ..*self }
    }

    /// With and without each optional parameter.
    pub fn variants(&self) -> Vec<Self> {
        self.segments.iter().fold(vec![Self { segments: Vec::new(), ..*self }], |all, segment| {
            let with = all.iter().map(|it| it.then(segment.trim_end_matches('?')));
            with.chain(all.iter().filter(|_| segment.ends_with('?')).cloned()).collect()
        })
    }

    /// What is left to match below a parent's path. `None` if no URL under the parent matches.
    pub fn below(&self, base: &[String]) -> Outcome<Option<Self>> {
        let pairs = || self.segments.iter().zip(base);
        if pairs().any(|(a, b)| differ(a, b)) || (self.segments.len() < base.len() && !self.is_prefix) {
            return Ok(None);
        }
        if let Some((own, parent)) = pairs().find(|(a, b)| a != b && (is_parameter(a) || is_parameter(b))) {
            return blocked(
                format!("its path has `{own}` where the route around it has `{parent}`"),
                "Begin the path with the parent route's path, and migrate again.",
            );
        }
        Ok(Some(Self { segments: self.segments.get(base.len()..).unwrap_or_default().to_vec(), ..*self }))
    }

    /// Version 6 picks the route with the highest.
    pub fn rank(&self) -> isize {
        let own: isize = self.segments.iter().map(|it| if is_parameter(it) { 4 } else { 11 }).sum();
        own + if self.is_prefix { -1 } else { isize::from(self.segments.is_empty()) * 2 }
    }

    /// The pattern of the URLs that both match.
    pub fn shared(&self, other: &Self) -> Option<Self> {
        let (short, long) =
            if self.segments.len() <= other.segments.len() { (self, other) } else { (other, self) };
        let fits = short.is_prefix || short.segments.len() == long.segments.len();
        let narrower = |index: usize| match (self.segments.get(index), other.segments.get(index)) {
            (Some(a), Some(b)) if differ(a, b) => None,
            (Some(a), Some(b)) if is_parameter(a) && !is_parameter(b) => Some(b.clone()),
            (a, b) => a.or(b).cloned(),
        };
        let segments = (0..long.segments.len()).map(narrower).collect::<Option<_>>().filter(|_| fits)?;
        Some(Self { segments, is_prefix: self.is_prefix && other.is_prefix })
    }

    /// Whether it matches every URL that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        self.shared(other).is_some_and(|it| it.rank() == other.rank() && it.is_prefix == other.is_prefix)
    }

    /// In version 6's syntax, with no leading slash.
    pub fn text(&self) -> String {
        if self.is_prefix { self.then("*").segments.join("/") } else { self.segments.join("/") }
    }
}

fn differ(a: &str, b: &str) -> bool {
    !is_parameter(a) && !is_parameter(b) && !a.eq_ignore_ascii_case(b)
}
