//! Fits the parameters of an override to what its library now passes.

use recoat_model::{Edit, FileEdits, Span};
use recoat_packages::{Parameter, ParameterKind};
use recoat_syntax::Node;

use crate::code::{File, callee_of, without_item};
use crate::repair::{Remedy, Repair};
use crate::symptom::mentions;

const NOT_PASSED: Remedy = Remedy {
    rule: "parameter-not-passed",
    title: "Stop requiring the parameter",
    reason: "The library no longer passes a parameter that the override has no use for.",
};
const NEWLY_PASSED: Remedy = Remedy {
    rule: "parameter-newly-passed",
    title: "Accept the new parameter",
    reason: "The library passes a parameter that the override lacks.",
};

/// How a call by the library failed.
#[derive(Clone, Copy)]
pub enum Misfit<'a> {
    /// With the message, which names the parameters that got no argument.
    TooFew(&'a str),
    TooMany,
    Keyword(&'a str),
}

pub struct Override<'a> {
    pub file: &'a File,
    pub definition: Node<'a>,
    /// Those of the library's own method in the new version, without `self`.
    pub base: &'a [Parameter],
}

impl<'a> Override<'a> {
    pub fn repair(&self, misfit: Misfit) -> Option<Repair> {
        let (remedy, edits) = match misfit {
            Misfit::TooFew(message) => (NOT_PASSED, self.without_surplus(message)?),
            Misfit::TooMany => (NEWLY_PASSED, self.with_positions()?),
            Misfit::Keyword(keyword) => (NEWLY_PASSED, self.with_keyword(keyword)?),
        };
        let name = self.definition.field("name")?;
        let subject = format!("the override `{}`", self.file.text(name));
        remedy.at(self.file, name.span(), subject, FileEdits { edits, ..FileEdits::default() })
    }

