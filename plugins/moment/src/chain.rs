//! Finds a file's moments: the chains of calls that start from one, and the variables that hold one.

use recoat_sdk::javascript::{Call, Method, inner, meaning, outer};
use recoat_sdk::prelude::*;

use crate::units;

/// A call that makes a moment or a variable that holds one, and the methods called on it in turn.
pub struct Chain {
    pub root: Node,
    pub steps: Vec<Method>,
    pub node: Node,
}

/// For a call that makes a moment, the full name of what it calls.
pub fn maker(node: Node) -> Option<String> {
    let name = meaning(Call::cast(node)?.callee)?;
    let member = name.strip_prefix("moment-timezone").or(name.strip_prefix("moment"))?;
    matches!(member, "" | ".unix" | ".min" | ".max" | ".utc" | ".tz" | ".parseZone" | ".invalid")
        .then_some(name)
}

/// Whether the method changes the moment that it is called on, and returns it.
pub fn mutates(method: Method) -> bool {
    match method.name.text() {
        "add" | "subtract" | "startOf" | "endOf" | "set" | "utc" | "local" | "parseZone" => true,
        name => {
            let is_accessor =
                units::of_method(name).is_some() || matches!(name, "tz" | "locale" | "utcOffset");
            is_accessor && !method.call.arguments().is_empty()
        }
    }
}

fn gives_moment(method: Method) -> bool {
    mutates(method) || method.name.text() == "clone"
}

impl Chain {
    pub fn from(root: Node) -> Self {
        let next = |last: &Method| Method::of_receiver(last.call.node).filter(|_| gives_moment(*last));
        let steps: Vec<Method> = std::iter::successors(Method::of_receiver(root), next).collect();
        Self { root, node: steps.last().map_or(root, |last| last.call.node), steps }
    }

    pub fn is_moment(&self) -> bool {
        self.steps.last().is_none_or(|last| gives_moment(*last))
    }

    /// The variables whose own object the first steps act on. `min` and `max` return one of their arguments.
    pub fn originals(&self) -> Vec<Node> {
        if self.root.kind().ends_with("identifier") {
            return vec![self.root];
        }
        let picks = maker(self.root).is_some_and(|name| name == "moment.min" || name == "moment.max");
        let list = self.root.field("arguments").filter(|_| picks);
        let items = list
            .into_iter()
            .flat_map(Node::parts)
            .flat_map(|it| it.parts().filter(move |_| it.is("array")).chain([it]));
        items.filter(|it| it.is("identifier")).collect()
    }

    pub fn is_cloned(&self) -> bool {
        self.steps.iter().any(|step| step.name.text() == "clone")
    }

    /// Whether it changes an object that a variable holds.
    pub fn changes_original(&self) -> bool {
        !self.originals().is_empty() && self.steps.first().is_some_and(|first| mutates(*first))
    }

    /// The statement that it is in, if comments can go on lines above that.
    pub fn statement(&self) -> Option<Node> {
        let is_listed = |it: &Node| {
            it.parent().is_some_and(|it| matches!(it.kind(), "program" | "statement_block" | "switch_case"))
        };
        self.node.ancestors().find(is_listed).filter(|it| it.indent().is_some())
    }

    /// The comments between its steps and their arguments. One that instructs a tool is tied to its line.
    pub fn movable_comments(&self) -> Vec<Node> {
        let gaps = self.steps.iter().flat_map(|step| [step.call.callee, step.call.list]);
        let gaps = gaps.chain(self.root.field("arguments")).filter(|_| self.statement().is_some());
        let is_prose =
            |it: &Node| !["@", "lint", "ignore", "$Flow"].iter().any(|word| it.text().contains(word));
        let mut all: Vec<Node> =
            gaps.flat_map(Node::children).filter(|it| it.is("comment")).filter(is_prose).collect();
        all.sort_by_key(|it| it.id());
        all
    }

    /// The name that its value is given to.
    pub fn target(&self) -> Option<Node> {
        let value = outer(self.node);
        let declared = value.fills("variable_declarator", "value").and_then(|it| it.field("name"));
        declared
            .or_else(|| value.fills("assignment_expression", "right")?.field("left"))?
            .of_kind("identifier")
    }
}

pub struct Moments {
    /// In the order of the text, an outer one first.
    pub chains: Vec<Chain>,
    pub variables: Vec<&'static Binding>,
}

impl Moments {
    pub fn of(program: Node) -> Self {
        let roots = program.subtree().filter(|node| maker(*node).is_some());
        let mut found = Self { chains: roots.map(Chain::from).collect(), variables: Vec::new() };
        let mut next = 0;
        while let Some(chain) = found.chains.get(next) {
            let binding = chain.target().filter(|_| chain.is_moment()).and_then(Node::binding);
            let is_new = |new: &&Binding| !found.variables.iter().any(|old| std::ptr::eq(*old, *new));
            if let Some(binding) = binding.filter(is_new) {
                found.variables.push(binding);
                found.chains.extend(binding.uses.iter().copied().map(Chain::from));
            }
            next += 1;
        }
        found.chains.sort_by_key(|chain| chain.node.id());
        found
    }

    /// The chain that this expression is.
    pub fn chain(&self, node: Node) -> Option<&Chain> {
        let at = self.chains.binary_search_by_key(&inner(node).id(), |chain| chain.node.id());
        self.chains.get(at.ok()?)
    }

    /// The chains in a node that are not inside another one there.
    pub fn outermost(&self, node: Node) -> Vec<&Chain> {
        let first = self.chains.partition_point(|chain| chain.node.id() < node.id());
        let mut found: Vec<&Chain> =
            self.chains[first..].iter().take_while(|it| node.holds(it.node)).collect();
        found.dedup_by(|later, earlier| earlier.node.holds(later.node));
        found
    }
}
