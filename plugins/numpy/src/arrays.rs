//! Tells which expressions are arrays. NumPy's stubs have too many overloads to say.

use recoat_upgrades::prelude::*;

pub static ARRAYS: Objects = Objects { modules: &["numpy"], classes: &["ndarray"], derive };

const MAKERS: [&str; 26] = [
    "arange",
    "array",
    "asanyarray",
    "asarray",
    "ascontiguousarray",
    "column_stack",
    "concatenate",
    "diff",
    "empty",
    "empty_like",
    "eye",
    "frombuffer",
    "fromfile",
    "fromiter",
    "full",
    "hstack",
    "linspace",
    "loadtxt",
    "ones",
    "ones_like",
    "sort",
    "stack",
    "unique",
    "vstack",
    "zeros",
    "zeros_like",
];
const KEEPERS: [&str; 9] =
    ["astype", "byteswap", "copy", "cumsum", "flatten", "ravel", "reshape", "transpose", "view"];

fn derive(node: Node) -> Option<&'static str> {
    let is_array = |node: Node| ARRAYS.by_code(node) == Class::Is("ndarray");
    let makes_array = match node.kind() {
        "call" => {
            ARRAYS.called(node).is_some_and(|word| MAKERS.contains(&word))
                || Method::cast(node)
                    .is_some_and(|method| KEEPERS.contains(&method.name.text()) && is_array(method.receiver))
        }
        "attribute" => last_name(node) == "T" && is_array(node.field("object")?),
        "subscript" => {
            node.fields("subscript").any(|index| index.is("slice")) && is_array(node.field("value")?)
        }
        _ => false,
    };
    makes_array.then_some("ndarray")
}
