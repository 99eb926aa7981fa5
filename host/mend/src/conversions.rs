//! Follows a value whose type has changed: between bytes and text, or from a list to an iterator.

use recoat_model::{Edit, FileEdits, Span};
use recoat_syntax::Node;

use crate::code::{File, callee_of};
use crate::repair::{Remedy, Repair};

const ALREADY_CONVERTED: Remedy = Remedy {
    rule: "already-converted",
    title: "Remove the conversion",
    reason: "The value now has the type that it was converted to.",
};

const NOW_LAZY: Remedy = Remedy {
    rule: "now-an-iterator",
    title: "Make a list of it",
    reason: "The call now gives an iterator, and the code needs a list.",
};

/// Any other codec may do more than change the type.
const PLAIN_CODECS: [&str; 3] = ["utf8", "ascii", "latin1"];

/// One for each call of `method` among the nodes.
pub fn repairs(file: &File, nodes: &[Node], method: &str) -> Vec<Repair> {
    let repair = |call: &Node| {
        let (value, _) = file.member(callee_of(*call)?).filter(|(_, word)| *word == method)?;
        let codec =
            call.field("arguments")?.parts().next().map(|codec| codec.field("value").unwrap_or(codec));
        let is_plain = codec.is_none_or(|codec| {
            let name = file.text(codec).to_lowercase().replace(['\'', '"', '-', '_'], "");
            codec.kind() == "string" && PLAIN_CODECS.contains(&name.as_str())
        });
        let edits = vec![Edit { span: Span::new(value.span().end, call.span().end), text: String::new() }];
        let edits = is_plain.then(|| FileEdits { edits, ..FileEdits::default() })?;
        ALREADY_CONVERTED.at(file, call.span(), format!("`.{method}()`"), edits)
    };
    nodes.iter().filter_map(repair).collect()
}

/// One for each call whose result the nodes index or measure, directly or by a variable that holds nothing else.
pub fn into_lists(file: &File, nodes: &[Node]) -> Vec<Repair> {
    let repair = |node: &Node| {
        let operand = match callee_of(*node) {
            Some(callee) if file.text(callee) == "len" => node.field("arguments")?.parts().next()?,
            _ => node.field("value").filter(|_| node.kind() == "subscript")?,
        };
        let call = match file.binding(operand).map(|binding| &binding.definitions[..]) {
            Some([only]) if only.kind == "assignment" => file.document.tree().node(only.value?)?,
            _ => operand,
        };
        let subject = format!("`{}()`", file.word(callee_of(call)?));
        let insert = |at, text: &str| Edit { span: Span::empty(at), text: text.into() };
        let edits = vec![insert(call.span().start, "list("), insert(call.span().end, ")")];
        NOW_LAZY.at(file, call.span(), subject, FileEdits { edits, ..FileEdits::default() })
    };
    nodes.iter().filter_map(repair).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_made_a_list_where_its_result_is_first_held() {
        let text = "def f(given):\n    rows = db.rows()\n    return len(rows) + walk()[0] + given[0]\n";
        let file = File::of("a.py", text);
        let all =
            Vec::from_iter(into_lists(&file, &file.nodes_at(3)).iter().map(|repair| repair.applied_to(text)));
        assert_eq!(
            all,
            [text.replace("db.rows()", "list(db.rows())"), text.replace("walk()", "list(walk())")]
        );
    }

    #[test]
    fn only_a_plain_codec_is_dropped() {
        let text = "a = sign(x).decode('UTF-8') + b.decode('hex') + c.decode(codec)\n";
        let file = File::of("a.py", text);
        let all: Vec<String> = repairs(&file, &file.nodes_at(1), "decode")
            .iter()
            .map(|repair| repair.applied_to(text))
            .collect();
        assert_eq!(all, [text.replace(".decode('UTF-8')", "")]);
    }
}
