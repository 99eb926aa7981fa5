//! A plugin's description of itself, written as JSON while the plugin is compiled.

use crate::{File, Finding, Node, Severity};

pub struct Rule {
    /// Lower case with hyphens. Users write it as `plugin/id`.
    pub id: &'static str,
    /// Markdown. The first paragraph is the summary. The first code block must have a finding,
    /// and a second one must be what the fixes make of it.
    pub docs: &'static str,
    /// What can go wrong when its fixes are applied. Reports quote this.
    pub risk: &'static str,
    pub severity: Severity,
    /// Whether it runs without being selected by name.
    pub default: bool,
    /// Though it is off by default, selecting its plugin turns it on.
    pub on_request: bool,
    /// It runs only on files in these of the plugin's languages. With none, it runs on all.
    pub languages: &'static [&'static str],
    /// It runs only on paths that match one of these globs, and no other file is read for it.
    pub files: &'static [&'static str],
    /// The kinds of node that `check` is called with. The root's kind calls it once per file.
    pub kinds: &'static [&'static str],
    /// It runs only on files that hold one of these strings or of its `words`. With neither, it runs on all.
    pub triggers: &'static [&'static str],
    /// Triggers that count only as whole words, whatever punctuation or spacing is around them.
    pub words: &'static [&'static str],
    /// A node with a finding touches one of its triggers, and it needs no function that holds none.
    /// The tree may then have `pass` for their bodies. See [`File::require_whole`].
    pub local: bool,
    /// In Python, `check` needs only the nodes that touch one of its triggers, and the imports. The host finds them.
    pub anchored: bool,
    /// It runs only on files that have a syntax error.
    pub broken_files: bool,
    /// Rules a file out by its text or its path, before that costs a parse.
    pub applies: fn(&'static File) -> bool,
    /// It runs only on files of these dialects. With none, it runs on all.
    pub dialects: &'static [&'static str],
    /// A rule tagged `guard` also vetoes any change that adds one of its findings.
    pub tags: &'static [&'static str],
    /// Its codes in ruff, flake8 and Bandit, such as `E722`. Their comments then suppress it.
    pub known_as: &'static [&'static str],
    /// Its findings count only where they start in text that no fix wrote, and only once there.
    pub once: bool,
    /// Its findings are only guesses for `migrate` to try where a test fails, and are not reported.
    pub on_failure: bool,
    /// It moves code off a library or up a major version. `audit` reports it by default, and `migrate`
    /// runs it only when it is selected.
    pub upgrade: bool,
    /// It reads facts, so the plugin's survey must run first.
    pub survey: bool,
    /// Returns findings about the project as a whole.
    pub finish: Option<fn() -> Vec<Finding>>,
    #[doc(hidden)]
    pub check: fn(Node, &mut Vec<Finding>),
}

/// A setting that users give under `[options.PLUGIN]`.
pub struct PluginOption {
    pub name: &'static str,
    pub description: &'static str,
    /// As JSON. A user's value must be of the same type.
    pub default: &'static str,
}

/// Returns facts about one file, as keys and values.
type Survey = fn(&'static File) -> Vec<(String, String)>;

/// Runs rules that the plugin does not list, because the host reads them from a file, as it does a table's rows.
pub struct Interpreter {
    pub check: fn(&'static File) -> Vec<RuleFinding>,
    pub finish: fn() -> Vec<RuleFinding>,
}

pub struct RuleFinding {
    /// The rule's id.
    pub rule: &'static str,
    pub finding: Finding,
}

pub struct Plugin {
    pub name: &'static str,
    pub version: &'static str,
    pub description: &'static str,
    /// A migration guide in Markdown, for `recoat docs`.
    pub guide: &'static str,
    pub languages: &'static [&'static str],
    /// The packages that it is about, each with the module that code imports. It is idle where none is used.
    pub libraries: &'static [(&'static str, &'static str)],
    /// In groups, which only serve to organise the source.
    pub rules: &'static [&'static [Rule]],
    pub options: &'static [PluginOption],
    /// Globs of other files that it asks to read.
    pub read: &'static [&'static str],
    /// Globs of other files that it asks to edit, create, move or delete.
    pub edit: &'static [&'static str],
    pub survey: Option<Survey>,
    /// It takes the place of `rules`.
    pub interpreter: Option<Interpreter>,
}

impl Rule {
    pub const DEFAULT: Self = Self {
        id: "",
        docs: "",
        risk: "",
        severity: Severity::Warning,
        default: true,
        on_request: false,
        languages: &[],
        files: &[],
        kinds: &[],
        triggers: &[],
        words: &[],
        local: false,
        anchored: false,
        broken_files: false,
        applies: |_| true,
        dialects: &[],
        tags: &[],
        known_as: &[],
        once: false,
        on_failure: false,
        upgrade: false,
        survey: false,
        finish: None,
        check: |_, _| {},
    };
}

