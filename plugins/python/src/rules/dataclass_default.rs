use recoat_upgrades::prelude::*;

rule! {
    /// Finds defaults of a dataclass that cannot be hashed, which Python 3.11 refuses.
    ///
    /// Earlier versions refused only lists, dictionaries and sets, and let all instances share any other default.
    ///
    /// ```python
    /// from dataclasses import dataclass, field
    ///
    /// @dataclass
    /// class Border:
    ///     width: int = 1
    ///
    /// @dataclass
    /// class Box:
    ///     border: Border = Border(width=2)
    /// ```
    ///
    /// ```python
    /// from dataclasses import dataclass, field
    ///
    /// @dataclass
    /// class Border:
    ///     width: int = 1
    ///
    /// @dataclass
    /// class Box:
    ///     border: Border = field(default_factory=lambda: Border(width=2))
    /// ```
    ///
    /// Where the file does not show whether a default can be hashed, the fix is tried only if Python raises that error.
    id: "dataclass-default",
    risk: "Each instance now gets a default of its own, and the class no longer has it as an attribute.",
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &["dataclass"],
}

const UNHASHABLE: [&str; 7] = [
    "builtins.bytearray",
    "collections.deque",
    "numpy.array",
    "numpy.empty",
    "numpy.ones",
    "numpy.zeros",
    "types.SimpleNamespace",
];

fn dataclass_decorator(class: Node) -> Option<Node> {
    classes::decorators(class).find(|decorator| last_name(*decorator) == "dataclass")
}

fn check(class: Node) -> Vec<Finding> {
    let fields = bodies::assignments(class)
        .filter(|field| field.annotation.is_some_and(|annotation| !annotation.text().contains("ClassVar")));
    dataclass_decorator(class)
        .map(|_| fields.filter_map(|field| of_field(field.value?)).collect())
        .unwrap_or_default()
}

fn of_field(value: Node) -> Option<Finding> {
    let declared = Call::cast(value).filter(|call| call.callee.means("dataclasses.field"));
    let default = declared.map_or(Some(value), |call| call.keyword("default"))?;
    let made = default.binding().and_then(Binding::value).unwrap_or(default);
    if Type::of(made).is_some() || !matches!(made.kind(), "call" | "identifier" | "attribute") {
        return None;
    }
    let hashes = Call::cast(made).and_then(|call| is_hashable(call.callee));
    let fix = Fix::risky("Use a factory").symptoms(&["mutable default"]);
    let (open, close) = match declared {
        Some(_) => (Code::default(), ""),
        None => (code![import("dataclasses").name("field"), "(default_factory="], ")"),
    };
    let fix = arguments::rename(fix, default, "default_factory");
    // A lambda in a class's body cannot see the other names there.
    let is_of_class = |name: Node| name.binding().is_some_and(|variable| variable.scope == value.scope());
    let fix = match Call::cast(default).filter(|call| call.arguments().is_empty()) {
        Some(call) => fix.insert_before(default, open).replace(call.list, close),
        None if default.subtree().any(is_of_class) => {
            fix.wrap(default, code![open, "lambda default="], code![": default", close])
        }
        None => fix.wrap(default, code![open, "lambda: "], close),
    };
    let finding = Finding::new(default, "a dataclass refuses a default that cannot be hashed").fix(fix);
    (hashes != Some(true)).then(|| Release::of("python", "3.11").removed_if(finding, hashes.is_some()))?
}

/// Whether what a class or function makes can be hashed. `None` if that is out of sight.
fn is_hashable(maker: Node) -> Option<bool> {
    if UNHASHABLE.iter().any(|name| maker.means(name)) {
        return Some(false);
    }
    let class = classes::resolve(maker)?;
    if classes::member(class, "__hash__").is_some() {
        return Some(true);
    }
    let Some(decorator) = dataclass_decorator(class) else {
        let compares = classes::member(class, "__eq__").is_some();
        return (compares || classes::bases(class).next().is_none()).then_some(!compares);
    };
    let option = |name| Call::of_callee(decorator).and_then(|call| call.keyword(name)).map(Node::text);
    Some(
        option("frozen") == Some("True")
            || option("unsafe_hash") == Some("True")
            || option("eq") == Some("False"),
    )
}
