//! The shapes that Python and JavaScript share, under one name each.

use recoat_sdk::Import;
use recoat_sdk::prelude::*;
use recoat_sdk::python::Str;

/// `receiver.word`.
#[derive(Clone, Copy)]
pub struct Member {
    pub receiver: Node,
    pub word: Node,
}

pub fn member(node: Node) -> Option<Member> {
    let is_member = matches!(node.kind(), "attribute" | "member_expression" | "nested_type_identifier");
    let mut parts = is_member.then(|| node.parts())?;
    Some(Member { receiver: parts.next()?, word: parts.last()? })
}

/// The expression of which this node is the receiver.
pub fn member_of(receiver: Node) -> Option<(Node, Member)> {
    let outer = receiver.parent()?;
    member(outer).filter(|member| member.receiver == receiver).map(|member| (outer, member))
}

/// Where a chain of members starts.
pub fn head(node: Node) -> Node {
    std::iter::successors(Some(node), |node| Some(member(*node)?.receiver)).last().unwrap_or(node)
}

pub fn is_target(node: Node) -> bool {
    node.is_target()
        || (node.field_name() == "left" && node.parent().is_some_and(|it| it.kind().contains("assignment")))
}

/// Whether a word is as plain as `count`, which any class or module may have.
pub fn is_everyday(word: &str) -> bool {
    word.chars().all(char::is_lowercase)
}

/// What stands between the quotes of a plain string, and where.
pub fn string_body(node: Node) -> Option<(Span, &'static str)> {
    let span = match Str::cast(node.of_kind("string")?) {
        Some(literal) => (!literal.is_formatted() && !literal.is_bytes()).then(|| literal.body_span())?,
        None => node.child("string_fragment").filter(|_| node.parts().count() == 1)?.span(),
    };
    Some((span, node.file().slice(span)))
}

/// The string that names the module, if this is `require("module")`.
pub fn required(node: Node) -> Option<Node> {
    let call = Call::cast(node).filter(|call| call.callee.text() == "require")?;
    call.arguments().first()?.of_kind("string")
}

/// The imports that define the variable at the head of an expression.
pub fn imports_behind(node: Node) -> Vec<Import> {
    let definitions = head(node).binding().into_iter().flat_map(|variable| &variable.definitions);
    let as_import = |definition: &Definition| {
        let is_statement = |outer: &Node| {
            matches!(outer.kind(), "import_statement" | "import_from_statement" | "variable_declarator")
        };
        let statement = definition.node.ancestors().find(is_statement)?;
        if let Some((_, module)) = statement.subtree().rev().find_map(string_body) {
            let bare = module.strip_prefix("node:").unwrap_or(module);
            let name = definition.qualified.as_ref()?.strip_prefix(bare)?.strip_prefix('.');
            return Some(name.into_iter().fold(import(bare), Import::name));
        }
        let entry = statement.fields("name").find(|entry| entry.holds(definition.node))?;
        let name = entry.field("name").unwrap_or(entry).text();
        Some(statement.field("module_name").map_or(import(name), |module| import(module.text()).name(name)))
    };
    definitions.filter(|definition| definition.kind.ends_with("import")).filter_map(as_import).collect()
}

/// A call, or JavaScript's `new`.
#[derive(Clone, Copy)]
pub struct Call {
    pub node: Node,
    pub callee: Node,
    pub list: Node,
}

impl Call {
    pub fn cast(node: Node) -> Option<Self> {
        let field = match node.kind() {
            "call" | "call_expression" => "function",
            "new_expression" => "constructor",
            _ => return None,
        };
        let list = node.field("arguments").filter(|list| !list.is("template_string"))?;
        Some(Self { node, callee: node.field(field)?, list })
    }

    pub fn of_callee(callee: Node) -> Option<Self> {
        Self::cast(callee.parent()?).filter(|call| call.callee == callee)
    }

    pub fn arguments(self) -> Vec<Node> {
        if self.list.is("generator_expression") { vec![self.list] } else { self.list.parts().collect() }
    }

    /// The last word of the callee.
    pub fn name(self) -> &'static str {
        member(self.callee).map_or(self.callee, |member| member.word).text()
    }

    /// The object that holds a JavaScript call's keywords: the last that is a literal, or a variable for one that
    /// nothing else reads.
    pub fn options(self) -> Option<Node> {
        let literal = |argument: Node| {
            let variable = argument.of_kind("identifier").and_then(Node::binding);
            let value = variable.filter(|variable| variable.uses.len() == 1).and_then(Binding::value);
            value.unwrap_or(argument).of_kind("object")
        };
        self.list.of_kind("arguments")?.parts().filter_map(literal).last()
    }

    /// Python's keyword arguments, or the properties of JavaScript's options.
    pub fn keywords(self) -> Vec<Keyword> {
        self.options().unwrap_or(self.list).parts().filter_map(Keyword::cast).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Keyword {
    pub node: Node,
    pub name: &'static str,
    pub name_span: Span,
    pub value: Node,
}

impl Keyword {
    pub fn cast(node: Node) -> Option<Self> {
        let key = match node.kind() {
            "keyword_argument" | "method_definition" => node.field("name")?,
            "pair" => node.field("key")?,
            "shorthand_property_identifier" => node,
            _ => return None,
        };
        let (name_span, name) = string_body(key).unwrap_or((key.span(), key.text()));
        Some(Self { node, name, name_span, value: node.field("value").unwrap_or(node) })
    }
}

/// `*arguments` or `...arguments`.
pub fn is_spread(node: Node) -> bool {
    matches!(node.kind(), "list_splat" | "spread_element")
}

pub fn is_positional(node: Node) -> bool {
    !is_spread(node) && !matches!(node.kind(), "keyword_argument" | "dictionary_splat")
}
