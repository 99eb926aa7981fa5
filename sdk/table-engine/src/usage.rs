//! The fixes for one expression that reads an old name or member.

use recoat_sdk::prelude::*;
use recoat_table::{Kind, names};

use crate::syntax::{self, Call};
use crate::target::Target;
use crate::template::{self, Values, describe};
use crate::{Row, Site, arguments, python};

#[derive(Clone, Copy)]
pub struct Usage {
    pub row: Row,
    pub node: Node,
    pub reach: Reach,
}

/// How an expression comes by the old name.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// It spells the name out, by way of an import.
    Named,
    /// It is a member of an instance.
    Instance,
    /// It is a variable that gets the successor where it is defined, so only its call is to be mended.
    /// The number counts the arguments that come before the row's parameters.
    Alias(usize),
}

impl Usage {
    /// `None` if nothing is wrong with it.
    pub fn site(self) -> Option<Site> {
        let place = syntax::member(self.node)
            .filter(|_| self.reach == Reach::Instance)
            .map_or(self.node, |member| member.word);
        if !self.keeps_name() {
            return Some(self.row.site(place, self.fixes()));
        }
        let fixes = self.fixes();
        if (self.row.engine.hooks.rewriter)(self.row).is_some() {
            return (!fixes.is_empty()).then(|| self.row.site(place, fixes));
        }
        let rewrite = self.rewrite_arguments(self.row.fix(""));
        let is_stuck = rewrite.is_none();
        let is_in_doubt = rewrite.is_some_and(|rewrite| rewrite.is_in_doubt) || self.is_template_in_doubt();
        let site = (!fixes.is_empty() || is_stuck).then(|| self.row.site(place, fixes))?;
        Some(if is_in_doubt || is_stuck {
            Site { finding: site.finding.severity(Severity::Info), ..site }
        } else {
            site
        })
    }

    fn keeps_name(self) -> bool {
        self.row.change.keeps_name() || matches!(self.reach, Reach::Alias(_))
    }

    fn is_template_in_doubt(self) -> bool {
        !self.row.change.call.is_empty() && self.row.change.keeps_name() && !self.row.is_crossed_now()
    }

    /// Best first.
    pub fn fixes(self) -> Vec<Fix> {
        let Self { row, node, .. } = self;
        if let Some(rewriter) = (row.engine.hooks.rewriter)(row) {
            return rewriter(node, row.word()).into_iter().map(|fix| self.tidy(row.weigh(fix))).collect();
        }
        if row.change.is_read_only && is_written(node) {
            return Vec::new();
        }
        if row.is_successor_too_new() {
            let fallback = |target: &Target| python::fallback::for_use(self, target);
            return row.targets().iter().filter(|_| row.needs_fallback()).filter_map(fallback).collect();
        }
        let mut fixes = self.by_call_templates();
        if fixes.is_empty() && self.keeps_name() {
            let rewrite = self.rewrite_arguments(row.fix("Change the arguments"));
            let edited = rewrite.filter(|rewrite| {
                rewrite.is_edited && (row.change.call.is_empty() || !row.change.to.is_empty())
            });
            fixes.extend(edited.map(|rewrite| doubt(rewrite.fix, rewrite.is_in_doubt)));
        } else if fixes.is_empty() {
            fixes.extend(row.change.value.iter().filter_map(|value| self.by_template(value, node, &[])));
            fixes.extend(self.by_definition());
            if row.change.value.is_empty() {
                fixes.extend(row.targets().iter().filter_map(|target| self.complete(self.rename(target)?)));
            }
        }
        fixes.into_iter().map(|fix| self.tidy(fix)).collect()
    }

    /// Whether its fix does more than put the successor's name in its place.
    pub fn needs_own_fix(self) -> bool {
        (self.row.engine.hooks.rewriter)(self.row).is_some()
            || !self.row.change.value.is_empty()
            || !self.by_call_templates().is_empty()
            || self.needs_module()
    }

    fn needs_module(self) -> bool {
        let is_taken = |target: &Target| {
            self.node.lookup(target.word()).is_some_and(|other| other.qualified != Some(target.full_name()))
        };
        (self.row.engine.hooks.is_known_by_name)(self.row)
            && self.node.text() == self.row.word()
            && self.row.targets().first().is_some_and(is_taken)
    }

    fn by_call_templates(self) -> Vec<Fix> {
        let Some(call) = Call::of_callee(self.node) else { return Vec::new() };
        // A subclass's constructor cannot give way to other code.
        let applies = !self.row.change.call.is_empty() && !crate::indirect::is_inherited(call);
        let templates = self.row.change.call.iter().filter(|_| applies);
        let fixes = templates.filter_map(|template| self.by_template(template, call.node, &call.arguments()));
        fixes.map(|fix| doubt(fix, self.is_template_in_doubt())).collect()
    }

    fn by_definition(self) -> Option<Fix> {
        let code = self.row.change.define.as_ref().filter(|_| !self.node.has_comment())?;
        let (fix, name) =
            python::definition::provide(self.row.fix(python::definition::title(code)), code, self.node)?;
        self.complete(fix.replace(self.node, name))
    }

    fn by_template(self, template: &str, at: Node, arguments: &[Node]) -> Option<Fix> {
        let member = syntax::member(self.node).filter(|_| self.reach == Reach::Instance);
        let values = Values {
            change: Some(self.row.change),
            receiver: member.map(|member| member.receiver),
            arguments,
        };
        let fix = self.row.fix(format!("Use `{}`", describe(template)));
        let is_optional = at.subtree().any(|node| node.is("optional_chain") && node.end() <= self.node.end());
        let fix =
            template::apply(fix, template, &values, at).filter(|_| !syntax::is_target(at) && !is_optional)?;
        (self.row.engine.hooks.adapt)(fix, self.row, self.node)
    }

