use recoat_sdk::javascript::meaning;
use recoat_sdk::prelude::*;

use crate::chain::{Chain, Moments};
use crate::rewrite::{Rewriter, shared_pattern};
use crate::variable::redeclare;
use crate::{Attempt, survey};

rule! {
    /// Rewrites dates that moment makes, changes, compares and formats as calls of date-fns.
    ///
    /// ```js
    /// import moment from 'moment';
    ///
    /// const due = moment('2024-01-31').add(1, 'month');
    /// console.log(due.format('dddd [the] Do'), due.isBefore());
    /// ```
    ///
    /// ```js
    /// import { addMonths, format, isBefore, parseISO } from 'date-fns';
    ///
    /// const due = addMonths(parseISO('2024-01-31'), 1);
    /// console.log(format(due, "EEEE 'the' do"), isBefore(due, new Date()));
    /// ```
    ///
    /// A variable that holds a moment is rewritten together with all its uses, or not at all. A use that
    /// date-fns would treat differently has no fix, and its finding says why.
    id: "date",
    risk: "date-fns reads only Dates, timestamps and ISO text, throws when it formats an invalid date, does not round \
        fractions of days, and can differ by an hour while clocks change.",
    kinds: &["program"],
    triggers: &["moment"],
    upgrade: true,
    survey: true,
}

/// Chains that are rewritten together or not at all.
#[derive(Default)]
struct Cluster<'a> {
    chains: Vec<&'a Chain>,
    /// The variables and pattern constants that tie them.
    names: Vec<&'static Binding>,
}

fn check(program: Node) -> Vec<Finding> {
    let moments = Moments::of(program);
    if moments.chains.is_empty() {
        return Vec::new();
    }
    let obstacle = survey::obstacle(program.file());
    let report = |cluster: &Cluster| match &obstacle {
        Some(why) => vec![stays(cluster.chains[0].node, why)],
        None => findings(cluster, &moments),
    };
    clusters(program, &moments).iter().flat_map(report).collect()
}

pub fn stays(node: Node, why: &str) -> Finding {
    Finding::new(node, format!("this stays on moment: {why}"))
}

fn has(all: &[&Binding], one: &Binding) -> bool {
    all.iter().any(|it| std::ptr::eq(*it, one))
}

fn clusters(program: Node, moments: &Moments) -> Vec<Cluster<'_>> {
    let mut clusters: Vec<Cluster> = Vec::new();
    for chain in moments.outermost(program) {
        let tie = |name: Node| {
            let binding = name.kind().ends_with("identifier").then(|| name.binding())??;
            (has(&moments.variables, binding) || shared_pattern(name, moments).is_some()).then_some(binding)
        };
        let names: Vec<&Binding> = chain.node.subtree().chain(chain.target()).filter_map(tie).collect();
        let mut joined = Cluster::default();
        for tied in clusters.extract_if(.., |it| names.iter().any(|name| has(&it.names, name))) {
            joined.chains.extend(tied.chains);
            joined.names.extend(tied.names);
        }
        for name in names {
            if !has(&joined.names, name) {
                joined.names.push(name);
            }
        }
        joined.chains.push(chain);
        joined.chains.sort_by_key(|it| it.node.id());
        clusters.push(joined);
    }
    clusters
}

fn findings(cluster: &Cluster, moments: &Moments) -> Vec<Finding> {
    match fix(cluster, moments) {
        Ok(fix) => {
            vec![Finding::new(cluster.chains[0].node, "date-fns can do this in place of moment").fix(fix)]
        }
        Err(obstacles) => {
            let (place, why) = &obstacles[0];
            let line = place.file().slice(Span::new(0, place.start())).matches('\n').count() + 1;
            let is_told = |chain: &&&Chain| obstacles.iter().any(|(node, _)| *node == chain.node);
            let tied = cluster.chains.iter().filter(|it| it.root.is("call_expression") && !is_told(it));
            let tied = tied.map(|it| stays(it.node, &format!("it goes with line {line}, where {why}")));
            obstacles.iter().map(|(node, why)| stays(*node, why)).chain(tied).collect()
        }
    }
}

/// The fix, or each place that stands in its way. There is at least one.
fn fix(cluster: &Cluster, moments: &Moments) -> Result<Fix, Vec<(Node, String)>> {
    let mut rewriter = Rewriter::new(moments);
    let (mut edits, mut obstacles) = (Vec::<(Node, Code)>::new(), Vec::new());
    for chain in &cluster.chains {
        match rewriter.replacement(chain) {
            Ok(code) => edits.push((chain.node, code)),
            Err(why) => obstacles.push((chain.node, why)),
        }
    }
    for binding in &cluster.names {
        match declaration(binding, moments) {
            Ok(more) => edits.extend(more),
            Err(why) if obstacles.is_empty() => obstacles.push((cluster.chains[0].node, why)),
            Err(_) => {}
        }
    }
    if !obstacles.is_empty() {
        return Err(obstacles);
    }
    // Two variables may share one `const`.
    edits.sort_by_key(|(node, _)| node.id());
    edits.dedup_by_key(|(node, _)| node.id());
    let names =
        edits.iter().flat_map(|(node, _)| node.subtree()).filter(|it| it.kind().ends_with("identifier"));
    let mut imports: Vec<String> = names.filter_map(meaning).filter(|it| it.starts_with("moment")).collect();
    imports.sort();
    imports.dedup();
    let fix = Fix::new(if rewriter.is_risky { Grade::Risky } else { Grade::Safe }, "Use date-fns");
    let fix = cluster.chains.iter().fold(fix, |fix, chain| move_comments(fix, chain));
    let fix = imports.iter().fold(fix, |fix, name| fix.drop_import(survey::import_of(name)));
    Ok(edits.into_iter().fold(fix, |fix, (node, code)| fix.replace(node, code)))
}

fn move_comments(fix: Fix, chain: &Chain) -> Fix {
    let comments = chain.movable_comments();
    let Some(statement) = chain.statement().filter(|_| !comments.is_empty()) else { return fix };
    let line = |it: &Node| format!("{}\n{}", it.text(), statement.indent().unwrap_or_default());
    fix.insert_before(statement, comments.iter().map(line).collect::<String>())
}

fn declaration(binding: &Binding, moments: &Moments) -> Attempt<Vec<(Node, Code)>> {
    match binding.uses.first().and_then(|name| shared_pattern(*name, moments)) {
        Some((string, new)) => Ok(vec![(string, new.into())]),
        None => Ok(redeclare(binding, moments)?.into_iter().map(|(node, new)| (node, new.into())).collect()),
    }
}
