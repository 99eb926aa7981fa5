use recoat_upgrades::prelude::*;

use crate::arrays::ARRAYS;

rule! {
    /// Finds what NumPy used to convert or copy by itself.
    ///
    /// | Since | What changed |
    /// |---|---|
    /// | 1.18 | `linspace` takes no float as its number of points. |
    /// | 1.23 | A list of slices is no index. |
    /// | 1.24 | Rows of different lengths need `dtype=object`. |
    /// | 1.25 | `vstack` and its like take no generator. The default sort puts equal items in another order. |
    /// | 2 | `copy=False` raises an error where a copy is needed. A scalar's `repr` names its type. |
    /// | 2.2 | An empty array has no truth value. |
    /// | 2.3 | `fromstring` reads only text. |
    /// | 2.4 | Only an array with no dimensions converts to a number. |
    ///
    /// ```python
    /// import numpy as np
    ///
    /// points = np.array(rows, dtype=float, copy=False)
    /// table = np.vstack(row * 2 for row in points)
    /// ```
    ///
    /// ```python
    /// import numpy as np
    ///
    /// points = np.asarray(rows, dtype=float)
    /// table = np.vstack([row * 2 for row in points])
    /// ```
    ///
    /// What depends on the data is tried only where a test raises that error.
    id: "stricter-calls",
    tags: &["deprecation"],
    kinds: &["call", "subscript", "if_statement"],
    words: &["numpy", "argsort", "sort_values"],
}

fn since(version: &'static str) -> Release {
    Release::of("numpy", version)
}

fn where_raised(title: &str, symptoms: &[&str]) -> Fix {
    Fix::speculative(title).symptoms(symptoms).where_raised()
}

fn check(node: Node) -> Vec<Finding> {
    let Some(call) = Call::cast(node) else {
        return Vec::from_iter(if node.is("subscript") { list_as_index(node) } else { empty_array(node) });
    };
    let found = match (ARRAYS.called(node), call.callee.builtin()) {
        (Some("array"), _) => return [never_copies(call), ragged(call)].into_iter().flatten().collect(),
        (Some("asarray" | "asanyarray"), _) => ragged(call),
        (Some("linspace" | "logspace"), _) => float_count(call),
        (Some("column_stack" | "dstack" | "hstack" | "stack" | "vstack"), _) => lazy_arrays(call),
        (Some("fromstring"), _) => binary_string(call),
        (_, Some("float" | "int" | "complex")) => one_item(call),
        (_, Some("repr" | "list")) => shown_scalars(call),
        _ if matches!(last_name(call.callee), "argsort" | "sort_values") => unstable_sort(call),
        _ => None,
    };
    Vec::from_iter(found)
}

fn never_copies(call: Call) -> Option<Finding> {
    let copy = call
        .keyword("copy")
        .filter(|copy| !matches!(copy.kind(), "true" | "none") && !copy.text().ends_with("None"))?;
    let fix = Fix::safe("Copy where it is needed").symptoms(&["Unable to avoid copy"]);
    let is_plain = ["ndmin", "subok", "object"].iter().all(|keyword| call.keyword(keyword).is_none());
    let fix = match copy.kind() {
        "false" if is_plain => {
            arguments::remove(arguments::respell(fix, call.callee, "numpy", "asarray"), call, &[copy])
        }
        "false" => fix.replace(copy, "None"),
        _ => arguments::follow(fix, copy, " or None"),
    };
    let finding = Finding::new(copy, "`copy=False` forbids a copy").fix(fix);
    if copy.is("false") { since("2").changed(finding) } else { since("2").guess(finding) }
}

fn ragged(call: Call) -> Option<Finding> {
    let fix = arguments::append(
        where_raised("Make an array of objects", &["inhomogeneous"]),
        call,
        code!["dtype=", builtin("object")],
    );
    let finding = Finding::new(call.node, "rows must be of one length").fix(fix);
    (call.argument(1, "dtype").is_none() && !call.has_splat()).then(|| since("1.24").guess(finding))?
}

fn float_count(call: Call) -> Option<Finding> {
    let count = call.argument(2, "num")?;
    let known = Type::of(count);
    let fix = Fix::safe("Use `int`")
        .symptoms(&["cannot be interpreted as an integer", "cannot be safely interpreted"]);
    let finding = Finding::new(count, "the number of points must be whole").fix(arguments::wrap(
        fix.where_raised(),
        count,
        builtin("int"),
    ));
    matches!(known, None | Some(Type::Float)).then(|| since("1.18").removed_if(finding, known.is_some()))?
}

