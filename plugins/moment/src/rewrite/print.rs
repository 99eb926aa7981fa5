//! Formatting a date.

use recoat_sdk::javascript::{Call, Method, quoted, string_value};
use recoat_sdk::prelude::*;

use super::{Rewriter, Value, call, in_english};
use crate::chain::Moments;
use crate::variable::is_exported;
use crate::{Attempt, literal, pattern, survey};

/// For a constant that only moment's `format` reads, its string and the translation that replaces it.
pub fn shared_pattern(name: Node, moments: &Moments) -> Option<(Node, String)> {
    let binding = name.of_kind("identifier")?.binding()?;
    let is_pattern = |name: &Node| {
        let method = Call::of_argument(*name).and_then(|(call, _)| Method::cast(call.node));
        method.is_some_and(|it| it.name.text() == "format" && moments.chain(it.call.node).is_some())
    };
    let string =
        literal::given(name).filter(|it| it.is("string") && !is_exported(&binding.definitions[0]))?;
    let new = pattern::translate(&string_value(string)?).ok()?;
    binding.uses.iter().all(is_pattern).then(|| (string, quoted(&new.text, string)))
}

impl Rewriter<'_> {
    pub(super) fn format(&mut self, value: Value, given: Option<Node>, step: Method) -> Attempt<Code> {
        let file = step.name.file();
        if self.is_risky && file.text().contains("Invalid date") {
            return Err("the file expects the text `Invalid date`, where date-fns throws".into());
        }
        let mut options = Vec::new();
        let pattern = match given {
            Some(node) => self.pattern(node, &mut options)?,
            None => {
                let like = file.root().subtree().find(|it| it.is("string")).unwrap_or(step.name);
                quoted(&pattern::translate(pattern::DEFAULT)?.text, like).into()
            }
        };
        // Some locales have digits of their own.
        self.is_risky |= survey::locale().is_some();
        options.sort_unstable();
        options.dedup();
        let options = (!options.is_empty()).then(|| format!("{{ {} }}", options.join(", ")).into());
        Ok(call("format", [value.argument, pattern].into_iter().chain(options)))
    }

    fn pattern(&mut self, node: Node, options: &mut Vec<&str>) -> Attempt<Code> {
        if let [Some(test), Some(yes), Some(no)] =
            ["condition", "consequence", "alternative"].map(|it| node.field(it))
        {
            return Ok(code![
                self.copy(test)?,
                " ? ",
                self.pattern(yes, options)?,
                " : ",
                self.pattern(no, options)?
            ]);
        }
        let old =
            literal::text(node).ok_or("its pattern is known only at run time, and the tokens differ")?;
        let new = pattern::translate(&old)?;
        if new.is_localized {
            in_english("its pattern")?;
        }
        self.is_risky |= new.has_seconds;
        options.extend(new.options);
        Ok(match shared_pattern(node, self.moments) {
            Some(_) => node.into(),
            None => quoted(&new.text, literal::constant(node)).into(),
        })
    }
}
