//! What a plugin that compiles a table in may add to it, where a row cannot say it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use recoat_sdk::prelude::*;
use recoat_sdk::python::is_anticipated;
use recoat_table::{Language, names};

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
    /// How to treat a member whose receiver is of an unknown class. `None` leaves it alone.
    pub guess: fn(Row, Node) -> Option<Confidence>,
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
        guess,
        renames_overrides: true,
        follows_exports: true,
    };
}

/// Whether the code has a fallback here, or first asks for the package's version or for the successor.
fn is_checked_for(node: Node, row: Row) -> bool {
    let new_word =
        row.targets().first().map(|target| target.word().to_owned()).filter(|new| new != row.word());
    let asks = |condition: Node| {
        let text = condition.text().to_lowercase();
        let names_successor = |part: Node| {
            let is_tested = syntax::member(part).is_some() && syntax::Call::of_callee(part).is_none();
            let word = syntax::member(part).filter(|_| is_tested).map(|member| member.word.text());
            new_word.is_some()
                && word.or(syntax::string_body(part).map(|(_, body)| body)) == new_word.as_deref()
        };
        !condition.holds(node)
            && ((text.contains("version") && text.contains(&names::root(row.name).to_lowercase()))
                || condition.subtree().any(names_successor))
    };
    let condition = |outer: Node| match outer.kind() {
        "conditional_expression" => outer.parts().nth(1),
        "if_statement" | "ternary_expression" => outer.field("condition"),
        _ => None,
    };
    (row.engine.language == Language::Python && is_anticipated(node))
        || node.ancestors().filter_map(condition).any(asks)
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

/// A plain word such as `append` is a member of too many classes to go by, unless the file names the package.
fn guess(row: Row, member: Node) -> Option<Confidence> {
    let is_telling = !syntax::is_everyday(row.word()) && syntax::Call::of_callee(member).is_some();
    (is_telling || member.file().text().contains(names::root(row.name))).then_some(Confidence::Guess)
}
