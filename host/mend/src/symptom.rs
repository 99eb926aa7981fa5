//! Reads what Python's own error messages say is missing.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, PartialEq, Eq)]
pub enum Symptom {
    NoModule(String),
    /// A name that an import or an attribute does not find in a module. Old versions of Python leave the module out.
    NoName {
        module: Option<String>,
        word: String,
    },
    /// The class goes by its last word alone.
    NoMember {
        class: String,
        word: String,
    },
    /// The callee goes by its last word alone, here and in the next.
    Keyword {
        callee: Option<String>,
        keyword: String,
    },
    Arguments {
        callee: String,
    },
    NotCallable,
    /// A variable that nothing defines, which an import with `*` may have done.
    Undefined(String),
    /// An iterator is used as a list.
    NotList,
    Other,
}

/// Each names its groups as the fields of [`Symptom`] are named.
const PATTERNS: [&str; 12] = [
    r"No module named '(?<missing>[\w.]+)'",
    r"cannot import name '(?<name>\w+)'(?: from '(?<module>[\w.]+)')?",
    r"module '(?<module>[\w.]+)'.* (?:has no|does not have the) attribute '(?<name>\w+)'",
    r"type object '(?:[\w.]+\.)?(?<class>\w+)' has no attribute '(?<word>\w+)'",
    r"'(?:[\w.]+\.)?(?<class>\w+)' object has no attribute '(?<word>\w+)'",
    r"<class '(?:[\w.]+\.)?(?<class>\w+)'> (?:has no|does not have the) attribute '(?<word>\w+)'",
    r"(?:(?<callee>\w+)\(\) got an )?unexpected keyword argument '(?<keyword>\w+)'",
    r"'(?<keyword>\w+)' is an invalid keyword argument",
    r"(?<callee>\w+)\(\) (?:missing|takes|got multiple values|got some positional-only)",
    r"object is (?<uncallable>not callable)",
    r"^name '(?<undefined>\w+)' is not defined",
    r"'(?<lazy>generator|itertools\.\w+|(?:list|tuple)_\w*iterator)' (?:object is not subscriptable|has no len)",
];

static COMPILED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    PATTERNS.iter().map(|pattern| Regex::new(pattern).expect("the pattern is valid")).collect()
});

impl Symptom {
    pub fn of(message: &str) -> Self {
        let Some(found) = COMPILED.iter().find_map(|pattern| pattern.captures(message)) else {
            return Self::Other;
        };
        let group = |name: &str| found.name(name).map(|text| text.as_str().to_owned());
        if let Some(module) = group("missing") {
            Self::NoModule(module)
        } else if let Some(word) = group("name") {
            Self::NoName { module: group("module"), word }
        } else if let Some((class, word)) = group("class").zip(group("word")) {
            Self::NoMember { class, word }
        } else if let Some(keyword) = group("keyword") {
            Self::Keyword { callee: group("callee"), keyword }
        } else if let Some(callee) = group("callee") {
            Self::Arguments { callee }
        } else if let Some(word) = group("undefined") {
            Self::Undefined(word)
        } else if group("lazy").is_some() {
            Self::NotList
        } else {
            Self::NotCallable
        }
    }
}

/// Whether a text holds a word, and not merely as a part of another.
pub fn mentions(text: &str, word: &str) -> bool {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').any(|other| other == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wordings_of_several_pythons_are_read() {
        let name =
            |module: Option<&str>| Symptom::NoName { module: module.map(Into::into), word: "dial".into() };
        let member = || Symptom::NoMember { class: "Client".into(), word: "get".into() };
        let keyword = |callee: Option<&str>| Symptom::Keyword {
            callee: callee.map(Into::into),
            keyword: "wait".into(),
        };
        let cases = [
            ("No module named 'acme.db'; 'acme' is not a package", Symptom::NoModule("acme.db".into())),
            ("cannot import name 'dial'", name(None)),
            ("cannot import name 'dial' from 'acme.db' (/env/acme/db.py)", name(Some("acme.db"))),
            ("module 'acme' has no attribute 'dial'. Did you mean: 'deal'?", name(Some("acme"))),
            ("<module 'acme' from '/env/acme.py'> does not have the attribute 'dial'", name(Some("acme"))),
            ("'acme.Client' object has no attribute 'get'", member()),
            ("type object 'Client' has no attribute 'get'", member()),
            ("Client.__init__() got an unexpected keyword argument 'wait'", keyword(Some("__init__"))),
            ("'wait' is an invalid keyword argument for dial()", keyword(None)),
            (
                "dial() missing 1 required positional argument: 'to'",
                Symptom::Arguments { callee: "dial".into() },
            ),
            ("'int' object is not callable", Symptom::NotCallable),
            ("name 'dial' is not defined", Symptom::Undefined("dial".into())),
            ("object of type 'generator' has no len()", Symptom::NotList),
            ("division by zero", Symptom::Other),
        ];
        for (message, symptom) in cases {
            assert_eq!(Symptom::of(message), symptom, "{message}");
        }
    }
}
