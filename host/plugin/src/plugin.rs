//! A loaded plugin, and its three calls.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use recoat_model::Finding;
use recoat_syntax::Language;
use serde_json::Value;
use sha2::{Digest, Sha256};
use wasmtime::component::ResourceTable;
use wasmtime::{Store, Trap};

use crate::accept::Acceptor;
use crate::grants::Grants;
use crate::host::{OpenFile, State};
use crate::wit::{self, types};
use crate::{
    Capabilities, Error, Facts, Fault, Manifest, PluginOption, Rule, Runtime, Snapshot, Source, limits,
    nearest,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    BuiltIn,
    /// Named by a flag or the user's own settings.
    User(PathBuf),
    /// Named by the project, which is not trusted.
    Project(PathBuf),
}

pub struct Plugin {
    pub manifest: Manifest,
    pub origin: Origin,
    bytes: Cow<'static, [u8]>,
    digest: OnceLock<String>,
    grants: Arc<Grants>,
    options: BTreeMap<String, Value>,
    /// Compiled on first use, so that a plugin whose triggers never match costs nothing.
    compiled: OnceLock<Result<wit::PluginPre<State>, Fault>>,
    timeouts: AtomicU32,
}

/// What one call is told.
pub struct Call<'a> {
    pub runtime: &'a Runtime,
    pub rules: &'a [&'a Rule],
    pub target: &'a str,
    pub snapshot: &'a Arc<dyn Snapshot>,
    pub facts: &'a Arc<Facts>,
    /// Whether fixes need their changes. They are checked either way, but placing imports takes time.
    pub with_changes: bool,
}

pub struct Reply<T> {
    pub result: Result<T, Fault>,
    pub log: Vec<String>,
}

