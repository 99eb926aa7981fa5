use recoat_upgrades::prelude::*;

use crate::frames::since;

rule! {
    /// Finds names of frequencies that pandas 2.2 deprecated and pandas 3 removed.
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// hours = pd.date_range("2020-01-01", periods=48, freq="2H")
    /// monthly = sales.resample("M").sum()
    /// ```
    ///
    /// ```python
    /// import pandas as pd
    ///
    /// hours = pd.date_range("2020-01-01", periods=48, freq="2h")
    /// monthly = sales.resample("ME").sum()
    /// ```
    ///
    /// A period keeps `M`, `Q` and `Y`.
    id: "frequency",
    risk: "An index of periods is resampled by the old names of months, quarters and years.",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["freq", "resample", "asfreq", "to_period", "floor", "ceil", "rolling", "to_offset", "to_timedelta", "Timedelta"],
}

const UNITS: [(&str, &str); 8] = [
    ("H", "h"),
    ("BH", "bh"),
    ("CBH", "cbh"),
    ("T", "min"),
    ("S", "s"),
    ("L", "ms"),
    ("U", "us"),
    ("N", "ns"),
];
const ENDS: [(&str, &str); 12] = [
    ("M", "ME"),
    ("BM", "BME"),
    ("SM", "SME"),
    ("CBM", "CBME"),
    ("Q", "QE"),
    ("BQ", "BQE"),
    ("A", "YE"),
    ("Y", "YE"),
    ("BA", "BYE"),
    ("BY", "BYE"),
    ("AS", "YS"),
    ("BAS", "BYS"),
];

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let word = last_name(call.callee);
    let given = match word {
        "resample" => call.argument(0, "rule"),
        "asfreq" | "to_period" | "floor" | "ceil" | "round" | "to_offset" => call.argument(0, "freq"),
        "rolling" => call.argument(0, "window"),
        "to_timedelta" | "Timedelta" => call.argument(1, "unit"),
        "date_range" | "bdate_range" | "timedelta_range" | "period_range" | "Period" | "PeriodIndex"
        | "DatetimeIndex" | "Grouper" | "shift" => call.keyword("freq"),
        _ => None,
    }?;
    let literal =
        Str::cast(given.binding().and_then(Binding::value).filter(|_| is_used_once(given)).unwrap_or(given))?;
    let old = literal
        .body()
        .trim_start_matches(|letter: char| letter.is_ascii_digit() || matches!(letter, '-' | '.'));
    let unit = old.split('-').next()?;
    let ends: &[(&str, &str)] = if word.to_lowercase().contains("period") { &[("A", "Y")] } else { &ENDS };
    let (_, new) = UNITS
        .iter()
        .chain(ends)
        .find(|(known, _)| *known == unit)
        .filter(|_| !word.contains("imedelta") || unit != "M")?;
    let start = literal.body_span().end - old.len() as u32;
    let grade = if new.starts_with(char::is_lowercase) { Grade::Safe } else { Grade::Risky };
    let fix =
        Fix::new(grade, format!("Use `{new}`")).replace(Span::new(start, start + unit.len() as u32), *new);
    let finding = |state: &str| Finding::new(literal.node, format!("`{unit}` is {state}")).fix(fix.clone());
    since("3").removed(finding("no frequency")).or_else(|| since("2.2").deprecated(finding("deprecated")))
}

fn is_used_once(variable: Node) -> bool {
    variable.binding().is_some_and(|variable| variable.uses.len() == 1)
}
