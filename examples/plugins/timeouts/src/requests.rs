use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

rule! {
    /// Finds calls of the `requests` library that have no timeout.
    ///
    /// Without one, a server that never answers hangs the program.
    ///
    /// ```python
    /// import requests
    ///
    /// page = requests.get(url)
    /// ```
    ///
    /// ```python
    /// import requests
    ///
    /// page = requests.get(url, timeout=30)
    /// ```
    id: "requests",
    risk: "A slow answer now raises `requests.Timeout`.",
    kinds: &["call"],
    triggers: &["requests"],
}

const FUNCTIONS: [&str; 4] = ["requests.get", "requests.post", "requests.put", "requests.delete"];

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|call| FUNCTIONS.iter().any(|name| call.callee.means(name)))?;
    if call.keyword("timeout").is_some() || call.has_splat() {
        return None;
    }
    let last = *call.arguments().last()?;
    let fix =
        Fix::risky("Add a timeout").insert_after(last, code![", timeout=", project::option("seconds")?]);
    Some(Finding::new(node, "this request can wait for ever").fix(fix))
}
