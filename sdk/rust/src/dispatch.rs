//! Turns the host's three calls into calls of the selected rules.

use crate::wit::{host, types};
use crate::{File, Finding, Plugin, Rule, RuleFinding, packages, project};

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
        let rules = self.begin(context);
        if let Some(interpreter) = &self.interpreter {
            return into_wit((interpreter.check)(File::new(file, true)));
        }
        // Rules that only have `finish` look at no node, and must not cost the file a parse.
        if rules.iter().all(|rule| rule.kinds.is_empty()) {
            return Vec::new();
        }
        let file = File::new(file, true);
        let wants = |kind: &types::NodeKind| -> Vec<&Rule> {
            let matches = |rule: &&&Rule| kind.named && rule.kinds.contains(&kind.name.as_str());
            rules.iter().filter(matches).copied().collect()
        };
        let by_kind: Vec<Vec<&Rule>> = file.tree().kinds.iter().map(wants).collect();
        let (mut all, mut found) = (Vec::new(), Vec::new());
        for node in file.root().subtree() {
            for rule in &by_kind[node.kind_index()] {
                (rule.check)(node, &mut found);
                let is_in_doubt = !found.is_empty()
                    && self
                        .libraries
                        .iter()
                        .any(|(_, module)| packages::is_behind_version_check(node, module));
                let weigh = |finding: Finding| if is_in_doubt { finding.if_branch_runs() } else { finding };
                all.extend(found.drain(..).map(|finding| weigh(finding).into_wit(rule.id)));
            }
        }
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

fn into_wit(findings: Vec<RuleFinding>) -> Vec<types::Finding> {
    findings.into_iter().map(|found| found.finding.into_wit(found.rule)).collect()
}
