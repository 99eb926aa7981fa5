use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Precedence, Type};

rule! {
    /// Finds a `StringIO` that plainly holds binary data, and makes it a `BytesIO`.
    ///
    /// Python 2's `StringIO` held bytes or text. `io.StringIO` refuses bytes with a `TypeError`.
    ///
    /// ```python2
    /// import io
    /// import struct
    /// from cStringIO import StringIO
    ///
    /// packet = StringIO()
    /// packet.write(struct.pack("!H", 53))
    /// ```
    ///
    /// ```python
    /// import io
    /// import struct
    /// from cStringIO import StringIO
    ///
    /// packet = io.BytesIO()
    /// packet.write(struct.pack("!H", 53))
    /// ```
    ///
    /// The evidence is what the buffer starts with, what is written to it, what it is handed to, or that its value
    /// is decoded. Where there is none, `python2/buffer-kind` lets the tests decide.
    id: "binary-buffer",
    risk: "Text that is also written to the buffer has to be encoded.",
    severity: Severity::Error,
    kinds: &["call"],
    triggers: &["StringIO"],
    dialects: &["python2"],
    once: true,
    survey: true,
}

/// Modules whose functions and classes read or write only binary files.
const BINARY_USERS: [&str; 12] = [
    "PIL", "bz2", "cPickle", "Image", "codecs", "gzip", "marshal", "pickle", "plistlib", "tarfile", "wave",
    "zipfile",
];

fn check(node: Node) -> Option<Finding> {
    let call = Call::cast(node).filter(|call| call.callee.text().ends_with("StringIO"))?;
    let is_old = |it: &String| {
        matches!(it.as_str(), "StringIO.StringIO" | "cStringIO.StringIO") && !node.file().imports_own(it)
    };
    if !call.callee.meanings().iter().any(is_old) {
        return None;
    }
    let starts_binary = call.positional().first().is_some_and(|it| is_bytes(*it, 3));
    if !starts_binary && !reads(node).into_iter().any(is_binary_use) {
        return None;
    }
    let binary = use_bytes(Fix::risky("Use `BytesIO`").required(), call.callee);
    let word = call.callee.field("attribute").unwrap_or(call.callee);
    let text = call.exactly().filter(|_| starts_binary).map(|[data]| {
        let fix = Fix::risky("Keep `StringIO`, and give it text").required();
        match Method::cast(data).filter(|it| it.name.text() == "encode" && !data.has_comment()) {
            Some(method) => fix.delete(Span::new(method.receiver.end(), data.end())),
            None if Precedence::of(data) == Precedence::Atom => fix.insert_after(data, ".decode()"),
            None => fix.wrap(data, "(", ").decode()"),
        }
    });
    let mut fixes = vec![binary];
    if let Some([data]) = call.exactly().filter(|_| !starts_binary) {
        let fix = use_bytes(Fix::risky("Use `BytesIO`, and encode the text").required(), call.callee);
        let fix = match Precedence::of(data) {
            Precedence::Atom => fix.insert_after(data, ".encode()"),
            _ => fix.wrap(data, "(", ").encode()"),
        };
        // A literal with escapes for bytes is left to the rules that make it a `bytes` literal.
        let is_text = Type::of(data) == Some(Type::Str) && !data.text().contains("\\x");
        fixes.insert(usize::from(!is_text), fix.symptoms(&["bytes-like object is required, not 'str'"]));
    }
    fixes.extend(text);
    Some(Finding::new(word, "this buffer holds bytes").advice("Use `io.BytesIO`.").fixes(fixes))
}

/// Names `BytesIO` in the way that the file names `StringIO`.
pub fn use_bytes(fix: Fix, class: Node) -> Fix {
    let is_standard = |it: &String| matches!(it.as_str(), "io" | "StringIO" | "cStringIO");
    let module = class.field("object").filter(|it| it.meanings().iter().any(is_standard));
    match module.and(class.field("attribute")) {
        Some(word) => fix.replace(word, "BytesIO"),
        None => fix.replace(class, import("io").name("BytesIO")).drop_import(import("io").name("StringIO")),
    }
}

/// The expressions that hold this new buffer.
fn reads(buffer: Node) -> Vec<Node> {
    let Some(target) = buffer.fills("assignment", "right").and_then(|it| it.field("left")) else {
        return vec![buffer];
    };
    let area =
        if target.is("attribute") { target.enclosing("class_definition") } else { Some(target.scope()) };
    let mentions = area
        .into_iter()
        .flat_map(Node::subtree)
        .filter(|it| it.is(target.kind()) && it.text() == target.text());
    match target.is("attribute") {
        true => mentions.collect(),
        false => mentions.skip_while(|it| *it != target).skip(1).take_while(|it| !it.is_target()).collect(),
    }
}

fn is_binary_use(buffer: Node) -> bool {
    if let Some(method) = Method::of_receiver(buffer) {
        return match method.name.text() {
            "write" => method.call.exactly().is_some_and(|[data]| is_bytes(data, 3)),
            "getvalue" | "read" => {
                Method::of_receiver(method.call.node).is_some_and(|it| it.name.text() == "decode")
            }
            _ => false,
        };
    }
    let argument = buffer.fills("keyword_argument", "value").unwrap_or(buffer);
    let call = argument.parent().and_then(|list| Call::cast(list.of_kind("argument_list")?.parent()?));
    if call.and_then(Call::method).is_some_and(|expat| expat.name.text() == "ParseFile") {
        return true;
    }
    let callee = call.map(|call| Call::cast(call.callee).unwrap_or(call).callee);
    callee.is_some_and(|it| {
        it.meanings().iter().any(|name| BINARY_USERS.contains(&recoat_table_engine::names::root(name)))
    })
}

/// `fuel` bounds how many variables and operators are followed.
fn is_bytes(value: Node, fuel: u32) -> bool {
    let value = value.unwrapped();
    let inner = |node: Option<Node>| fuel > 0 && node.is_some_and(|it| is_bytes(it, fuel - 1));
    match value.kind() {
        "identifier" => inner(value.binding().and_then(Binding::value)),
        "binary_operator" if value.child("+").is_some() => {
            inner(value.field("left")) || inner(value.field("right"))
        }
        "attribute" => value.qualified().is_some_and(|it| it.starts_with("codecs.BOM")),
        "call" => Call::cast(value).is_some_and(|call| {
            let name = call.callee.field("attribute").unwrap_or(call.callee).text();
            let is_pickle = || call.callee.means("pickle.dumps") || call.callee.means("cPickle.dumps");
            matches!(
                name,
                "b64decode" | "compress" | "decompress" | "digest" | "recv" | "unhexlify" | "urandom"
            ) || call.callee.means("struct.pack")
                || (name == "encode"
                    && call.arguments().iter().any(|it| it.text().to_lowercase().contains("utf")))
                || is_pickle()
        }),
        _ => Type::of(value) == Some(Type::Bytes),
    }
}
