//! What the report says of warnings: which fixes ended one, and which are left with no fix.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use recoat_gate::{Catalog, ChangeId, Deprecations, Record, Site, SiteId};
use recoat_model::{SuiteOutcome, TestId, Warning};
use recoat_report::{WarningCause, WarningPlace};

/// For each kept fix whose warning went away, at each such site, the warning's category. Of several fixes in one
/// statement, only one that was tried by itself gets the credit.
pub fn ended_warnings<'a>(
    baseline: &'a SuiteOutcome,
    record: &'a Record,
    catalog: &Catalog,
) -> HashMap<(ChangeId, SiteId), &'a str> {
    let (before, after) = (Deprecations::of(baseline), Deprecations::of(&record.outcome));
    let mut ended = HashMap::new();
    let mut fixes = BTreeMap::<&Warning, Vec<(ChangeId, SiteId)>>::new();
    for id in catalog.in_force(&record.state) {
        let sites = &catalog.candidate(id).sites;
        for site in sites {
            if let Some(warning) = before.ended(&catalog.sites[*site].place, &after) {
                fixes.entry(warning).or_default().push((id, *site));
            }
        }
        if let Some(category) = record.ended.get(&id) {
            ended.extend(sites.iter().map(|site| ((id, *site), category.as_str())));
        }
    }
    let alone = fixes.into_iter().filter(|(_, fixes)| fixes.len() == 1);
    ended.extend(alone.map(|(warning, fixes)| (fixes[0], warning.category.as_str())));
    ended
}

/// The warnings of the best state that no open site may have a fix for. `line_now` follows an original line.
pub fn unfixed_warnings(
    record: &Record,
    catalog: &Catalog,
    line_now: impl Fn(&str, u32) -> u32,
) -> Vec<WarningCause> {
    let is_untried = |id: &ChangeId| !record.tried_on_warnings.contains(&catalog.candidate(*id).key());
    let mut held = BTreeMap::<&str, Vec<&Site>>::new();
    for site in catalog.open.iter().map(|site| &catalog.sites[*site]) {
        if !site.is_guess && site.alternatives.iter().any(is_untried) {
            held.entry(&site.place.path).or_default().push(site);
        }
    }
    let may_have_fix = |warning: &Warning| {
        let mut sites = held.get(warning.path.as_str()).into_iter().flatten();
        warning.is_deprecation && sites.any(|site| site.place.statement.contains(&warning.line))
    };
    let by_tests = record.outcome.tests.iter().map(|(id, test)| (Some(id), &test.observed));
    let mut causes = BTreeMap::<_, (BTreeSet<(&String, u32)>, BTreeSet<&TestId>)>::new();
    for (test, observed) in by_tests.chain([(None, &record.outcome.shared_observed)]) {
        for warning in observed.warnings.iter().filter(|warning| !may_have_fix(warning)) {
            let cause = (&warning.category, &warning.message, warning.is_deprecation);
            let (places, tests) = causes.entry(cause).or_default();
            places.insert((&warning.path, warning.line));
            tests.extend(test);
        }
    }
    let place =
        |(path, line): (&String, u32)| WarningPlace { path: path.clone(), line: line_now(path, line) };
    let mut causes: Vec<WarningCause> = causes
        .into_iter()
        .map(|((category, message, deprecation), (places, tests))| WarningCause {
            category: category.clone(),
            message: message.clone(),
            deprecation,
            places: places.into_iter().map(place).collect(),
            tests: tests.len(),
        })
        .collect();
    causes.sort_by_key(|cause| (!cause.deprecation, std::cmp::Reverse(cause.places.len())));
    causes
}
