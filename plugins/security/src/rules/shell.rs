use recoat_sdk::prelude::*;
use recoat_sdk::python::{Call, Str};

use crate::javascript;

rule! {
    /// Finds commands that are run through a shell.
    ///
    /// A shell gives meaning to `;`, `|`, `$(...)` and spaces, so a file name or any other value that
    /// reaches the command can run a command of its own. This covers `os.system`, the `popen` family,
    /// `commands`, `subprocess.getoutput` and any `subprocess` call with `shell=True`, also by way of a variable or
    /// `functools.partial`. A list such as `["sh", "-c", command]` starts a shell too.
    ///
    /// ```python
    /// import os
    ///
    /// def compress(path):
    ///     os.system("gzip " + path)
    /// ```
    ///
    /// `subprocess.run(["gzip", "--", path], check=True)` starts the program with no shell between.
    /// A constant command cannot be injected into, and is reported as `info`.
    ///
    /// In JavaScript and TypeScript it finds `exec` and `execSync` of `child_process`, and `spawn` and
    /// `execFile` with the `shell` option.
    id: "shell",
    known_as: &["S602", "S604", "S605", "B602", "B604", "B605"],
    kinds: &["identifier", "program", "string"],
    words: &["system", "shell"],
    triggers: &[
        "popen", "Popen3", "Popen4", "getoutput", "getstatus", "subprocess_shell", "child_process'",
        "child_process\"", "child_process`", "sh\",", "sh',", "cmd\",", "cmd',", "cmd.exe",
    ],
    local: true,
    // An escape can spell the module's name.
    applies: |file| file.language() == "python" || file.text().contains("child_process") || file.text().contains('\\'),
    tags: &["guard"],
}

const ALWAYS: [&str; 20] = [
    "asyncio.create_subprocess_shell",
    "asyncio.subprocess.create_subprocess_shell",
    "commands.getoutput",
    "commands.getstatus",
    "commands.getstatusoutput",
    "nt.system",
    "os.popen",
    "os.popen2",
    "os.popen3",
    "os.popen4",
    "os.system",
    "platform.popen",
    "popen2.Popen3",
    "popen2.Popen4",
    "popen2.popen2",
    "popen2.popen3",
    "popen2.popen4",
    "posix.system",
    "subprocess.getoutput",
    "subprocess.getstatusoutput",
];

const ON_REQUEST: [&str; 10] = [
    "subprocess.Popen",
    "subprocess.call",
    "subprocess.check_call",
    "subprocess.check_output",
    "subprocess.run",
    "subprocess32.Popen",
    "subprocess32.call",
    "subprocess32.check_call",
    "subprocess32.check_output",
    "subprocess32.run",
];

fn check(node: Node) -> Vec<Finding> {
    if node.file().language() != "python" {
        return javascript::shells(node);
    }
    if node.is("string") {
        return Vec::from_iter(started_shell(node));
    }
    let by_other_name = (node.text() == "shell").then(|| by_other_name(node)).flatten();
    let always = node.references(&ALWAYS).into_iter().filter(|(name, _)| !takes_argv(*name));
    let requested = node.references(&ON_REQUEST).into_iter().filter(|(name, _)| asks_for_shell(*name));
    always.chain(requested).map(|(name, _)| name).chain(by_other_name).map(report).collect()
}

const SHELLS: [&str; 9] = ["ash", "bash", "cmd", "cmd.exe", "csh", "dash", "ksh", "sh", "zsh"];

/// For the `sh` of `["sh", "-c", command]`, or of the same arguments to a function such as `os.execlp`.
fn started_shell(program: Node) -> Option<Finding> {
    let name = Str::cast(program)?.body().rsplit(['/', '\\']).next().filter(|name| SHELLS.contains(name))?;
    let list = program.parent().filter(|list| matches!(list.kind(), "list" | "tuple" | "argument_list"))?;
    let words = std::iter::successors(program.next_part(), |word| word.next_part()).map_while(Str::cast);
    let mut options = words.take_while(|word| word.body().starts_with(['-', '/']));
    let flag = options.find(|option| {
        !option.body().starts_with("--") && option.body().ends_with('c') && option.body().len() <= 4
    })?;
    Some(finding(list, name, flag.node.next_part()))
}

/// The callee of a call with this `shell` keyword, if it is a variable or a `partial` that stands for `subprocess`.
fn by_other_name(keyword: Node) -> Option<Node> {
    let call = Call::cast(keyword.fills("keyword_argument", "name")?.parent()?.parent()?)?;
    let behind = |node: &Node| match Call::cast(*node) {
        Some(made) => made.callee.means("functools.partial").then(|| made.positional().first().copied())?,
        None => node.binding()?.value(),
    };
    let start = if call.callee.means("functools.partial") { call.node } else { call.callee };
    let mut others = std::iter::successors(Some(start), behind).skip(1).take(4);
    let runs = others.any(|name| ON_REQUEST.iter().any(|known| name.means(known)));
    (runs && asks_for_shell(call.callee)).then_some(call.callee)
}

/// Python 2's `popen2` and its like start a list of arguments directly.
fn takes_argv(name: Node) -> bool {
    name.text().ends_with(['2', '3', '4'])
        && command(name).is_some_and(|it| matches!(it.kind(), "list" | "tuple"))
}

fn asks_for_shell(name: Node) -> bool {
    let shell = Call::of_callee(name).and_then(|call| call.argument(8, "shell"));
    shell.is_some_and(|value| !matches!(value.unwrapped().text(), "False" | "None" | "0"))
}

fn command(name: Node) -> Option<Node> {
    Call::of_callee(name)?.argument(0, "args")
}

fn report(name: Node) -> Finding {
    finding(Call::of_callee(name).map_or(name, |call| call.node), name.text(), command(name))
}

fn finding(place: Node, name: &str, command: Option<Node>) -> Finding {
    let finding = Finding::new(place, format!("`{name}` runs its command through a shell"))
        .advice("pass a list of arguments to `subprocess.run`, or quote each value with `shlex.quote`");
    let is_constant = command.and_then(Str::all).is_some_and(|all| all.iter().all(|it| !it.is_formatted()));
    if is_constant { finding.severity(Severity::Info) } else { finding }
}
