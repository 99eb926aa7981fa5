use recoat_upgrades::prelude::*;

rule! {
    /// Finds calls of SciPy whose arguments or results have changed.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 1.9 | The functions of `spatial.distance` take only flat vectors. |
    /// | 1.11 | `stats.mode` drops the axis that it reduces. `linalg.solve` has no `sym_pos`. |
    /// | 1.14 | The filter designs take the sampling rate `fs`, and no `nyq`. |
    ///
    /// ```python
    /// from scipy import stats
    ///
    /// commonest = stats.mode(votes)[0][0]
    /// ```
    ///
    /// ```python
    /// from scipy import stats
    ///
    /// commonest = stats.mode(votes, keepdims=True)[0][0]
    /// ```
    id: "changed-calls",
    tags: &["deprecation"],
    kinds: &["call"],
    words: &["mode", "sym_pos", "nyq", "distance"],
}

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node)?;
    let (module, word) = index::origin(call.callee)?.strip_prefix("scipy.")?.rsplit_once('.')?;
    match (module, word) {
        ("stats" | "stats.stats", "mode") if call.keyword("keepdims").is_none() && !call.has_splat() => {
            let fix = Fix::safe("Keep the axis").symptoms(&["invalid index to scalar", "too many indices"]);
            let finding = Finding::new(node, "`mode` drops the axis that it reduces");
            Release::of("scipy", "1.11").changed(finding.fix(arguments::append(fix, call, "keepdims=True")))
        }
        ("linalg", "solve") => {
            let flag = call.keyword("sym_pos")?;
            let fix = match flag.kind() {
                "true" => Some(
                    arguments::rename(Fix::safe("Use `assume_a`"), flag, "assume_a").replace(flag, "\"pos\""),
                ),
                "false" => Some(arguments::remove(Fix::safe("Drop it"), call, &[flag])),
                _ => None,
            };
            Release::of("scipy", "1.11").removed(Finding::new(flag, "`solve` has no `sym_pos`").fixes(fix))
        }
        ("signal", "firls" | "firwin" | "firwin2") => {
            let rate = call.keyword("nyq")?;
            let fix = arguments::follow(arguments::rename(Fix::safe("Use `fs`"), rate, "fs"), rate, " * 2");
            Release::of("scipy", "1.14")
                .removed(Finding::new(rate, format!("`{word}` has no `nyq`")).fix(fix))
        }
        ("spatial.distance", _) if !word.ends_with("dist") && call.positional().len() > 1 => {
            let fix = Fix::speculative("Flatten the vectors")
                .symptoms(&["Input vector should be 1-D"])
                .where_raised();
            let flatten =
                |fix, vector: &Node| arguments::wrap(fix, *vector, code![import("numpy"), ".ravel"]);
            let fix = call.positional()[..2].iter().fold(fix, flatten);
            Release::of("scipy", "1.9").guess(Finding::new(node, "a vector must be flat").fix(fix))
        }
        _ => None,
    }
}
