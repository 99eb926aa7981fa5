//! Drops the conversion of a value that now comes as text where it came as bytes, or the other way round.

use recoat_model::{Edit, FileEdits, Span};
use recoat_syntax::Node;

use crate::code::{File, callee_of};
use crate::repair::{Remedy, Repair};

const ALREADY_CONVERTED: Remedy = Remedy {
    rule: "already-converted",
    title: "Remove the conversion",
    reason: "The value now has the type that it was converted to.",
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

#[cfg(test)]
mod tests {
    use super::*;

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
