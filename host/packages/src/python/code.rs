//! An expression of a library, in a form that can be written into another file.

use recoat_syntax::{BindingKind, Document, Node};

use crate::source::joined;

/// A longer expression is no mere hand-over, and nobody would want it copied into their code.
const MOST_BYTES: usize = 400;

pub type Code = Vec<Term>;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Text(String),
    /// A parameter of the function around it.
    Parameter(String),
    /// Its `*args` or `**kwargs`, passed on.
    Rest,
    /// A full name, such as `os.path.join` or `builtins.str`.
    Global(String),
}

pub(super) struct Reader<'a> {
    pub document: &'a Document,
    pub module: &'a str,
    pub is_package: bool,
}

impl<'a> Reader<'a> {
    pub fn text(&self, node: Node) -> &'a str {
        node.text(self.document.text())
    }

    /// The full name that an import asks for, which it may spell with leading dots.
    pub fn absolute(&self, name: &str) -> String {
        let rest = name.trim_start_matches('.');
        let dots = name.len() - rest.len();
        if dots == 0 {
            return name.to_owned();
        }
        let words: Vec<&str> = self.module.split('.').collect();
        let kept = (words.len() + usize::from(self.is_package)).saturating_sub(dots);
        joined(&words[..kept].join("."), rest).trim_end_matches('.').to_owned()
    }

    /// `None` if it is long, or reads a variable that exists only inside its function.
    pub fn code(&self, expression: Node) -> Option<Code> {
        let mut code = Code::new();
        (self.text(expression).len() <= MOST_BYTES).then_some(())?;
        let is_bare_tuple = expression.kind() == "expression_list";
        code.extend(is_bare_tuple.then(|| Term::Text("(".to_owned())));
        self.push(&mut code, expression, expression)?;
        if is_bare_tuple {
            push_text(&mut code, ")");
        }
        Some(code)
    }

    fn push(&self, code: &mut Code, node: Node, whole: Node) -> Option<()> {
        let text = self.text(node);
        let is_parameter = |inner: Node| matches!(self.variable(inner, whole), Some(Term::Parameter(_)));
        match node.kind() {
            "string" if text.contains('\n') || node.parts().any(|part| part.kind() == "interpolation") => {
                return None;
            }
            "yield" | "await" => return None,
            "identifier" if matches!(node.field_name(), "attribute" | "name") => push_text(code, text),
            "identifier" => match self.variable(node, whole)? {
                Term::Text(word) => push_text(code, &word),
                term => code.push(term),
            },
            "list_splat" | "dictionary_splat" if node.parts().all(is_parameter) => {
                if code.ends_with(&[Term::Rest, Term::Text(", ".to_owned())]) {
                    code.pop();
                } else {
                    code.push(Term::Rest);
                }
            }
            "attribute" => {
                let (object, word) = (node.field("object")?, self.text(node.field("attribute")?));
                self.push(code, object, whole)?;
                match code.last_mut() {
                    Some(Term::Global(name)) => *name = joined(name, word),
                    _ => push_text(code, &format!(".{word}")),
                }
            }
            _ if node.kind() == "string" || node.children().next().is_none() => push_text(code, text),
            _ => self.push_children(code, node, whole)?,
        }
        Some(())
    }

    /// Joins them into one line.
    fn push_children(&self, code: &mut Code, node: Node, whole: Node) -> Option<()> {
        let mut children: Vec<Node> = node
            .children()
            .filter(|child| !matches!(child.kind(), "comment" | "line_continuation"))
            .collect();
        if node.kind() == "argument_list" && children.len() > 2 && children[children.len() - 2].kind() == ","
        {
            children.remove(children.len() - 2);
        }
        for (index, child) in children.iter().enumerate() {
            let has_gap = index.checked_sub(1).map(|before| children[before]).is_some_and(|before| {
                let is_apart = before.span().end < child.span().start || before.kind() == ",";
                is_apart
                    && !matches!(before.kind(), "(" | "[" | "{")
                    && !matches!(child.kind(), ")" | "]" | "}")
            });
            if has_gap {
                push_text(code, " ");
            }
            self.push(code, *child, whole)?;
        }
        Some(())
    }

    fn variable(&self, identifier: Node, whole: Node) -> Option<Term> {
        let (word, names) = (self.text(identifier), self.document.names());
        let binding = names.binding(names.resolve(identifier.id())?)?;
        let scope = self.document.tree().node(binding.scope)?;
        let is_parameter = matches!(&binding.definitions[..], [only] if only.kind == "parameter");
        Some(match binding.qualified() {
            _ if binding.kind == BindingKind::Builtin => Term::Global(format!("builtins.{word}")),
            Some(imported) => Term::Global(self.absolute(imported)),
            None if binding.scope == 0 || binding.definitions.is_empty() => {
                Term::Global(joined(self.module, word))
            }
            None if whole.holds(scope) => Term::Text(word.to_owned()),
            None if is_parameter => Term::Parameter(word.to_owned()),
            None if scope.kind() == "class_definition" => {
                Term::Global(format!("{}.{}.{word}", self.module, self.text(scope.field("name")?)))
            }
            None => return None,
        })
    }
}

fn push_text(code: &mut Code, text: &str) {
    match code.last_mut() {
        Some(Term::Text(earlier)) => earlier.push_str(text),
        _ => code.push(Term::Text(text.to_owned())),
    }
}

/// Whether a node lies in the arm of an `if` that only Python 2 takes.
pub fn is_for_python2(node: Node, text: &str) -> bool {
    node.lineage().any(|arm| {
        let Some(choice) = arm.parent().filter(|parent| parent.kind() == "if_statement") else {
            return false;
        };
        let asks = choice.field("condition").and_then(|condition| holds_on_python2(condition.text(text)));
        match arm.field_name() {
            "consequence" => asks == Some(true),
            "alternative" => asks == Some(false),
            _ => false,
        }
    })
}

/// `None` for a condition that does not tell Python 2 from Python 3.
fn holds_on_python2(condition: &str) -> Option<bool> {
    if let Some(negated) = condition.strip_prefix("not ") {
        return holds_on_python2(negated).map(|holds| !holds);
    }
    let plain = condition.to_lowercase().replace([' ', '_', '(', ')'], "");
    let ends = |endings: &[&str]| endings.iter().any(|ending| plain.ends_with(ending));
    let is_about_version = plain.contains("version");
    if ends(&["py2", "python2"]) || (is_about_version && ends(&["==2", "<3", "<3,", "<3,0", "<=2"])) {
        Some(true)
    } else if ends(&["py3", "py3k", "python3"])
        || (is_about_version && ends(&["==3", ">=3", ">=3,", ">=3,0", ">2", ">3,"]))
    {
        Some(false)
    } else {
        None
    }
}
