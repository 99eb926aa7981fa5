//! Turns the host's three calls into calls of the selected rules.

use crate::wit::{host, types};
use crate::{File, Finding, Node, Plugin, Rule, RuleFinding, packages, project};

#[doc(hidden)]
impl Plugin {
    fn begin(&self, context: types::Context) -> Vec<&'static Rule> {
        // A panic ends in a trap, which carries no message of its own.
        std::panic::set_hook(Box::new(|panic| host::log(types::LogLevel::Warning, &panic.to_string())));
        let selected = self
            .rules
            .iter()
            .copied()
            .flatten()
            .filter(|rule| context.rules.iter().any(|id| id == rule.id))
            .collect();
        project::set_context(context);
        selected
    }

    pub fn run_survey(&self, context: types::Context, file: host::File) -> types::Attributes {
        self.begin(context);
        self.survey.map_or_else(Vec::new, |survey| survey(File::new(file, true)))
    }

    pub fn run_check(&self, context: types::Context, file: host::File) -> Vec<types::Finding> {
        let mut rules = self.begin(context);
        if let Some(interpreter) = &self.interpreter {
            return into_wit((interpreter.check)(File::new(file, true)));
        }
        let file = File::new(file, true);
        // Rules that only have `finish` look at no node, and must not cost the file a parse.
        rules.retain(|rule| !rule.kinds.is_empty() && (rule.applies)(file));
        let (mut all, mut found) = (Vec::new(), Vec::new());
        for_each_visit(file, &rules, |node, rule| {
            (rule.check)(node, &mut found);
            if found.is_empty() {
                return;
            }
            let is_in_doubt =
                self.libraries.iter().any(|(_, module)| packages::is_behind_version_check(node, module));
            let weigh = |finding: Finding| if is_in_doubt { finding.if_branch_runs() } else { finding };
            all.extend(found.drain(..).map(|finding| weigh(finding).into_wit(rule.id)));
        });
        all
    }

    pub fn run_finish(&self, context: types::Context) -> Vec<types::Finding> {
        let finish = |rule: &'static Rule| {
            let findings: Vec<Finding> = rule.finish.map_or_else(Vec::new, |finish| finish());
            findings.into_iter().map(|finding| finding.into_wit(rule.id))
        };
        let rules = self.begin(context);
        match &self.interpreter {
            Some(interpreter) => into_wit((interpreter.finish)()),
            None => rules.into_iter().flat_map(finish).collect(),
        }
    }
}

/// Pairs each rule with its nodes, in document order. The tree is walked only for rules whose nodes the host did not name.
fn for_each_visit(file: &'static File, rules: &[&Rule], mut visit: impl FnMut(Node, &Rule)) {
    let (mut visits, mut walking) = (Vec::new(), Vec::new());
    for (number, rule) in rules.iter().enumerate() {
        match project::nodes_to_visit(rule.id) {
            Some(ids) => visits.extend(ids.map(|id| (id, number))),
            None => walking.push(number),
        }
    }
    if !walking.is_empty() {
        let wanting = |kind: &types::NodeKind| -> Vec<usize> {
            let matches = |number: &usize| kind.named && rules[*number].kinds.contains(&kind.name.as_str());
            walking.iter().copied().filter(matches).collect()
        };
        let by_kind: Vec<Vec<usize>> = file.tree().kinds.iter().map(wanting).collect();
        let mut named = std::mem::take(&mut visits);
        named.sort_unstable_by_key(|pair| std::cmp::Reverse(*pair));
        for node in file.root().subtree() {
            for number in &by_kind[node.kind_index()] {
                while let Some((id, earlier)) = named.pop_if(|pair| *pair < (node.id(), *number)) {
                    visit(Node::new(file, id), rules[earlier]);
                }
                visit(node, rules[*number]);
            }
        }
        visits = named;
    }
    visits.sort_unstable();
    visits.into_iter().for_each(|(id, number)| visit(Node::new(file, id), rules[number]));
}

fn into_wit(findings: Vec<RuleFinding>) -> Vec<types::Finding> {
    findings.into_iter().map(|found| found.finding.into_wit(found.rule)).collect()
}
