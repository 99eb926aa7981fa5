use recoat_sdk::prelude::*;

use super::lineage::Lineage;
use super::members::Member;
use crate::classes;

rule! {
    /// Finds classes that define `__eq__` and so stop inheriting `__hash__`.
    ///
    /// In Python 3 their instances cannot be in a set or be a dict's keys. The fix keeps the hash that they
    /// had. Classes that Python 2 could not hash either are left alone.
    ///
    /// ```python2
    /// class Word(str):
    ///     def __eq__(self, other):
    ///         return self.strip() == other
    /// ```
    ///
    /// ```python
    /// class Word(str):
    ///     def __eq__(self, other):
    ///         return self.strip() == other
    ///
    ///     __hash__ = str.__hash__
    /// ```
    id: "hash",
    known_as: &["PLW1641"],
    risk: "As in Python 2, equal objects may have different hashes.",
    severity: Severity::Error,
    kinds: &["class_definition"],
    triggers: &["__eq__"],
    dialects: &["python2"],
}

const UNHASHABLE: [&str; 16] = [
    "Counter",
    "DictMixin",
    "IterableUserDict",
    "Mapping",
    "MutableMapping",
    "MutableSet",
    "OrderedDict",
    "Set",
    "UserDict",
    "UserList",
    "bytearray",
    "defaultdict",
    "deque",
    "dict",
    "list",
    "set",
];

fn check(class: Node) -> Option<Finding> {
    let equality = Member::of(class, "__eq__")?;
    let fix = equality.add_below(Fix::safe("Keep the inherited hash").required(), &[inherited(class)?]);
    Some(
        Finding::new(equality.name, "`__eq__` without `__hash__` makes a class unhashable in Python 3")
            .fixes(fix),
    )
}

/// The member that keeps a class hashable once it has `__eq__`, if it needs one.
pub fn inherited(class: Node) -> Option<String> {
    if classes::member(class, "__hash__").is_some() {
        return None;
    }
    let lineage = Lineage::of(class);
    let is_mixed_in = Lineage::heirs(class).mixes();
    if !lineage.has("__hash__") && (lineage.reaches(&UNHASHABLE) || (lineage.is_old_style() && !is_mixed_in))
    {
        return None;
    }
    let may_hash = |base: &Node| {
        let lineage = Lineage::of(*base);
        lineage.has("__hash__") || !lineage.foreign.is_empty()
    };
    let providers: Vec<_> = classes::bases(class).filter(may_hash).collect();
    Some(match providers[..] {
        [] if !is_mixed_in => "__hash__ = object.__hash__".to_owned(),
        [base] if !is_mixed_in && !base.is("call") => format!("__hash__ = {}.__hash__", base.text()),
        // Only the order of all bases says whose hash applies.
        _ => "def __hash__(self):\n\treturn super().__hash__()".to_owned(),
    })
}
