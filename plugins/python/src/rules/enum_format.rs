use recoat_upgrades::prelude::*;

rule! {
    /// Finds enums whose members are turned into other text since Python 3.11.
    ///
    /// An f-string or `format` used to show the value of an enum that is also a `str` or an `int`, and now shows
    /// `Class.NAME`. `str` of an `IntEnum` used to show that name, and now shows the number. The fix keeps the old text.
    ///
    /// ```python
    /// import enum
    ///
    /// class Tab(str, enum.Enum):
    ///     HOME = "home"
    ///
    /// link = f"/{Tab.HOME}"
    /// ```
    ///
    /// ```python
    /// import enum
    ///
    /// class Tab(str, enum.Enum):
    ///     HOME = "home"
    ///
    ///     def __format__(self, spec):
    ///         return format(self.value, spec)
    ///
    /// link = f"/{Tab.HOME}"
    /// ```
    ///
    /// It is reported if the project comes from an older Python, and the enum's own file turns a member into text.
    /// Otherwise it is tried only where a test fails.
    id: "enum-format",
    risk: "Code that was written for the new text gets the old one.",
    tags: &["deprecation"],
    kinds: &["class_definition"],
    words: &["Enum", "IntEnum", "IntFlag"],
    local: true,
    anchored: true,
}

const FORMAT: &str = "def __format__(self, spec):\n    return format(self.value, spec)";

fn check(class: Node) -> Option<Finding> {
    let has_base =
        |names: &[&str]| classes::bases(class).any(|base| names.iter().any(|name| base.means(name)));
    let is_mixed = has_base(&["enum.Enum"]) && has_base(&["builtins.str", "builtins.int", "builtins.float"]);
    let is_int = has_base(&["enum.IntEnum"]);
    if !(is_mixed || is_int)
        || ["__str__", "__format__"].iter().any(|name| classes::member(class, name).is_some())
    {
        return None;
    }
    class.file().require_whole();
    let name = class.field("name")?;
    let members = name.binding()?.uses.iter().filter_map(|usage| usage.fills("attribute", "object"));
    let is_shown = members.map(Node::wrapped).any(if is_int { is_given_to_str } else { is_formatted });
    let prefix = format!("{}.", name.text());
    let fix = Fix::risky("Keep the old text").symptoms(&[&prefix, "AssertionError"]);
    let base = classes::bases(class).find(|base| base.means("enum.IntEnum"));
    let fix = bodies::append(fix, class, |indent| {
        let old_str = base.map(|base| {
            code!["\n", indent, "__str__ = ", arguments::sibling(base, "enum", "Enum"), ".__str__\n"]
        });
        code![old_str.unwrap_or_default(), bodies::indented(FORMAT, indent, class)]
    })?;
    let message = match is_int {
        true => format!("`str` shows the number of a member of `{}`, and not its name,", name.text()),
        false => format!("`format` shows the name of a member of `{}`, and not its value,", name.text()),
    };
    let (release, finding) = (Release::of("python", "3.11"), Finding::new(name, message).fix(fix));
    if is_shown { release.changed(finding) } else { release.guess(finding) }
}

fn is_given_to_str(member: Node) -> bool {
    Call::of_argument(member).is_some_and(|(call, _)| matches!(call.callee.builtin(), Some("str" | "print")))
}

fn is_formatted(member: Node) -> bool {
    let field = member.parent().filter(|outer| outer.is("interpolation"));
    field.is_some_and(|field| field.child("type_conversion").is_none() && field.child("=").is_none())
        || Call::of_argument(member).is_some_and(|(call, _)| last_name(call.callee) == "format")
}
