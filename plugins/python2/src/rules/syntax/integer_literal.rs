use recoat_sdk::prelude::*;

rule! {
    /// Finds integers with an `L` suffix, and octal ones without `0o`.
    ///
    /// ```python2
    /// mode, mask, month = 0644, 0xFFFFFFFFL, 07
    /// ```
    ///
    /// ```python
    /// mode, mask, month = 0o644, 0xFFFFFFFF, 7
    /// ```
    ///
    /// A single padded digit, as in a date, only loses its zero.
    id: "integer-literal",
    risk: "The `repr` of a long integer loses its `L`.",
    severity: Severity::Error,
    kinds: &["integer"],
    dialects: &["python2"],
}

fn check(node: Node) -> Option<Finding> {
    let digits = node.text().trim_end_matches(['l', 'L']);
    let significant = digits.trim_start_matches('0');
    let is_octal = digits.starts_with('0')
        && !significant.is_empty()
        && digits.bytes().all(|it| (b'0'..=b'7').contains(&it));
    let (new, message) = match is_octal {
        true if digits.len() == 2 => (significant.to_owned(), "Python 3 allows no leading zero"),
        true => (format!("0o{}", &digits[1..]), "Python 3 starts an octal number with `0o`"),
        false if digits != node.text() => (digits.to_owned(), "Python 3 has no `L` suffix"),
        false => return None,
    };
    // In `1L.real`, the suffix kept the dot from being a decimal point.
    let new = if node.fills("attribute", "object").is_some() { format!("({new})") } else { new };
    Some(Finding::new(node, message).fix(Fix::safe("Respell the number").required().replace(node, new)))
}