    fn rename(self, target: &Target) -> Option<Fix> {
        let Self { row, node, .. } = self;
        let fix = row.fix(target.title(row));
        match syntax::member(node) {
            Some(member) if target.is_beside(row) || new_member(row).is_some() => {
                Some(fix.replace(member.word, target.word()))
            }
            _ if node.has_comment() || self.reach == Reach::Instance => None,
            _ if target.is_builtin() && syntax::is_target(node) => None,
            _ if node.is("shorthand_property_identifier") => {
                Some(fix.insert_after(node, code![": ", target.code(node)]))
            }
            _ if target.is_builtin() => Some(self.as_builtin(fix, target)),
            _ if self.needs_module() => {
                let module = import(names::parent(&target.module)).name(names::last(&target.module));
                Some(fix.replace(node, code![module, ".", target.word()]))
            }
            _ => Some(fix.replace(node, target.code(node))),
        }
    }

    /// `isinstance(x, (IntType, LongType))` should not ask about `(int, int)`.
    fn as_builtin(self, fix: Fix, target: &Target) -> Fix {
        let node = self.node;
        let becomes_it = |name: &str| {
            self.row.engine.replacement(name).is_some_and(|row| {
                row.targets().first() == Some(target) && (row.engine.hooks.rewriter)(row).is_none()
            })
        };
        let is_twin = |other: &Node| other.qualified().as_deref().is_some_and(becomes_it);
        let classes = node.parent().filter(|tuple| {
            let call = recoat_sdk::python::Call::of_argument(*tuple)
                .filter(|_| tuple.is("tuple") && !tuple.has_comment());
            call.is_some_and(|(call, index)| index == 1 && call.callee.is_builtin("isinstance"))
        });
        match classes.and_then(|tuple| Some((tuple, node.previous_part().filter(is_twin)?))) {
            Some((tuple, twin)) if tuple.parts().count() == 2 => {
                fix.delete(Span::new(tuple.start(), twin.start())).delete(Span::new(twin.end(), tuple.end()))
            }
            Some((_, twin)) => fix.delete(Span::new(twin.end(), node.end())),
            // An import of the same name hides the builtin only until its own fix removes it.
            None if node
                .lookup(&target.path)
                .and_then(|hiding| hiding.qualified.as_deref())
                .is_some_and(becomes_it) =>
            {
                fix.replace(node, target.path.as_str())
            }
            None => fix.replace(node, target.code(node)),
        }
    }

    fn rewrite_arguments(self, fix: Fix) -> Option<arguments::Rewrite> {
        let change = self.row.change;
        let Some(call) = Call::of_callee(self.node).filter(|_| change.changes_arguments()) else {
            return Some(arguments::Rewrite { fix, is_edited: false, is_in_doubt: false });
        };
        let skipped = match self.reach {
            Reach::Alias(skipped) => skipped,
            // A method that is called on its class takes the instance first, unless it is a class method.
            Reach::Named if change.kind == Kind::Member => {
                usize::from(call.arguments().first().is_some_and(|first| first.text() == "self"))
            }
            _ => 0,
        };
        arguments::rewrite(fix, self.row, call, skipped)
    }

    /// Adds what this use needs to a fix that gives it the successor.
    pub fn complete(self, fix: Fix) -> Option<Fix> {
        let fix = self.rewrite_arguments(fix)?.fix;
        (self.row.engine.hooks.adapt)(fix, self.row, self.node)
    }

    /// Whether calls elsewhere may go through this expression, and must change along with it.
    pub fn is_passed_on(self) -> bool {
        self.row.change.changes_arguments() && Call::of_callee(self.node).is_none()
    }

    /// Drops the import that the expression needed, once nothing else does.
    fn tidy(self, fix: Fix) -> Fix {
        let engine = self.row.engine;
        let is_shared =
            self.is_passed_on() || (matches!(self.reach, Reach::Alias(_)) && !self.row.change.keeps_name());
        let fix = if is_shared { fix.group(self.row.group()) } else { fix };
        let variable =
            syntax::head(self.node).binding().filter(|variable| variable.kind == BindingKind::Imported);
        let may_leave = self.reach != Reach::Instance && !self.row.change.keeps_name();
        if !may_leave
            || variable.is_none_or(|variable| engine.hooks.follows_exports && engine.is_exported(variable))
        {
            return fix;
        }
        syntax::imports_behind(self.node).into_iter().fold(fix, Fix::drop_import)
    }
}

/// The word that takes the place of a member on the same object, if one does.
pub fn new_member(row: Row) -> Option<String> {
    let target = row.targets().into_iter().next().filter(|_| row.change.kind == Kind::Member)?;
    let is_of_class =
        target.is_beside(row) || names::is_capitalized(names::last(names::parent(&target.path)));
    is_of_class.then(|| target.word().to_owned())
}

/// Whether an expression, or one of its items, is assigned or deleted.
fn is_written(node: Node) -> bool {
    let is_item = |outer: &Node| outer.kind().starts_with("subscript") && outer.start() == node.start();
    syntax::is_target(node) || node.parent().filter(is_item).is_some_and(syntax::is_target)
}

fn doubt(fix: Fix, is_in_doubt: bool) -> Fix {
    if is_in_doubt { fix.required_if(false).at_best(Grade::Speculative) } else { fix }
}
