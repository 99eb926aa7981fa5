//! Reads JSX elements, and writes them again in their own layout.

use recoat_sdk::javascript::{inner, string_value};
use recoat_sdk::prelude::*;

use crate::draft::{copy, indent, margin, shifted, step, width};

/// An element or a fragment.
#[derive(Clone, Copy, PartialEq)]
pub struct Tag {
    pub node: Node,
    pub opening: Node,
}

impl Tag {
    pub fn cast(node: Node) -> Option<Self> {
        match node.kind() {
            "jsx_self_closing_element" => Some(Self { node, opening: node }),
            "jsx_element" => Some(Self { node, opening: node.child("jsx_opening_element")? }),
            _ => None,
        }
    }

    /// The element whose name or attribute this node is.
    pub fn owning(part: Node) -> Option<Self> {
        let parent = part.parent()?;
        Self::cast(if parent.is("jsx_opening_element") {
            parent.parent()?
        } else {
            parent.of_kind("jsx_self_closing_element")?
        })
    }

    /// The element of which this expression is an attribute's value, and that attribute's name.
    pub fn given(value: Node) -> Option<(Self, &'static str)> {
        let attribute = value.parent()?.of_kind("jsx_expression")?.parent()?.of_kind("jsx_attribute")?;
        Some((Self::owning(attribute)?, key(attribute)))
    }

    pub fn name(self) -> Option<Node> {
        self.opening.field("name")
    }

    /// Whether it is this export of React Router.
    pub fn is(self, export: &str) -> bool {
        self.name().is_some_and(|name| crate::api::is(name, export))
    }

    /// With spreads and comments.
    pub fn attributes(self) -> impl Iterator<Item = Node> {
        self.opening
            .children()
            .filter(|it| matches!(it.kind(), "jsx_attribute" | "jsx_expression" | "comment"))
    }

    /// The comments among its attributes, and beside their values.
    pub fn comments(self) -> impl Iterator<Item = Node> {
        let braces = |it: Node| it.child("jsx_expression").into_iter().flat_map(Node::children).chain([it]);
        self.attributes().flat_map(braces).filter(|it| it.is("comment"))
    }

    pub fn attribute(self, name: &str) -> Option<Node> {
        self.attributes().find(|it| key(*it) == name)
    }

    pub fn has(self, names: &[&str]) -> bool {
        self.attributes().any(|it| names.contains(&key(it)))
    }

    pub fn value(self, name: &str) -> Option<Node> {
        let value = self.attribute(name)?.parts().nth(1)?;
        if value.is("jsx_expression") { value.parts().next() } else { Some(value) }
    }

    /// `None` if it is known only at run time.
    pub fn flag(self, name: &str) -> Option<bool> {
        self.value(name).map_or(Some(self.has(&[name])), |value| value.text().parse().ok())
    }

    /// What is spread among its attributes.
    pub fn spreads(self) -> impl Iterator<Item = Node> {
        self.attributes()
            .filter_map(|it| it.of_kind("jsx_expression")?.child("spread_element")?.parts().next())
    }

    /// Without the blank space that JSX ignores.
    pub fn children(self) -> Vec<Node> {
        let counts = |it: &Node| {
            self.node != self.opening
                && !matches!(it.kind(), "jsx_opening_element" | "jsx_closing_element")
                && !it.text().trim().is_empty()
        };
        self.node.parts().filter(counts).collect()
    }

    /// The attributes as they are, but for those named.
    pub fn except(self, names: &[&str]) -> Vec<String> {
        self.attributes().filter(|it| !names.contains(&key(*it))).map(copy).collect()
    }

    /// The element under a name and with attributes, around its own children.
    pub fn with(self, name: &str, attributes: &[String]) -> String {
        match self.node.child("jsx_closing_element") {
            Some(closing) => {
                let between = copy(Span::new(self.opening.end(), closing.start()));
                format!("{}{between}</{name}>", self.open(name, attributes, ">"))
            }
            None => self.open(name, attributes, "/>"),
        }
    }

    /// A tag to stand in this one's place. An attribute of several lines is indented for a line of its own.
    pub fn open(self, name: &str, attributes: &[String], end: &str) -> String {
        let (file, margin) = (self.node.file(), margin(self.node));
        let line = attributes.iter().fold(format!("<{name}"), |line, it| format!("{line} {it}"));
        let was_tall = self.attributes().next().is_some_and(|first| first.indent().is_some());
        let has_comment = self.comments().next().is_some();
        let is_wide = self.node.indent().is_some() && margin.len() + width(file, &line) > 100;
        if attributes.is_empty() || !(was_tall || has_comment || is_wide || line.contains('\n')) {
            return format!("{line}{}{end}", if end == ">" { "" } else { " " });
        }
        let lines: String = attributes.iter().map(|it| format!("\n{margin}{}{it}", step(file))).collect();
        format!("<{name}{lines}\n{margin}{end}")
    }

    /// `element={…}` for [`Self::open`], from code that is indented as this element is.
    pub fn element(self, code: &str) -> String {
        let file = self.node.file();
        if width(file, code) < usize::MAX / 2 {
            return format!("element={{{code}}}");
        }
        let outer = format!("{}{}", margin(self.node), step(file));
        format!("element={{\n{outer}{}{}\n{outer}}}", step(file), indent(file, code, 2))
    }

    /// Its children as one expression, indented as the element is.
    pub fn content(self) -> Option<String> {
        match self.children()[..] {
            [] => None,
            [only] if Self::cast(only).is_some() => Some(shifted(only, margin(self.node))),
            [only] if only.is("jsx_expression") && !only.has_comment() => {
                Some(shifted(inner(only.parts().next()?), margin(self.node)))
            }
            _ => {
                let end = self.node.child("jsx_closing_element")?.start();
                Some(format!("<>{}</>", copy(Span::new(self.opening.end(), end))))
            }
        }
    }

    /// Whether it stands among another element's children, where an expression needs braces.
    pub fn is_child(self) -> bool {
        self.node.parent().is_some_and(|it| it.is("jsx_element"))
    }
}

pub fn key(attribute: Node) -> &'static str {
    attribute.of_kind("jsx_attribute").and_then(|it| it.parts().next()).map_or("", Node::text)
}

/// `name="text"` or `name={expression}`, from a value that was written either way.
pub fn attribute(name: &str, value: Node) -> String {
    match string_value(value).filter(|text| value.is("string") && !text.contains(['"', '&', '\n'])) {
        Some(text) => format!("{name}=\"{text}\""),
        None => format!("{name}={{{}}}", copy(value)),
    }
}

/// An expression that is safe beside any operator.
pub fn operand(node: Node) -> String {
    let is_loose = matches!(
        node.kind(),
        "binary_expression"
            | "ternary_expression"
            | "as_expression"
            | "arrow_function"
            | "assignment_expression"
    );
    if is_loose { format!("({})", copy(node)) } else { copy(node) }
}

/// The value under a key of an object literal, and the entry that holds it.
pub fn property(object: Node, name: &str) -> Option<(Node, Node)> {
    inner(object).of_kind("object")?.parts().find_map(|entry| {
        let key = entry.field("key").unwrap_or(entry).text().trim_matches(['"', '\'']);
        (key == name).then(|| (entry.field("value").unwrap_or(entry), entry))
    })
}