fn lazy_arrays(call: Call) -> Option<Finding> {
    let arrays = *call
        .positional()
        .first()
        .filter(|arrays| !matches!(Type::of(**arrays), Some(Type::List | Type::Tuple)))?;
    let fix = Fix::safe("Make a list").symptoms(&["must be passed as a \"sequence\""]).where_raised();
    let (opening, closing) =
        (Span::new(arrays.start(), arrays.start() + 1), Span::new(arrays.end() - 1, arrays.end()));
    let fix = match arrays.kind() {
        "generator_expression" if arrays == call.list => fix.replace(opening, "([").replace(closing, "])"),
        "generator_expression" => fix.replace(opening, "[").replace(closing, "]"),
        _ => arguments::wrap(fix, arrays, builtin("list")),
    };
    let is_lazy = arrays.is("generator_expression")
        || Call::cast(arrays)
            .is_some_and(|made| matches!(made.callee.builtin(), Some("map" | "filter" | "zip")));
    since("1.25").removed_if(Finding::new(arrays, "the arrays must be in a sequence").fix(fix), is_lazy)
}

fn binary_string(call: Call) -> Option<Finding> {
    let fix = arguments::respell(Fix::risky("Use `frombuffer`"), call.callee, "numpy", "frombuffer");
    let finding = Finding::new(call.callee, "`fromstring` reads no binary data")
        .fix(fix.insert_after(call.node, ".copy()"));
    (call.argument(3, "sep").is_none() && !call.has_splat()).then(|| since("2.3").removed(finding))?
}

/// Short arrays used to be sorted by insertion, which keeps equal items in their order.
fn unstable_sort(call: Call) -> Option<Finding> {
    let fix = Fix::speculative("Sort stably").symptoms(&["AssertionError"]).likelihood(3.0);
    let finding = Finding::new(call.node, "equal items come in another order").fix(arguments::append(
        fix,
        call,
        "kind=\"stable\"",
    ));
    (call.keyword("kind").is_none() && !call.has_splat()).then(|| since("1.25").guess(finding))?
}

fn one_item(call: Call) -> Option<Finding> {
    let [value] = call.exactly().filter(|[value]| Type::of(*value).is_none())?;
    let fix = where_raised("Take its one item", &["only 0-dimensional arrays"]);
    let fix = fix.wrap(value, code![import("numpy"), ".squeeze("], ")");
    since("2.4").guess(Finding::new(value, "an array with a dimension is no number").fix(fix))
}

fn shown_scalars(call: Call) -> Option<Finding> {
    let [value] = call.exactly().filter(|[value]| *value != call.list && since("2").is_reached())?;
    let fix = Fix::speculative("Use Python's own numbers").symptoms(&[
        "np.float",
        "np.int",
        "np.str_",
        "np.True_",
        "np.False_",
    ]);
    let fix = match (call.callee.text(), evidence::seen_types(value)?) {
        ("list", ["numpy.ndarray"]) => arguments::follow(fix, value, ".tolist()"),
        ("repr", seen)
            if seen.iter().all(|class| class.starts_with("numpy.") && *class != "numpy.ndarray") =>
        {
            arguments::follow(fix, value, ".item()")
        }
        _ => return None,
    };
    since("2").guess(Finding::new(call.node, "a scalar is shown with its type").fix(fix))
}

fn list_as_index(item: Node) -> Option<Finding> {
    let [index] = Vec::from_iter(item.fields("subscript"))[..] else { return None };
    let may_be_list = matches!(
        index.kind(),
        "identifier" | "attribute" | "call" | "binary_operator" | "list" | "list_comprehension"
    );
    let symptoms = ["only integers, slices", "too many indices", "inhomogeneous", "out of bounds for axis"];
    let fix = arguments::wrap(where_raised("Index with a tuple", &symptoms), index, builtin("tuple"));
    let finding = Finding::new(index, "a list indexes only the first axis").fix(fix);
    (may_be_list && matches!(Type::of(index), None | Some(Type::List)))
        .then(|| since("1.23").guess(finding))?
}

fn empty_array(statement: Node) -> Option<Finding> {
    let condition = statement.field("condition")?;
    let tested = condition.field("argument").unwrap_or(condition);
    let fix = where_raised("Ask for its size", &["truth value of an empty array"]).wrap(
        tested,
        code![import("numpy"), ".size("],
        ")",
    );
    let finding = Finding::new(tested, "an empty array has no truth value").fix(fix);
    matches!(tested.kind(), "identifier" | "attribute").then(|| since("2.2").guess(finding))?
}
