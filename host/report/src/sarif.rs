//! Findings as SARIF 2.1.0, for code scanning services.

use std::collections::BTreeSet;

use recoat_model::Severity;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::audit::{Audit, Suppressed};
use crate::located::Located;

/// What a viewer shows of a rule.
pub struct RuleHelp<'a> {
    pub summary: String,
    pub docs: &'a str,
    pub severity: Severity,
    pub tags: &'a [String],
}

#[derive(Serialize)]
struct Log<R> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [Run<R>; 1],
}

#[derive(Serialize)]
struct Run<R> {
    #[serde(flatten)]
    about: Value,
    results: R,
}

/// Makes each result only as it is written. All of them at once take ten times the room of their text.
struct Results<'a, F>(&'a [Located], F);

impl<F: Fn(&Located) -> Value> Serialize for Results<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(&self.1))
    }
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Info => "note",
        Severity::Warning => "warning",
        Severity::Error => "error",
    }
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
        .collect()
}

/// A viewer would take `[text](target)` for a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

impl Audit {
    /// Paths start at the repository's root. `help` gives the docs of those that it knows.
    pub fn sarif<'a>(&self, help: impl Fn(&str) -> Option<RuleHelp<'a>>) -> impl Serialize {
        let ids =
            Vec::from_iter(BTreeSet::from_iter(self.findings.iter().map(|finding| finding.rule.as_str())));
        let describe = |id: &&str| match help(id) {
            None => json!({ "id": id }),
            Some(rule) => json!({
                "id": id,
                "shortDescription": { "text": rule.summary },
                "help": { "text": rule.docs, "markdown": rule.docs },
                "defaultConfiguration": { "level": level(rule.severity) },
                "properties": { "tags": BTreeSet::from_iter(rule.tags) },
            }),
        };
        let rules = Vec::from_iter(ids.iter().map(describe));
        let result = move |finding: &Located| {
            let region = json!({ "startLine": finding.line, "startColumn": finding.column, "endLine": finding.end_line, "endColumn": finding.end_column });
            let file =
                json!({ "uri": uri(&format!("{}{}", self.folder, finding.path)), "uriBaseId": "%SRCROOT%" });
            let mut result = json!({
                "ruleId": finding.rule,
                "ruleIndex": ids.binary_search(&finding.rule.as_str()).unwrap_or_default(),
                "level": level(finding.severity),
                "message": message(&finding.explanation()),
                "locations": [{ "physicalLocation": { "artifactLocation": file, "region": region } }],
            });
            if !finding.fingerprint.is_empty() {
                result["partialFingerprints"] = json!({ "recoat/v1": finding.fingerprint });
            }
            result
        };
        let skipped = self
            .skipped_in_silence()
            .into_iter()
            .map(|file| ("warning", format!("skipped {}: {}", file.path, file.reason)));
        let troubles = self.errors.iter().map(|error| ("error", error.to_string())).chain(skipped);
        let notifications: Vec<Value> =
            troubles.map(|(level, text)| json!({ "level": level, "message": message(&text) })).collect();
        // As results they would each open an alert, since GitHub ignores a result's `suppressions`.
        let suppressed = self.suppressed.iter().map(|Suppressed { finding: it, by }| {
            json!({ "rule": it.rule, "path": format!("{}{}", self.folder, it.path), "line": it.line, "by": by })
        });
        let mut properties = json!(self.in_force);
        properties["suppressed"] = suppressed.collect();
        let about = json!({
            "tool": { "driver": { "name": "Recoat", "version": self.in_force.version, "rules": rules } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{ "executionSuccessful": self.errors.is_empty(), "toolExecutionNotifications": notifications }],
            "properties": properties,
        });
        Log {
            schema: "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
            version: "2.1.0",
            runs: [Run { about, results: Results(&self.findings, result) }],
        }
    }
}
