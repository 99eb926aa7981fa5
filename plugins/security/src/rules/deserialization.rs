use recoat_sdk::prelude::*;
use recoat_sdk::python::Call;

rule! {
    /// Finds loaders that can run code hidden in the data they read.
    ///
    /// A pickle is a program: loading one calls whatever functions it names. `shelve` and `dill` are
    /// built on it, `marshal` is not checked against malicious data, and `yaml.load` builds arbitrary
    /// objects unless it is given a safe loader. `joblib.load` reads a pickle, and so do `numpy.load` with
    /// `allow_pickle` and `torch.load` without `weights_only`, which is the default only since torch 2.6.
    ///
    /// ```python
    /// import pickle
    ///
    /// def restore(request):
    ///     return pickle.loads(request.body)
    /// ```
    ///
    /// There is no fix, because stored data would have to change its format too. An `Unpickler`
    /// subclass that overrides `find_class` limits what can be loaded, and is not reported.
    id: "deserialization",
    known_as: &["S301", "S302", "S506", "B301", "B302", "B506"],
    languages: &["python"],
    kinds: &["identifier"],
    triggers: &["pickle", "Pickle", "marshal", "shelve", "dill", "yaml"],
    words: &["joblib", "torch"],
    tags: &["guard"],
    local: true,
}

const LOADERS: [&str; 39] = [
    "_pickle.Unpickler",
    "_pickle.load",
    "_pickle.loads",
    "cPickle.Unpickler",
    "cPickle.load",
    "cPickle.loads",
    "cloudpickle.load",
    "cloudpickle.loads",
    "dill.Unpickler",
    "dill.load",
    "dill.load_module",
    "dill.load_session",
    "dill.loads",
    "joblib.load",
    "jsonpickle.decode",
    "jsonpickle.loads",
    "marshal.load",
    "marshal.loads",
    "numpy.load",
    "pandas.read_pickle",
    "pickle.Unpickler",
    "pickle.load",
    "pickle.loads",
    "shelve.BsdDbShelf",
    "shelve.DbfilenameShelf",
    "shelve.Shelf",
    "shelve.open",
    "six.moves.cPickle.Unpickler",
    "six.moves.cPickle.load",
    "six.moves.cPickle.loads",
    "sklearn.externals.joblib.load",
    "torch.load",
    "ruamel.yaml.load",
    "yaml.full_load",
    "yaml.full_load_all",
    "yaml.load",
    "yaml.load_all",
    "yaml.unsafe_load",
    "yaml.unsafe_load_all",
];

fn check(node: Node) -> Vec<Finding> {
    let report = |(name, loader): (Node, &str)| {
        let call = Call::of_callee(name);
        let is_yaml = loader.contains("yaml.");
        let flag = |position, name| call.and_then(|call| call.argument(position, name));
        let is_limited = match call {
            _ if loader == "numpy.load" => flag(2, "allow_pickle").is_none_or(|flag| flag.is("false")),
            _ if loader == "torch.load" => {
                flag(usize::MAX, "weights_only").map_or_else(loads_only_weights, |flag| flag.is("true"))
            }
            Some(call) => is_yaml && call.argument(1, "Loader").is_some_and(|class| is_safe_loader(class, 4)),
            None => name.fills("attribute", "object").is_some() || is_restricted(name),
        };
        let advice = match is_yaml {
            true => "use `yaml.safe_load`",
            false => "use JSON for data from outside, or verify a signature (`hmac`) before loading",
        };
        let message = format!("`{}` is unsafe on data that someone else could have written", name.text());
        (!is_limited).then(|| Finding::new(call.map_or(name, |call| call.node), message).advice(advice))
    };
    node.references(&LOADERS).into_iter().filter_map(report).collect()
}

/// Whether the project's torch refuses other objects by default.
fn loads_only_weights() -> bool {
    let version = recoat_sdk::packages::versions("torch").after.unwrap_or_default();
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    numbers >= vec![2, 6]
}

/// Whether `base` is the base of a class that decides for itself which names a pickle may use.
fn is_restricted(base: Node) -> bool {
    let class = base.parent().and_then(|bases| bases.fills("class_definition", "superclasses"));
    class.and_then(|class| class.field("body")?.lookup("find_class")).is_some()
}

/// Whether an expression is one of YAML's safe loaders, under any name, or a subclass of one.
fn is_safe_loader(class: Node, fuel: u32) -> bool {
    let is_safe_name =
        |name: &str| ["SafeLoader", "BaseLoader", "RoundTripLoader"].iter().any(|it| name.ends_with(it));
    let class = class.unwrapped();
    let is_safe = |node: Node| fuel > 0 && is_safe_loader(node, fuel - 1);
    match class.kind() {
        "class_definition" => class.field("superclasses").is_some_and(|bases| bases.parts().any(is_safe)),
        // As in `getattr(yaml, "CSafeLoader", yaml.SafeLoader)`.
        "call" => Call::cast(class)
            .filter(|call| call.callee.is_builtin("getattr"))
            .and_then(Call::exactly)
            .is_some_and(|[_, name, default]| is_safe(name) && is_safe(default)),
        _ => match class.binding().map(|binding| binding.definitions.as_slice()) {
            Some(definitions @ [_, ..]) => definitions.iter().all(|definition| match &definition.qualified {
                Some(name) => is_safe_name(name),
                None => definition.value.is_some_and(is_safe),
            }),
            _ => is_safe_name(class.text().trim_matches(['"', '\''])),
        },
    }
}
