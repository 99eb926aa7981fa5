use recoat_upgrades::prelude::*;

use crate::models::{V2, is_model, word_of};

rule! {
    /// Finds `__root__`, whose place `RootModel` and its field `root` take in pydantic 2.
    ///
    /// ```python
    /// from pydantic import BaseModel
    ///
    /// class Tags(BaseModel):
    ///     __root__: list[str]
    ///
    /// first = Tags(__root__=["new"]).__root__[0]
    /// ```
    ///
    /// ```python
    /// from pydantic import RootModel
    ///
    /// class Tags(RootModel):
    ///     root: list[str]
    ///
    /// first = Tags(root=["new"]).root[0]
    /// ```
    id: "root-model",
    risk: "`model_dump` of such a model gives the value itself, where `dict` gave `{\"__root__\": value}`.",
    tags: &["deprecation"],
    kinds: &["identifier", "string_content"],
    words: &["__root__"],
}

fn check(name: Node) -> Option<Finding> {
    let parent =
        name.parent().filter(|_| name.text() == "__root__" && !name.file().text().contains("pydantic.v1"))?;
    let mut fix = Fix::risky("Use `root`").replace(name, "root");
    match parent.kind() {
        "attribute" | "keyword_argument" => {}
        "string" => {
            _ = Call::of_argument(parent).filter(|(call, _)| last_name(call.callee).ends_with("validator"))?
        }
        "assignment" => {
            let class = Some(name.scope()).filter(|class| is_model(*class))?;
            let inherits = index::ancestors(index::class_of(class)?.name)
                .iter()
                .filter_map(|base| index::class(base))
                .any(|base| base.defines("__root__") || base.defines("root"));
            let plain = classes::bases(class)
                .find(|base| matches!(word_of(*base), Some("BaseModel" | "GenericModel")));
            fix = match plain {
                Some(base) => arguments::respell(fix, base, "pydantic", "RootModel"),
                None if inherits => fix,
                None => fix.insert_after(
                    classes::bases(class).next()?,
                    code![", ", import("pydantic").name("RootModel")],
                ),
            };
        }
        _ => return None,
    }
    V2.removed(Finding::new(name, "a model has no `__root__`").fix(fix))
}
