//! What a plugin that compiles a table in may add to it, where a row cannot say it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use recoat_sdk::prelude::*;
use recoat_table::names;

use crate::guards::is_checked_for;
use crate::{Confidence, Row, syntax};

/// Gives the fixes for one use of an old name, best first. It takes the use and the name's last word.
pub type Rewriter = fn(Node, &str) -> Vec<Fix>;

pub struct Hooks {
    /// Whether the code around an import, of which this node is a name, already copes with its failure.
    pub spares_import: fn(Node, Row) -> bool,
    /// The same for a use.
    pub spares_use: fn(Node, Row) -> bool,
    /// Adds to a fix what one use needs beyond the new name. `None` withdraws the fix.
    pub adapt: fn(Fix, Row, Node) -> Option<Fix>,
    /// Takes over the uses of a row's names.
    pub rewriter: fn(Row) -> Option<Rewriter>,
    /// The full name that a `from` import should take in place of the row's successor, going by its variable.
    pub import_instead: fn(Row, &Binding) -> Option<&'static str>,
    /// Whether tools find a row's calls by their spelling. If the successor's name is taken, it is then read from its
    /// module, and gets no alias.
    pub is_known_by_name: fn(Row) -> bool,
    /// How to treat a member whose receiver is of an unknown class. `None` leaves it alone.
    pub guess: fn(Row, Node) -> Option<Confidence>,
    /// The class of an object, where the library's own ways show it. It goes before what the index knows.
    pub class_of: fn(Node) -> Option<&'static str>,
    /// Whether the project has lost the package as a whole, whatever the versions in its rows.
    pub is_gone: fn() -> bool,
    /// Adds a row's `requires` to the project's manifests, as part of a fix.
    pub declare: Option<fn(Fix, &str) -> Fix>,
    /// When false, a plain word on an object of unknown class is not reported, and is only tried where a test fails.
    pub reports_plain_words: bool,
    /// When false, a project's own method of an old name is taken to be meant, and stays with its callers.
    pub renames_overrides: bool,
    /// Whether names are followed through the project's other files, which costs a look at the index for each.
    pub follows_exports: bool,
}

impl Hooks {
    pub const DEFAULT: Self = Self {
        spares_import: is_checked_for,
        spares_use: |node, row| is_checked_for(node, row) || is_put_back(node),
        adapt: |fix, _, _| Some(fix),
        rewriter: |_| None,
        import_instead: |_, _| None,
        is_known_by_name: |_| false,
        guess,
        class_of: |_| None,
        is_gone: || false,
        declare: None,
        reports_plain_words: true,
        renames_overrides: true,
        follows_exports: true,
    };

    /// For a library's table that runs without being asked for.
    pub const LIBRARY: Self = Self { reports_plain_words: false, ..Self::DEFAULT };
}

/// Whether the file assigns this attribute as it is imported, as a shim for a removed name does.
fn is_put_back(node: Node) -> bool {
    assignments_to(node).any(|target| target.scope().is("module"))
}

/// The places where a Python file assigns the very attribute that this node spells.
pub fn assignments_to(node: Node) -> impl Iterator<Item = Node> {
    thread_local! {
        /// A call checks one file, so its targets are gathered once.
        static TARGETS: OnceCell<BTreeMap<&'static str, Vec<Node>>> = const { OnceCell::new() };
    }
    let gather = || {
        let mut targets = BTreeMap::<_, Vec<Node>>::new();
        for target in node.file().root().subtree().filter(|other| other.is("attribute") && other.is_target())
        {
            targets.entry(target.text()).or_default().push(target);
        }
        targets
    };
    TARGETS.with(|targets| targets.get_or_init(gather).get(node.text()).cloned()).into_iter().flatten()
}

/// A plain word such as `append` is a member of too many classes to go by, unless the file names the package or one
/// of the project's subclasses.
fn guess(row: Row, member: Node) -> Option<Confidence> {
    let is_telling = !syntax::is_everyday(row.word()) && syntax::Call::of_callee(member).is_some();
    let text = member.file().text();
    let names_heir = || index::subclasses(row.owner()).iter().any(|heir| text.contains(heir.short_name()));
    (is_telling || text.contains(names::root(row.name)) || names_heir()).then_some(Confidence::Guess)
}
