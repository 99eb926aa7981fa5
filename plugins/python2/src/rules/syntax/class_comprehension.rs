use recoat_sdk::prelude::*;

use super::bodies::variables;

rule! {
    /// Finds a list comprehension in a class's body that reads the class's variables.
    ///
    /// In Python 3 only its first iterable can see them, and the rest raises `NameError`. The fix passes
    /// them in through a lambda.
    ///
    /// ```python2
    /// class Grid:
    ///     step = 5
    ///     marks = [n * step for n in range(4)]
    /// ```
    ///
    /// ```python
    /// class Grid:
    ///     step = 5
    ///     marks = (lambda step: [n * step for n in range(4)])(step)
    /// ```
    id: "class-comprehension",
    risk: "In a half-ported file, a global of the same name may be meant.",
    severity: Severity::Error,
    kinds: &["list_comprehension"],
    triggers: &["class"],
    dialects: &["python2"],
}

fn check(comprehension: Node) -> Option<Finding> {
    let class = comprehension.scope().of_kind("class_definition")?;
    let first_iterable = |it: Node| it.child("for_in_clause")?.field("right");
    // An outer comprehension's fix covers this one.
    let is_covered = comprehension.ancestors().take_while(|it| *it != class).any(|outer| {
        outer.is("list_comprehension") && !first_iterable(outer).is_some_and(|it| it.holds(comprehension))
    });
    if is_covered {
        return None;
    }
    let visible = first_iterable(comprehension)?;
    let is_lost = |read: &Node| {
        let binding = read.binding().filter(|it| it.scope == class && !visible.holds(*read));
        binding.is_some_and(|it| !it.definitions.iter().any(|it| comprehension.holds(it.node)))
    };
    let reads: Vec<Node> = variables(comprehension).filter(is_lost).collect();
    let first = *reads.first()?;
    let is_certain = class.file().is_plainly_python2() || reads.iter().any(|read| class.is_free(read.text()));
    // Inside the lambda, the first iterable needs its variables passed in too.
    let own = variables(visible).filter(|it| it.binding().is_some_and(|it| it.scope == class));
    let mut names: Vec<&str> = reads.iter().copied().chain(own).map(Node::text).collect();
    names.sort_unstable();
    names.dedup();
    let names = names.join(", ");
    let fix = Fix::new(if is_certain { Grade::Safe } else { Grade::Speculative }, "Pass the variables in");
    let fix =
        fix.required_if(is_certain).wrap(comprehension, format!("(lambda {names}: "), format!(")({names})"));
    let message = format!("In Python 3, this comprehension cannot see the class's `{}`", first.text());
    Some(Finding::new(first, message).fix(fix))
}