    /// With `self`.
    fn parameters(&self) -> Vec<Node<'a>> {
        let all = self.definition.field("parameters").into_iter().flat_map(Node::parts);
        all.filter(|parameter| parameter.kind() != "comment").collect()
    }

    fn name_of(&self, parameter: Node<'a>) -> Option<Node<'a>> {
        parameter.subtree().find(|node| node.kind() == "identifier")
    }

    /// The arguments of its call of the method that it overrides.
    fn passed_on(&self) -> Option<Vec<Node<'a>>> {
        let own = self.file.text(self.definition.field("name")?);
        let is_to_base = |call: &Node| {
            let member = callee_of(*call).and_then(|callee| self.file.member(callee));
            member.is_some_and(|(object, word)| word == own && self.file.text(object).starts_with("super("))
        };
        Some(self.definition.subtree().find(is_to_base)?.field("arguments")?.parts().collect())
    }

    fn without_surplus(&self, message: &str) -> Option<Vec<Edit>> {
        let (all, passed_on) = (self.parameters(), self.passed_on().unwrap_or_default());
        let word = |parameter: Node<'a>| self.name_of(parameter).map_or("", |name| self.file.text(name));
        let required: Vec<Node> = all
            .iter()
            .copied()
            .skip(1)
            .filter(|parameter| matches!(parameter.kind(), "identifier" | "typed_parameter"))
            .collect();
        // Python names the last parameters, whichever of them has gone.
        let named = message.split_once(": ")?.1;
        let missing: Vec<Node> =
            required.iter().copied().filter(|parameter| mentions(named, word(*parameter))).collect();
        let is_unknown = |parameter: &Node<'a>| self.base.iter().all(|known| known.name != word(*parameter));
        let unknown: Vec<Node> = required.iter().copied().filter(is_unknown).collect();
        let surplus = if unknown.len() == missing.len() { unknown } else { missing.clone() };
        if surplus.is_empty() || !surplus.iter().all(is_unknown) {
            return None;
        }
        let mut edits = Vec::new();
        for parameter in &surplus {
            let uses = &self.file.binding(self.name_of(*parameter)?)?.uses;
            // With a default, the method works on both versions.
            if uses.is_empty() && surplus == missing {
                let text = if parameter.kind() == "identifier" { "=None" } else { " = None" };
                edits.push(Edit { span: Span::empty(parameter.span().end), text: text.into() });
                continue;
            }
            edits.push(without_item(&all, *parameter)?);
            for id in uses {
                let is_it = |argument: &&Node| argument.field("value").unwrap_or(**argument).id() == *id;
                edits.push(without_item(&passed_on, *passed_on.iter().find(is_it)?)?);
            }
        }
        Some(edits)
    }

    fn with_positions(&self) -> Option<Vec<Edit>> {
        let all = self.parameters();
        let by_position = |parameter: &&Parameter| {
            matches!(parameter.kind, ParameterKind::Positional | ParameterKind::PositionalOrKeyword)
        };
        let (shared, added) = self.base.split_at_checked(all.len().checked_sub(1)?)?;
        let added: Vec<&str> =
            added.iter().filter(by_position).map(|parameter| parameter.name.as_str()).collect();
        // A new parameter before the last of the old ones would shift the others.
        let is_last = |name: &&str| {
            all.iter().all(|own| self.name_of(*own).is_none_or(|own| self.file.text(own) != *name))
        };
        let is_plain = all.iter().all(|parameter| !self.file.text(*parameter).starts_with(['*', '/']));
        if added.is_empty()
            || !added.iter().all(is_last)
            || !is_plain
            || !shared.iter().all(|parameter| by_position(&parameter))
        {
            return None;
        }
        let list =
            |form: fn(&str) -> String| added.iter().map(|name| form(name)).collect::<Vec<_>>().join(", ");
        self.appended(&list(|name| format!("{name}=None")), &list(|name| format!("{name}={name}")))
    }

    fn with_keyword(&self, keyword: &str) -> Option<Vec<Edit>> {
        let takes_it = |parameter: &Node| {
            mentions(self.file.text(*parameter), keyword) || self.file.text(*parameter).starts_with("**")
        };
        if self.parameters().iter().any(takes_it) {
            return None;
        }
        // The base's own default must hold when nobody passes it.
        match self.passed_on() {
            Some(_) if mentions(self.file.text(self.definition), "kwargs") => None,
            Some(_) => self.appended("**kwargs", "**kwargs"),
            None => self.appended(&format!("{keyword}=None"), ""),
        }
    }

    fn appended(&self, parameters: &str, arguments: &str) -> Option<Vec<Edit>> {
        let after =
            |last: &Node, text: &str| Edit { span: Span::empty(last.span().end), text: format!(", {text}") };
        let mut edits = vec![after(self.parameters().last()?, parameters)];
        if let Some(passed_on) = self.passed_on() {
            edits.push(after(passed_on.last().filter(|last| last.kind() != "comment")?, arguments));
        }
        Some(edits)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(method: &str, base: &[&str], misfit: Misfit) -> Option<String> {
        let text = format!("class A(B):\n    def {method}\n");
        let file = File::of("a.py", &text);
        let parameter = |name: &&str| Parameter {
            name: (*name).into(),
            kind: ParameterKind::PositionalOrKeyword,
            has_default: false,
        };
        let base: Vec<Parameter> = base.iter().map(parameter).collect();
        let definition = file.nodes().find(|node| node.kind() == "function_definition")?;
        let repair = Override { file: &file, definition, base: &base }.repair(misfit)?;
        Some(repair.applied_to(&text).replace("class A(B):\n    def ", "").trim_end().to_owned())
    }

    #[test]
    fn a_parameter_that_is_no_longer_passed_is_given_up_unless_it_is_used() {
        let misfit = Misfit::TooFew("f() missing 1 required positional argument: 'b'");
        assert_eq!(
            repaired("f(self, a, b): return a", &["a"], misfit).unwrap(),
            "f(self, a, b=None): return a"
        );
        assert_eq!(
            repaired("f(self, a, b): super().f(a, b)", &["b"], misfit).unwrap(),
            "f(self, b): super().f(b)"
        );
        assert_eq!(repaired("f(self, a, b): return b", &["a"], misfit), None);
    }

    #[test]
    fn a_new_parameter_is_accepted_and_passed_on() {
        let method = "f(self, a): super().f(a)";
        assert_eq!(
            repaired(method, &["a", "b"], Misfit::TooMany).unwrap(),
            "f(self, a, b=None): super().f(a, b=b)"
        );
        assert_eq!(repaired(method, &["b", "a"], Misfit::TooMany), None);
        assert_eq!(
            repaired(method, &[], Misfit::Keyword("b")).unwrap(),
            "f(self, a, **kwargs): super().f(a, **kwargs)"
        );
        assert_eq!(repaired("f(self): pass", &[], Misfit::Keyword("b")).unwrap(), "f(self, b=None): pass");
    }
}
