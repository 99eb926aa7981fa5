use recoat_upgrades::prelude::*;

rule! {
    /// Finds `str.format` on a literal, where an f-string says the same.
    ///
    /// ```python
    /// line = "{}: {total:.2f}".format(item.name, total=total)
    /// ```
    ///
    /// ```python
    /// line = f"{item.name}: {total:.2f}"
    /// ```
    ///
    /// Each argument must be a name, an attribute or a number, and each must be used. A field with an index stays,
    /// since `format` reads the key as text.
    id: "format-call",
    default: false,
    on_request: true,
    severity: Severity::Info,
    known_as: &["UP032"],
    dialects: &["python3"],
    kinds: &["call"],
    words: &["format"],
}

fn check(node: Node) -> Option<Finding> {
    let Method { call, receiver, .. } = Method::cast(node).filter(|method| method.name.text() == "format")?;
    let literal = Str::cast(receiver).filter(|literal| matches!(literal.prefix, "" | "r" | "u"))?;
    if project::oldest_python() < (3, 6)
        || call.has_splat()
        || node.has_comment()
        || node.enclosing("string").is_some()
    {
        return None;
    }
    let body = with_arguments(literal.body(), call)?;
    let prefix = if literal.is_raw() { "rf" } else { "f" };
    let fix = Fix::safe("Use an f-string").replace(node, format!("{prefix}{0}{body}{0}", literal.quote));
    Some(Finding::new(node, "an f-string would be plainer").fix(fix))
}

fn with_arguments(template: &str, call: Call) -> Option<String> {
    let is_plain = |value: &Node| {
        !value.text().contains(char::is_whitespace)
            && value
                .subtree()
                .all(|part| matches!(part.kind(), "identifier" | "attribute" | "." | "integer" | "float"))
    };
    let (mut body, mut rest, mut used) = (String::new(), template, Vec::new());
    while let Some((text, after)) = rest.split_once('{') {
        body += text;
        if let Some(after) = after.strip_prefix('{') {
            (body, rest) = (body + "{{", after);
            continue;
        }
        let (field, after) = after.split_once('}')?;
        let (name, tail) = field.split_at(field.find(['.', '!', ':']).unwrap_or(field.len()));
        let value = match name.parse::<usize>() {
            _ if field.contains(['{', '[', '\\']) || text.ends_with(['\\', 'N']) && text.contains('\\') => {
                None
            }
            Ok(index) => call.positional().get(index).copied(),
            Err(_) if name.is_empty() => {
                call.positional().get(used.iter().filter(|(is_next, _)| *is_next).count()).copied()
            }
            Err(_) => call.keyword(name),
        };
        let value = value.filter(is_plain).filter(|value| !(tail.starts_with('.') && value.is("integer")))?;
        used.push((name.is_empty(), value));
        (body, rest) = (format!("{body}{{{}{tail}}}", value.text()), after);
    }
    let is_used = |argument: &Node| used.iter().any(|(_, value)| argument.holds(*value));
    (!used.is_empty() && call.arguments().iter().all(is_used)).then(|| body + rest)
}
