//! Calls a component, each time in a fresh instance and within the limits.

use std::fmt::Write;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use recoat_model::Finding;
use recoat_table::Table;
use wasmtime::component::ResourceTable;
use wasmtime::{Store, Trap, UpdateDeadline};

use crate::accept::{Acceptor, clipped};
use crate::host::{OpenFile, State};
use crate::wit::{self, types};
use crate::{Call, Fault, Plugin, Reply, Source, limits, table};

#[derive(Default)]
pub(crate) struct Component {
    /// Compiled on first use, so that a plugin whose triggers never match costs nothing.
    compiled: OnceLock<Result<wit::PluginPre<State>, Fault>>,
    timeouts: AtomicU32,
    /// If the plugin is a table, its calls go to the component that applies rows.
    pub table: Option<Table>,
}

impl Component {
    pub fn for_table(table: Table) -> Self {
        Self { table: Some(table), ..Self::default() }
    }

    pub fn survey(&self, plugin: &Plugin, call: &Call, source: &Arc<Source>) -> Reply<Vec<(String, String)>> {
        self.call(plugin, call, Some(source), |instance, store, context| {
            let file = store.data_mut().table.push(OpenFile(Arc::clone(source)))?;
            let facts = instance.call_survey(store, context, file)?.map_err(reported)?;
            // Facts are kept for the whole run, and for every file.
            let size = |fact: &(String, String)| fact.0.len() + fact.1.len() + size_of_val(fact);
            if facts.iter().map(size).sum::<usize>() > limits::FACT_BYTES {
                return Err(
                    Fault::Output(format!("more than {} MiB of facts", limits::FACT_BYTES >> 20)).into()
                );
            }
            Ok(facts)
        })
    }

    pub fn check(&self, plugin: &Plugin, call: &Call, source: &Arc<Source>) -> Reply<Vec<Finding>> {
        self.call(plugin, call, Some(source), |instance, store, context| {
            let file = store.data_mut().table.push(OpenFile(Arc::clone(source)))?;
            let found = instance.call_check(&mut *store, context, file)?.map_err(reported)?;
            Ok(Acceptor::new(plugin.name(), call, Some(source), store.data_mut()).findings(found)?)
        })
    }

    pub fn finish(&self, plugin: &Plugin, call: &Call) -> Reply<Vec<Finding>> {
        self.call(plugin, call, None, |instance, store, context| {
            let found = instance.call_finish(&mut *store, context)?.map_err(reported)?;
            Ok(Acceptor::new(plugin.name(), call, None, store.data_mut()).findings(found)?)
        })
    }

    fn options(&self, plugin: &Plugin, call: &Call) -> Vec<(String, String)> {
        match &self.table {
            Some(table) => table.options_for(&Vec::from_iter(call.rules.iter().map(|rule| rule.id.as_str()))),
            None => plugin.options.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
        }
    }

    /// Runs `body` on a fresh instance, within the limits.
    fn call<T>(
        &self,
        plugin: &Plugin,
        call: &Call,
        source: Option<&Arc<Source>>,
        body: impl FnOnce(&wit::Plugin, &mut Store<State>, &types::Context) -> wasmtime::Result<T>,
    ) -> Reply<T> {
        let refusal = |fault| Reply { result: Err(fault), log: Vec::new() };
        if self.timeouts.load(Ordering::Relaxed) >= limits::TIMEOUTS {
            return refusal(Fault::GivenUp(limits::TIMEOUTS));
        }
        let compile = || match self.table {
            Some(_) => call.runtime.compile(&table::ENGINE_DIGEST, table::ENGINE),
            None => call.runtime.compile(plugin.digest(), plugin.bytes()),
        };
        let compiled = match self.compiled.get_or_init(compile) {
            Ok(compiled) => compiled,
            Err(fault) => return refusal(fault.clone()),
        };
        let state = State {
            grants: Arc::clone(&plugin.grants),
            snapshot: Arc::clone(call.snapshot),
            facts: Arc::clone(call.facts),
            table: ResourceTable::new(),
            memory: limits::Memory::default(),
            opened: source.map(|source| (source.path.clone(), Arc::clone(source))).into_iter().collect(),
            log: Vec::new(),
            log_bytes: 0,
            wasi: None,
            has_begun: false,
            read_environment: false,
            waited: Duration::ZERO,
        };
        // `finish` may read the whole project, so it gets the time of a very large file.
        let time = limits::time(source.map_or(5_000_000, |source| source.document.text().len()));
        let mut store = Store::new(&call.runtime.engine, state);
        store.limiter(|state| &mut state.memory);
        store.set_hostcall_fuel(limits::OUTPUT_BYTES);
        store.set_epoch_deadline(time.div_duration_f64(limits::TICK) as u64);
        let mut allowance = limits::WAITING;
        store.epoch_deadline_callback(move |mut store| {
            let owed = std::mem::take(&mut store.data_mut().waited).min(allowance);
            allowance -= owed;
            match owed.div_duration_f64(limits::TICK) as u64 {
                0 => Err(Trap::Interrupt.into()),
                ticks => Ok(UpdateDeadline::Continue(ticks)),
            }
        });
        let context = types::Context {
            rules: call.rules.iter().map(|rule| rule.id.clone()).collect(),
            target: call.target.to_owned(),
            options: self.options(plugin, call),
            attributes: attributes(call, source),
        };
        let result =
            compiled.instantiate(&mut store).and_then(|instance| body(&instance, &mut store, &context));

        let State { mut log, wasi, read_environment, .. } = store.into_data();
        let printed = wasi.map(|wasi| wasi.printed.contents()).unwrap_or_default();
        let result = match result {
            // WASI writes at most 4 KiB at once, and refuses a write that does not fit.
            _ if printed.len() + 4096 > limits::LOG_BYTES => Err(limits::log_flood().into()),
            Ok(_) if read_environment => {
                Err(Fault::Trespass("read the environment, and a plugin has none; use options".into()).into())
            }
            result => result,
        };
        let printed = Some(String::from_utf8_lossy(&printed).trim_end().to_owned());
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
                    Fault::Crash(clipped(log[log.len() - 1].clone()))
                }
                _ if format!("{error:#}").contains("fuel") => {
                    Fault::Output(format!("more than {} MiB at once", limits::OUTPUT_BYTES >> 20))
                }
                _ => Fault::Crash(format!("{error:#}")),
            });
        Reply { result, log }
    }
}

fn attributes(call: &Call, source: Option<&Arc<Source>>) -> types::Attributes {
    let mut all = Vec::new();
    if let Some(source) = source {
        all.push(("path", source.path.clone()));
        all.push(("module", source.module.clone()));
        all.push(("is-test", source.is_test.to_string()));
    }
    all.extend(call.asked_for.then(|| ("asked-for", "true".into())));
    all.extend(call.oldest_python.map(|(major, minor)| ("oldest-python", format!("{major}.{minor}"))));
    for (rule, ids) in call.visits {
        let mut value = rule.id.clone();
        ids.iter().for_each(|id| _ = write!(value, " {id}"));
        all.push(("visit", value));
    }
    all.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

fn reported(message: String) -> Fault {
    Fault::Reported(clipped(message))
}
