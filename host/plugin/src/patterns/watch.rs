//! Stops a rule that uses too much time, stack or text, even in the middle of one match.
//!
//! ast-grep's matchers cannot be interrupted, but they reach the file only through its `Doc` traits.
//! The types here pass each such call on, and unwind to [`run`] once a limit is passed.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Once;
use std::time::{Duration, Instant};
use std::{panic, thread};

use ast_grep_core::source::{Content, Edit, SgNode};
use ast_grep_core::tree_sitter::StrDoc;
use ast_grep_core::{Doc, Position};
use ast_grep_language::SupportLang;

use crate::accept::clipped;
use crate::{Fault, limits};

const THREAD: &str = "pattern-rules";
/// A rule may use half. The rest is for what runs between two looks at the stack.
const STACK_BYTES: usize = 32 << 20;
/// With the limit on a transform's own length, this bounds what one step can make.
const TRANSFORMED_BYTES: usize = 512 << 10;

thread_local! {
    static CLOCK: Cell<Option<(Instant, Duration)>> = const { Cell::new(None) };
    static STACK_BASE: Cell<usize> = const { Cell::new(0) };
    static STEPS: Cell<u8> = const { Cell::new(0) };
    static MADE_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// Runs `body` on a thread of its own, whose stack has a known size. The thread also takes with it
/// whatever an unwinding leaves in ast-grep's thread-local state.
pub fn run<T: Send>(time: Duration, body: impl FnOnce() -> T + Send) -> Result<T, Fault> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        // A panic's message becomes a fault, which is escaped before it is printed.
        let others = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(THREAD) {
                others(info);
            }
        }));
    });
    thread::scope(|scope| {
        let watched = || {
            CLOCK.set(Some((Instant::now(), time)));
            STACK_BASE.set(stack_address());
            body()
        };
        let thread = thread::Builder::new().name(THREAD.into()).stack_size(STACK_BYTES);
        let thread = thread.spawn_scoped(scope, watched).map_err(|error| Fault::Crash(error.to_string()))?;
        thread.join().map_err(|cause| {
            let message = cause.downcast_ref::<String>().map(String::as_str);
            let message = message.or(cause.downcast_ref::<&str>().copied()).unwrap_or_default();
            cause.downcast_ref::<Fault>().cloned().unwrap_or_else(|| Fault::Crash(clipped(message.into())))
        })
    })
}

/// Ends the call if its time is up.
pub fn look_at_clock() {
    if let Some((_, time)) = CLOCK.get().filter(|(started, time)| started.elapsed() > *time) {
        stop(Fault::Time(time));
    }
}

fn step() {
    STEPS.set(STEPS.get().wrapping_add(1));
    if STEPS.get() == 0 {
        look_at_clock();
        if STACK_BASE.get().abs_diff(stack_address()) > STACK_BYTES / 2 {
            stop(Fault::Stack);
        }
    }
}

fn stack_address() -> usize {
    let local = 0u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

fn stop(fault: Fault) -> ! {
    panic::resume_unwind(Box::new(fault))
}

/// A parsed file. Its nodes may be used only within [`run`].
#[derive(Clone)]
pub struct Watched {
    doc: StrDoc<SupportLang>,
    text: Text,
}

impl Watched {
    pub fn new(mut doc: StrDoc<SupportLang>) -> Self {
        Self { text: Text(std::mem::take(&mut doc.src)), doc }
    }
}

impl Doc for Watched {
    type Source = Text;
    type Lang = SupportLang;
    type Node<'r> = Node<<StrDoc<SupportLang> as Doc>::Node<'r>>;

    fn get_lang(&self) -> &SupportLang {
        &self.doc.lang
    }

    fn get_source(&self) -> &Text {
        &self.text
    }

    fn do_edit(&mut self, _: &Edit<Text>) -> Result<(), String> {
        Err("a rule cannot edit the file that it is matching".into())
    }

    fn root_node(&self) -> Self::Node<'_> {
        Node(self.doc.root_node())
    }

    fn get_node_text<'a>(&'a self, node: &Self::Node<'a>) -> Cow<'a, str> {
        let range = node.range();
        // A regex is about to read it, perhaps slowly.
        if range.len() > 256 {
            look_at_clock();
        }
        Cow::Borrowed(self.text.0.get(range).unwrap_or_default())
    }
}