impl Plugin {
    /// A built-in plugin is granted what it asks for, and any other nothing.
    pub fn load(bytes: Cow<'static, [u8]>, origin: Origin) -> Result<Self, Error> {
        let manifest = Manifest::read(&bytes)?;
        let granted =
            if origin == Origin::BuiltIn { &manifest.capabilities } else { &Capabilities::default() };
        let grants = Arc::new(Grants::new(&manifest.name, &manifest.capabilities, granted)?);
        let options =
            manifest.options.iter().map(|(name, option)| (name.clone(), option.default.clone())).collect();
        let (digest, compiled, timeouts) = Default::default();
        Ok(Self { manifest, origin, bytes, digest, grants, options, compiled, timeouts })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The SHA-256 of the component, in hex.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| format!("{:x}", Sha256::digest(&self.bytes)))
    }

    pub fn reads(&self, language: Language) -> bool {
        self.manifest.languages.iter().any(|name| name == language.name())
    }

    pub fn grant(&mut self, granted: &Capabilities) -> Result<(), Error> {
        self.grants = Arc::new(Grants::new(self.name(), &self.manifest.capabilities, granted)?);
        Ok(())
    }

    pub fn set_option(&mut self, name: &str, value: Value) -> Result<(), Error> {
        let Some(PluginOption { default, .. }) = self.manifest.options.get(name) else {
            let hint = nearest(name, self.options.keys().map(String::as_str));
            return Err(Error::Setting(format!("it has no option `{name}`{hint}")));
        };
        if !default.is_null() && std::mem::discriminant(default) != std::mem::discriminant(&value) {
            return Err(Error::Setting(format!(
                "its option `{name}` takes a value like {default}, not {value}"
            )));
        }
        self.options.insert(name.to_owned(), value);
        Ok(())
    }

    pub fn survey(&self, call: &Call, source: &Arc<Source>) -> Reply<Vec<(String, String)>> {
        self.call(call, Some(source), |instance, store, context| {
            let file = store.data_mut().table.push(OpenFile(Arc::clone(source)))?;
            Ok(instance.call_survey(store, context, file)?.map_err(Fault::Reported)?)
        })
    }

    pub fn check(&self, call: &Call, source: &Arc<Source>) -> Reply<Vec<Finding>> {
        self.call(call, Some(source), |instance, store, context| {
            let file = store.data_mut().table.push(OpenFile(Arc::clone(source)))?;
            let found = instance.call_check(&mut *store, context, file)?.map_err(Fault::Reported)?;
            Ok(Acceptor::new(self.name(), call, Some(source), store.data_mut()).findings(found)?)
        })
    }

    pub fn finish(&self, call: &Call) -> Reply<Vec<Finding>> {
        self.call(call, None, |instance, store, context| {
            let found = instance.call_finish(&mut *store, context)?.map_err(Fault::Reported)?;
            Ok(Acceptor::new(self.name(), call, None, store.data_mut()).findings(found)?)
        })
    }

    /// Runs `body` on a fresh instance, within the limits.
    fn call<T>(
        &self,
        call: &Call,
        source: Option<&Arc<Source>>,
        body: impl FnOnce(&wit::Plugin, &mut Store<State>, &types::Context) -> wasmtime::Result<T>,
    ) -> Reply<T> {
        let refusal = |fault| Reply { result: Err(fault), log: Vec::new() };
        if self.timeouts.load(Ordering::Relaxed) >= limits::TIMEOUTS {
            return refusal(Fault::GivenUp(limits::TIMEOUTS));
        }
        let compiled = match self.compiled.get_or_init(|| call.runtime.compile(self.digest(), &self.bytes)) {
            Ok(compiled) => compiled,
            Err(fault) => return refusal(fault.clone()),
        };
        let state = State {
            grants: Arc::clone(&self.grants),
            snapshot: Arc::clone(call.snapshot),
            facts: Arc::clone(call.facts),
            table: ResourceTable::new(),
            memory: limits::Memory::default(),
            opened: source.map(|source| (source.path.clone(), Arc::clone(source))).into_iter().collect(),
            log: Vec::new(),
            log_bytes: 0,
            wasi: None,
        };
        // `finish` may read the whole project, so it gets the time of a very large file.
        let time = limits::time(source.map_or(5_000_000, |source| source.document.text().len()));
        let mut store = Store::new(&call.runtime.engine, state);
        store.limiter(|state| &mut state.memory);
        store.set_hostcall_fuel(limits::OUTPUT_BYTES);
        store.set_epoch_deadline(time.div_duration_f64(limits::TICK) as u64);
        let context = types::Context {
            rules: call.rules.iter().map(|rule| rule.id.clone()).collect(),
            target: call.target.to_owned(),
            options: self.options.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
            attributes: Vec::new(),
        };
        let result =
            compiled.instantiate(&mut store).and_then(|instance| body(&instance, &mut store, &context));

        let State { mut log, wasi, .. } = store.into_data();
        let printed =
            wasi.map(|wasi| String::from_utf8_lossy(&wasi.printed.contents()).trim_end().to_owned());
        log.extend(printed.filter(|text| !text.is_empty()));
        let result =
            result.map_err(|error| match (error.downcast_ref::<Fault>(), error.downcast_ref::<Trap>()) {
                (Some(fault), _) => fault.clone(),
                (_, Some(Trap::Interrupt)) => {
                    self.timeouts.fetch_add(1, Ordering::Relaxed);
                    Fault::Time(time)
                }
                (_, Some(Trap::StackOverflow)) => Fault::Stack,
                // A panic logs its message and then traps.
                (_, Some(Trap::UnreachableCodeReached)) if !log.is_empty() => {
                    Fault::Crash(log[log.len() - 1].clone())
                }
                _ if format!("{error:#}").contains("fuel") => {
                    Fault::Output(format!("more than {} MiB at once", limits::OUTPUT_BYTES >> 20))
                }
                _ => Fault::Crash(format!("{error:#}")),
            });
        Reply { result, log }
    }
}
