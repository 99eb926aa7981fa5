//! The calls of the standard library that take or give only bytes.

use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Method, Str};

/// A module, some of its functions, the arguments that must be bytes, and whether the result is.
const FUNCTIONS: &[(&str, &str, &[usize], bool)] = &[
    ("struct", "pack", &[], true),
    ("struct", "unpack unpack_from", &[1], false),
    ("hashlib", "md5 sha1 sha224 sha256 sha384 sha512", &[0], false),
    ("hashlib", "new", &[1], false),
    ("hashlib", "pbkdf2_hmac", &[1, 2], true),
    ("hmac", "new HMAC", &[0, 1], false),
    ("base64", "b64encode b32encode b16encode standard_b64encode urlsafe_b64encode", &[0], true),
    ("base64", "encodebytes decodebytes encodestring decodestring", &[0], true),
    ("base64", "b64decode b32decode b16decode standard_b64decode urlsafe_b64decode", &[], true),
    ("binascii", "hexlify b2a_hex b2a_base64 b2a_uu b2a_qp", &[0], true),
    ("binascii", "unhexlify a2b_hex a2b_base64 a2b_uu a2b_qp", &[], true),
    ("binascii", "crc32 crc_hqx", &[0], false),
    ("quopri", "encodestring decodestring", &[0], true),
    ("zlib", "compress decompress", &[0], true),
    ("zlib", "crc32 adler32", &[0], false),
    ("bz2", "compress decompress", &[0], true),
    ("socket", "inet_aton inet_pton", &[], true),
    ("socket", "inet_ntoa", &[0], false),
    ("socket", "inet_ntop", &[1], false),
    ("pickle", "dumps", &[], true),
    ("pickle", "loads", &[0], false),
    ("marshal", "dumps", &[], true),
    ("marshal", "loads", &[0], false),
    ("os", "urandom read", &[], true),
    ("os", "write", &[1], false),
    ("encodings.idna", "ToASCII", &[], true),
    ("pkgutil", "get_data", &[], true),
    ("pkg_resources", "resource_string", &[], true),
    ("builtins.bytes", "fromhex", &[], true),
    ("io", "BytesIO", &[0], false),
];

/// The codecs that turn bytes into bytes.
const BINARY_CODECS: [&str; 9] =
    ["hex", "base64", "base_64", "zlib", "zip", "bz2", "uu", "quopri", "quoted_printable"];

pub struct Boundary {
    pub call: Call,
    /// The expressions that must be bytes.
    pub inputs: Vec<Node>,
    pub gives_bytes: bool,
    /// The module that the call belongs to. Empty for a method that is known only by its name.
    pub module: &'static str,
}

impl Boundary {
    pub fn cast(node: Node) -> Option<Self> {
        let call = Call::cast(node)?;
        let arguments = call.positional();
        let new = |module, inputs: &[usize], gives_bytes| {
            let inputs = inputs.iter().filter_map(|index| arguments.get(*index).copied()).collect();
            Some(Self { call, inputs, gives_bytes, module })
        };
        for meaning in call.callee.meanings() {
            let Some((module, name)) = meaning.rsplit_once('.') else { continue };
            let mut rows = FUNCTIONS.iter().filter(|row| row.0 == module);
            if let Some(&(module, _, inputs, gives)) = rows.find(|row| row.1.split(' ').any(|it| it == name))
            {
                let strings = (name == "pack").then(|| packed_strings(&arguments)).flatten();
                return new(module, strings.as_deref().unwrap_or(inputs), gives);
            }
            let first = arguments.first().and_then(|it| Str::cast(*it)).map(Str::body);
            match (module, name) {
                ("codecs", "encode" | "decode")
                    if arguments.get(1).is_some_and(|it| is_binary_codec(*it)) =>
                {
                    return new("codecs", &[0], true);
                }
                ("array", "array") if matches!(first, Some("B" | "b")) => return new("array", &[1], false),
                ("subprocess", "check_output") if call.arguments().iter().all(|it| !asks_for_text(*it)) => {
                    return new("subprocess", &[], true);
                }
                _ => {}
            }
        }
        let is_digested = Method::of_receiver(node).is_some_and(|it| it.name.text().ends_with("digest"));
        if is_digested && call.exactly::<1>().is_some() && call.callee.qualified().is_none() {
            return new("", &[0], false);
        }
        let method = call.method()?;
        match (method.name.text(), arguments.len()) {
            ("hex", 0) => Some(Self { call, inputs: vec![method.receiver], gives_bytes: false, module: "" }),
            ("digest" | "tobytes", 0) | ("recv", 1) => new("", &[], true),
            ("sendall" | "sendto" | "frombytes", _) => new("", &[0], false),
            ("update", 1) if is_hash(method.receiver) => new("hashlib", &[0], false),
            ("update", 1) if is_digested_later(method.receiver) => new("", &[0], false),
            _ => None,
        }
    }