impl Plugin {
    pub const DEFAULT: Self = Self {
        name: "",
        version: "",
        description: "",
        guide: "",
        languages: &[],
        libraries: &[],
        rules: &[],
        options: &[],
        read: &[],
        edit: &[],
        survey: None,
        interpreter: None,
    };

    /// The manifest's first `N` bytes, and its whole length.
    #[doc(hidden)]
    pub const fn manifest<const N: usize>(&self) -> ([u8; N], usize) {
        let mut json = Json { bytes: [0; N], len: 0 };
        json.raw("{\"schema\":1").key("name").string(self.name).key("version").string(self.version);
        json.key("description").string(self.description).key("languages").strings(self.languages);
        json.key("guide").string(self.guide);
        json.key("capabilities").raw("{\"read\":").strings(self.read).key("edit").strings(self.edit).raw("}");
        json.key("libraries").raw("{");
        let mut index = 0;
        while index < self.libraries.len() {
            let (package, module) = self.libraries[index];
            json.comma(index).string(package).byte(b':').string(module);
            index += 1;
        }
        json.raw("}").key("options").raw("{");
        index = 0;
        while index < self.options.len() {
            let option = &self.options[index];
            json.comma(index).string(option.name).raw(":{\"default\":").raw(option.default);
            json.key("description").string(option.description).raw("}");
            index += 1;
        }
        json.raw("}").key("rules").raw("[");
        let (mut groups, mut written) = (self.rules, 0);
        while let [group, rest @ ..] = groups {
            index = 0;
            while index < group.len() {
                json.comma(written + index).rule(&group[index]);
                index += 1;
            }
            (groups, written) = (rest, written + index);
        }
        json.raw("]}");
        (json.bytes, json.len)
    }
}

struct Json<const N: usize> {
    bytes: [u8; N],
    len: usize,
}

impl<const N: usize> Json<N> {
    const fn byte(&mut self, byte: u8) -> &mut Self {
        if self.len < N {
            self.bytes[self.len] = byte;
        }
        self.len += 1;
        self
    }

    const fn raw(&mut self, text: &str) -> &mut Self {
        let mut index = 0;
        while index < text.len() {
            self.byte(text.as_bytes()[index]);
            index += 1;
        }
        self
    }

    const fn comma(&mut self, index: usize) -> &mut Self {
        self.raw(if index == 0 { "" } else { "," })
    }

    const fn key(&mut self, name: &str) -> &mut Self {
        self.byte(b',').string(name).byte(b':')
    }

    const fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.key(name).raw(if value { "true" } else { "false" })
    }

    const fn string(&mut self, text: &str) -> &mut Self {
        self.text(text, false)
    }

    /// With `is_doc`, drops the space that follows `///` on each line.
    const fn text(&mut self, text: &str, is_doc: bool) -> &mut Self {
        const HEX: &[u8; 16] = b"0123456789abcdef";
        let bytes = text.as_bytes();
        self.byte(b'"');
        let mut index = 0;
        while index < bytes.len() {
            match bytes[index] {
                b' ' if is_doc && (index == 0 || bytes[index - 1] == b'\n') => self.raw(""),
                byte @ (b'"' | b'\\') => self.byte(b'\\').byte(byte),
                b'\n' => self.raw("\\n"),
                byte @ ..0x20 => {
                    self.raw("\\u00").byte(HEX[byte as usize >> 4]).byte(HEX[byte as usize & 15])
                }
                byte => self.byte(byte),
            };
            index += 1;
        }
        self.byte(b'"')
    }

    const fn strings(&mut self, texts: &[&str]) -> &mut Self {
        self.byte(b'[');
        let mut index = 0;
        while index < texts.len() {
            self.comma(index).string(texts[index]);
            index += 1;
        }
        self.byte(b']')
    }

    const fn rule(&mut self, rule: &Rule) {
        let severity = match rule.severity {
            Severity::Info => "info",
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        self.raw("{\"id\":").string(rule.id).key("docs").text(rule.docs, true).key("risk").string(rule.risk);
        self.key("severity").string(severity).key("kinds").strings(rule.kinds);
        self.key("languages").strings(rule.languages).key("files").strings(rule.files);
        self.key("triggers").strings(rule.triggers).key("words").strings(rule.words);
        self.key("dialects").strings(rule.dialects).key("known-as").strings(rule.known_as);
        self.key("tags").strings(rule.tags).flag("default", rule.default).flag("once", rule.once);
        self.flag("on-failure", rule.on_failure).flag("upgrade", rule.upgrade).flag("survey", rule.survey);
        self.flag("on-request", rule.on_request).flag("anchored", rule.anchored);
        self.flag("broken-files", rule.broken_files);
        self.flag("local", rule.local).flag("finish", rule.finish.is_some()).raw("}");
    }
}
