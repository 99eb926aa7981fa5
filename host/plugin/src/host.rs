//! The host's side of the contract: what a running plugin can ask for.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use recoat_model::Span;
use recoat_project::Globs;
use recoat_syntax::{BindingKind, Dialect};
use wasmtime::Result;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{WasiCtxView, WasiView};

use crate::accept::clipped;
use crate::grants::{Access, Grants};
use crate::wasi::Wasi;
use crate::wit::{host, types};
use crate::{Facts, Fault, Snapshot, Source, limits};

pub struct OpenFile(pub(crate) Arc<Source>);

/// All that one call can reach.
pub(crate) struct State {
    pub grants: Arc<Grants>,
    pub snapshot: Arc<dyn Snapshot>,
    pub facts: Arc<Facts>,
    pub table: ResourceTable,
    pub memory: limits::Memory,
    /// The file under check and those opened since, each read once.
    pub opened: HashMap<String, Arc<Source>>,
    pub log: Vec<String>,
    pub log_bytes: usize,
    /// Made on first use. Most plugins import no WASI.
    pub wasi: Option<Wasi>,
    /// Whether it has looked at a file, and so is past the start-up of its language's runtime.
    pub has_begun: bool,
    pub read_environment: bool,
    /// How long it has waited for facts that were slow to work out, and has yet to be given back.
    pub waited: Duration,
}

impl State {
    /// Opens a file other than the one under check.
    pub fn reach(&mut self, access: Access, path: &str) -> Result<Arc<Source>, String> {
        self.grants.check(access, path)?;
        if self.snapshot.paths().binary_search_by(|known| known.as_str().cmp(path)).is_err() {
            return Err(format!("{path} does not exist, or is protected, ignored or a symlink"));
        }
        if !self.opened.contains_key(path) {
            self.opened.insert(path.to_owned(), self.snapshot.open(path)?);
        }
        Ok(Arc::clone(&self.opened[path]))
    }

    fn source(&mut self, file: &Resource<OpenFile>) -> Result<&Source> {
        self.has_begun = true;
        Ok(&self.table.get(file)?.0)
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi.get_or_insert_with(Wasi::new).context, table: &mut self.table }
    }
}

impl types::Host for State {}

impl host::Host for State {
    fn facts(&mut self, key: String) -> Result<Vec<types::Fact>> {
        let fact = |(path, value)| types::Fact { path, key: key.clone(), value };
        let asked = Instant::now();
        let answer = (self.facts)(&key).ok_or(Fault::Unsurveyed)?;
        // Quick answers count against the plugin, so that a loop of questions still runs out of time.
        self.waited += asked.elapsed().saturating_sub(limits::TICK);
        Ok(answer.into_iter().map(fact).collect())
    }

    fn open(&mut self, path: String) -> Result<Result<Resource<OpenFile>, String>> {
        // The call ends here, so that the user hears of it even if the plugin would hide the refusal.
        let allowed =
            self.grants.check(Access::Read, &path).and_then(|()| self.snapshot.check_readable(&path));
        allowed
            .map_err(|reason| Fault::Trespass(clipped(format!("read a file outside its grant: {reason}"))))?;
        Ok(match self.reach(Access::Read, &path) {
            Ok(source) => Ok(self.table.push(OpenFile(source))?),
            Err(reason) => Err(reason),
        })
    }

    fn list_files(&mut self, glob: String) -> Result<Result<Vec<String>, String>> {
        let matching = |globs: Globs| {
            let is_listed = |path: &&String| globs.matches(path) && self.grants.allow(Access::Read, path);
            self.snapshot.paths().iter().filter(is_listed).cloned().collect()
        };
        Ok(Globs::new(&[glob]).map(matching).map_err(|error| error.to_string()))
    }

    fn log(&mut self, _: types::LogLevel, message: String) -> Result<()> {
        self.log_bytes += message.len() + size_of::<String>();
        if self.log_bytes > limits::LOG_BYTES {
            return Err(limits::log_flood().into());
        }
        self.log.push(message);
        Ok(())
    }
}

impl host::HostFile for State {
    fn info(&mut self, file: Resource<OpenFile>) -> Result<types::FileInfo> {
        let Source { path, module, is_test, on_target, document } = self.source(&file)?;
        let language = document.language();
        let plain = document.plain_dialect().filter(|dialect| !on_target || *dialect != Dialect::Python2);
        Ok(types::FileInfo {
            path: path.clone(),
            language: language.name().into(),
            dialect: document.dialect().name(language).into(),
            module: module.clone(),
            is_test: *is_test,
            attributes: plain
                .map(|dialect| ("syntax".into(), dialect.name(language).into()))
                .into_iter()
                .collect(),
        })
    }

    fn text(&mut self, file: Resource<OpenFile>) -> Result<String> {
        Ok(self.source(&file)?.document.text().to_owned())
    }

    fn tree(&mut self, file: Resource<OpenFile>) -> Result<types::Tree> {
        let tree = self.source(&file)?.document.tree();
        let kind = |&(name, named): &(&str, bool)| types::NodeKind { name: name.into(), named };
        Ok(types::Tree {
            nodes: tree.words().to_vec(),
            kinds: tree.vocabulary().kinds.iter().map(kind).collect(),
            fields: tree.vocabulary().fields.iter().map(|&field| field.into()).collect(),
        })
    }

    fn require_whole(&mut self, file: Resource<OpenFile>) -> Result<()> {
        if self.source(&file)?.document.is_abridged() { Err(Fault::Abridged.into()) } else { Ok(()) }
    }

    fn syntax_errors(&mut self, file: Resource<OpenFile>) -> Result<Vec<types::SyntaxError>> {
        let span = |Span { start, end }| types::Span { start, end };
        let errors = self.source(&file)?.document.syntax_errors().into_iter();
        Ok(errors
            .map(|error| types::SyntaxError { span: span(error.span), message: error.message })
            .collect())
    }

    fn resolve(&mut self, file: Resource<OpenFile>, node: u32) -> Result<Option<u32>> {
        Ok(self.source(&file)?.document.names().resolve(node))
    }

    fn lookup(&mut self, file: Resource<OpenFile>, name: String, at: u32) -> Result<Option<u32>> {
        Ok(self.source(&file)?.document.names().lookup(&name, at))
    }

    fn binding(&mut self, file: Resource<OpenFile>, number: u32) -> Result<Option<types::Binding>> {
        let names = self.source(&file)?.document.names();
        let Some(binding) = names.binding(number) else { return Ok(None) };
        let definitions = binding.definitions.iter().map(|definition| types::Definition {
            node: definition.node,
            kind: definition.kind.into(),
            value: definition.value,
            annotation: definition.annotation,
            qualified: definition.qualified.clone(),
        });
        let stars = names.star_imports.iter().filter(|_| binding.definitions.is_empty());
        Ok(Some(types::Binding {
            kind: match binding.kind {
                BindingKind::Builtin => types::BindingKind::Builtin,
                BindingKind::Import => types::BindingKind::Imported,
                BindingKind::Local => types::BindingKind::Local,
                BindingKind::Unknown => types::BindingKind::Unknown,
            },
            name: binding.name.clone(),
            qualified: binding.qualified().map(Into::into),
            scope: binding.scope,
            definitions: definitions.collect(),
            uses: binding.uses.clone(),
            attributes: stars.map(|module| ("star-import".into(), module.clone())).collect(),
        }))
    }

    fn drop(&mut self, file: Resource<OpenFile>) -> Result<()> {
        self.table.delete(file)?;
        Ok(())
    }
}