#[derive(Clone)]
pub struct Text(String);

/// Transforms take their input through `encode_bytes`, and store their result through `decode_str`.
impl Content for Text {
    type Underlying = u8;

    fn get_range(&self, range: Range<usize>) -> &[u8] {
        self.0.get_range(range)
    }

    fn decode_str(text: &str) -> Cow<'_, [u8]> {
        MADE_BYTES.set(MADE_BYTES.get() + text.len());
        if MADE_BYTES.get() > limits::OUTPUT_BYTES {
            stop(Fault::Output(format!("more than {} MiB of transformed text", limits::OUTPUT_BYTES >> 20)));
        }
        String::decode_str(text)
    }

    fn encode_bytes(bytes: &[u8]) -> Cow<'_, str> {
        look_at_clock();
        if bytes.len() > TRANSFORMED_BYTES {
            stop(Fault::Output(format!(
                "more than {} KiB in a transform or message",
                TRANSFORMED_BYTES >> 10
            )));
        }
        String::encode_bytes(bytes)
    }

    fn get_char_column(&self, column: usize, offset: usize) -> usize {
        self.0.get_char_column(column, offset)
    }
}

pub struct Node<N>(N);

/// Each use of a util begins with a clone of the node.
impl<N: Clone> Clone for Node<N> {
    fn clone(&self) -> Self {
        step();
        Self(self.0.clone())
    }
}

fn reached<N>(node: N) -> Node<N> {
    step();
    Node(node)
}

macro_rules! pass_on {
    (values: $($value:ident -> $type:ty),*; nodes: $($one:ident($($a:ident: $at:ty)?)),*;
     lists: $($many:ident($($b:ident: $bt:ty)?)),*) => {
        $(fn $value(&self) -> $type { self.0.$value() })*
        $(fn $one(&self $(, $a: $at)?) -> Option<Self> { self.0.$one($($a)?).map(reached) })*
        $(fn $many(&self $(, $b: $bt)?) -> impl Iterator<Item = Self> { self.0.$many($($b)?).map(reached) })*
    };
}

impl<'r, N: SgNode<'r>> SgNode<'r> for Node<N> {
    pass_on! {
        values: kind -> Cow<'_, str>, kind_id -> u16, node_id -> usize, range -> Range<usize>,
            start_pos -> Position, end_pos -> Position, is_named -> bool, is_named_leaf -> bool,
            is_leaf -> bool, is_missing -> bool, is_error -> bool, is_extra -> bool;
        nodes: parent(), next(), prev(), child(nth: usize), field(name: &str), child_by_field_id(id: u16);
        lists: dfs(), next_all(), prev_all(), field_children(id: Option<u16>)
    }

    fn children(&self) -> impl ExactSizeIterator<Item = Self> {
        self.0.children().map(reached)
    }

    fn ancestors(&self, root: Self) -> impl Iterator<Item = Self> {
        self.0.ancestors(root.0).map(reached)
    }
}

#[cfg(test)]
mod tests {
    use ast_grep_core::AstGrep;

    use super::*;

    #[test]
    fn a_walk_is_stopped_once_its_time_is_up() {
        let file = AstGrep::doc(Watched::new(StrDoc::new(&"a = 1\n".repeat(500), SupportLang::Python)));
        let count = |time| run(time, || file.root().dfs().count());
        assert!(matches!(count(Duration::MAX), Ok(2501)));
        assert!(matches!(count(Duration::ZERO), Err(Fault::Time(_))));
    }
}
