//! Old names in strings: what a test patches, what is loaded by name, and dotted paths in settings.

use recoat_sdk::prelude::*;
use recoat_table::{Language, names};

use crate::syntax::{self, Call};
use crate::usage::new_member;
use crate::{Engine, Row, Site, members, python};

/// Python's functions whose first argument is a dotted name.
const BY_PATH: [&str; 7] =
    ["patch", "setattr", "delattr", "import_module", "__import__", "importorskip", "import_string"];
/// Functions that take an object and then the name of one of its members. `object` is `patch.object`.
const BY_MEMBER: [&str; 9] =
    ["object", "setattr", "delattr", "getattr", "spyOn", "stub", "spy", "replaceProperty", "method"];

pub fn check(engine: &'static Engine, node: Node) -> Vec<Site> {
    let is_python = engine.language == Language::Python;
    let found = match Call::cast(node) {
        Some(call) if BY_PATH.contains(&call.name()) || BY_MEMBER.contains(&call.name()) => {
            in_call(engine, call)
        }
        None if node.is("string")
            && is_python
            && !engine.is_standard_library()
            && !is_path_argument(node) =>
        {
            Vec::from_iter(in_setting(engine, node))
        }
        _ => return Vec::new(),
    };
    found.into_iter().filter(|site| !(engine.hooks.spares_use)(site.node, site.row)).collect()
}

fn is_path_argument(string: Node) -> bool {
    let call = string.parent().and_then(|list| Call::cast(list.parent()?));
    call.is_some_and(|call| BY_PATH.contains(&call.name()) && call.arguments().first() == Some(&string))
}

fn in_call(engine: &'static Engine, call: Call) -> Vec<Site> {
    match call.arguments()[..] {
        [path, ..] if is_path_argument(path) && path.is("string") => Vec::from_iter(in_path(engine, path)),
        // With a default, `getattr` asks whether the name exists. At the top of a module, `setattr` puts it back.
        [_, _, _]
            if call.name() == "getattr"
                || (call.callee.is_builtin("setattr") && call.node.scope().is("module")) =>
        {
            Vec::new()
        }
        [object, name, ..] if BY_MEMBER.contains(&call.name()) => in_member(engine, object, name),
        _ => Vec::new(),
    }
}

/// A fix that writes a new name in a string.
fn respell(row: Row, span: Span, new: Option<String>) -> Option<Fix> {
    let new = new.filter(|_| !row.is_successor_too_new())?;
    Some(row.fix(format!("Use `{new}`")).replace(span, new))
}

/// Any other string that is a dotted name may only look like one.
fn in_setting(engine: &'static Engine, string: Node) -> Option<Site> {
    let (_, path) = syntax::string_body(string)?;
    let is_statement = string.parent().is_some_and(|outer| outer.is("expression_statement"));
    let is_dotted = path.contains('.') && !path.contains(' ') && engine.reaches_into(names::root(path));
    let site = (is_dotted && !is_statement)
        .then(|| in_path(engine, string))?
        .filter(|site| site.row.name.contains('.'))?;
    let finding = site
        .finding
        .severity(Severity::Warning)
        .revise_fixes(|fix| Some(fix.required_if(false).at_best(Grade::Risky)));
    Some(Site { finding, ..site })
}

fn in_path(engine: &'static Engine, string: Node) -> Option<Site> {
    let (span, path) = syntax::string_body(string).filter(|_| engine.language == Language::Python)?;
    let (owner, word) = (names::parent(path), names::last(path));
    for row in engine.member(word).into_iter().filter(|row| !row.change.keeps_name()) {
        if let Some(confidence) = members::of_class(row, owner) {
            let fix = respell(row, Span::new(span.end - word.len() as u32, span.end), new_member(row));
            return Some(members::weigh(row.site(string, fix), confidence));
        }
    }
    // The path may reach a module by way of one that imports it, as `app.service.db.connect` does.
    let ends = path.match_indices('.').map(|(at, _)| at).chain([path.len()]);
    let named = ends.into_iter().find_map(|end| {
        let (owner, word) = (names::parent(&path[..end]), names::last(&path[..end]));
        let by_module = || engine.replacement(&format!("{}.{word}", index::resolve(owner)));
        let is_worth_asking = !owner.is_empty() && engine.words().contains(word);
        let row = engine.replacement(&path[..end]).or_else(|| is_worth_asking.then(by_module)?)?;
        Some((row, row.targets().first().map(|target| target.full_name() + &path[end..])))
    });
    let whole_module = || {
        engine.module(path).filter(|row| row.change.keeps.is_empty()).map(|row| (row, row.new_module(path)))
    };
    let (row, new) = named.or_else(whole_module)?;
    (!python::is_own_module(engine, string.file(), row.name))
        .then(|| row.site(string, respell(row, span, new)))
}

fn in_member(engine: &'static Engine, object: Node, string: Node) -> Vec<Site> {
    let Some((span, word)) = syntax::string_body(string).filter(|(_, word)| engine.words().contains(word))
    else {
        return Vec::new();
    };
    let is_prototype = |member: &syntax::Member| member.word.text() == "prototype";
    let receiver = syntax::member(object).filter(is_prototype).map_or(object, |member| member.receiver);
    let of_class = |row: Row| {
        string.file().require_whole();
        let kinship = members::of_receiver(row, receiver, string).filter(|_| !row.change.keeps_name())?;
        Some(members::weigh(row.site(string, respell(row, span, new_member(row))), kinship.confidence))
    };
    let of_module = || {
        let module = index::origin(object)?;
        let row = engine.replacement(&format!("{module}.{word}"))?;
        let fix = row.targets().first().filter(|target| target.is_importable()).and_then(|target| {
            let fix = respell(row, span, Some(target.word().to_owned()))?;
            // The fix for a module that moved as a whole rewrites the object.
            if target.is_beside(row)
                || engine.module(module).and_then(|row| row.new_module(module)).as_ref()
                    == Some(&target.module)
            {
                return (target.word() != word).then_some(fix);
            }
            let fix = fix.replace(object, target.module_code(object)?);
            Some(syntax::imports_behind(object).into_iter().fold(fix, Fix::drop_import))
        });
        Some(row.site(string, fix))
    };
    engine.member(word).into_iter().filter_map(of_class).chain(of_module()).collect()
}