    /// The boundary that takes this expression directly.
    pub fn taking(node: Node) -> Option<Self> {
        let node = node.wrapped();
        Self::cast(node.parent()?.parent()?).filter(|it| it.inputs.contains(&node))
    }

    /// Whether its bytes are commonly taken apart and joined by the code around it.
    pub fn is_wire(&self) -> bool {
        !matches!(self.module, "pickle" | "marshal" | "io" | "subprocess" | "pkgutil" | "pkg_resources")
    }

    pub fn is_hash(&self) -> bool {
        matches!(self.module, "hashlib" | "hmac")
    }
}

pub fn asks_for_text(argument: Node) -> bool {
    let name = argument.of_kind("keyword_argument").and_then(|it| it.field("name"));
    name.is_some_and(|it| matches!(it.text(), "text" | "universal_newlines" | "encoding"))
}

fn is_digested_later(receiver: Node) -> bool {
    [".digest(", ".hexdigest("]
        .iter()
        .any(|call| receiver.file().text().contains(&format!("{}{call}", receiver.text())))
}

fn is_hash(receiver: Node) -> bool {
    let Some(binding) = receiver.of_kind("identifier").and_then(Node::binding) else { return false };
    let mut calls = binding.definitions.iter().filter_map(|it| Call::cast(it.value?)?.callee.qualified());
    calls.any(|name| name.starts_with("hashlib.") || name.starts_with("hmac."))
}

/// The arguments of `struct.pack` that its format takes as strings.
fn packed_strings(arguments: &[Node]) -> Option<Vec<usize>> {
    let (mut strings, mut next, mut count) = (Vec::new(), 1, None::<usize>);
    for letter in Str::cast(*arguments.first()?)?.body().chars() {
        if let Some(digit) = letter.to_digit(10) {
            count = Some((count.unwrap_or(0) * 10 + digit as usize).min(arguments.len()));
        } else if letter.is_ascii_alphabetic() || letter == '?' {
            let repeat = count.take().unwrap_or(1);
            let taken = match letter {
                'x' => 0,
                's' | 'p' => 1,
                _ => repeat,
            };
            strings.extend((next..next + taken).filter(|_| "csp".contains(letter)));
            next += taken;
        }
    }
    Some(strings)
}

/// The name of a codec that a literal gives, spelled in one way.
pub fn codec(node: Node) -> Option<String> {
    let name = Str::cast(node)?.body().to_lowercase().replace('-', "_");
    Some(name.trim_end_matches("_codec").to_owned())
}

fn is_binary_codec(node: Node) -> bool {
    codec(node).is_some_and(|name| BINARY_CODECS.contains(&name.as_str()))
}

/// Whether the arguments of `encode` or `decode` could name an encoding of text.
pub fn names_text_codec(call: Call) -> bool {
    let Some(first) = call.argument(0, "encoding") else { return !call.has_splat() };
    match codec(first) {
        Some(name) => !is_binary_codec(first) && !matches!(&*name, "string_escape" | "rot13" | "rot_13"),
        // Many classes have methods of these names, which take the data.
        None => {
            let text = first.text().to_lowercase();
            ["enc", "charset", "codec", "coding", "utf"].iter().any(|word| text.contains(word))
        }
    }
}
