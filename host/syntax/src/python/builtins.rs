//! The names that Python provides without an import.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Those of 2.7 and of 3.13 together, since a rule must be able to tell that `xrange` in a
/// Python 3 file is the old builtin and not a name of the program's.
const NAMES: &str = "\
    ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError \
    BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError \
    ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning \
    EnvironmentError Exception ExceptionGroup False FileExistsError FileNotFoundError FloatingPointError \
    FutureWarning GeneratorExit IOError ImportError ImportWarning IndentationError IndexError \
    InterruptedError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError \
    ModuleNotFoundError NameError None NotADirectoryError NotImplemented NotImplementedError OSError \
    OverflowError PendingDeprecationWarning PermissionError ProcessLookupError PythonFinalizationError \
    RecursionError ReferenceError ResourceWarning RuntimeError RuntimeWarning StandardError \
    StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError SystemExit TabError \
    TimeoutError True TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError \
    UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning WindowsError ZeroDivisionError \
    _IncompleteInputError __annotations__ __build_class__ __builtins__ __class__ __debug__ __doc__ \
    __file__ __import__ __loader__ __name__ __package__ __path__ __spec__ abs aiter all anext any apply \
    ascii basestring bin bool breakpoint buffer bytearray bytes callable chr classmethod cmp coerce \
    compile complex copyright credits delattr dict dir divmod enumerate eval exec execfile exit file \
    filter float format frozenset getattr globals hasattr hash help hex id input int intern isinstance \
    issubclass iter len license list locals long map max memoryview min next object oct open ord pow \
    print property quit range raw_input reduce reload repr reversed round set setattr slice sorted \
    staticmethod str sum super tuple type unichr unicode vars xrange zip";

pub(super) fn is_builtin(name: &str) -> bool {
    static SET: LazyLock<FxHashSet<&str>> = LazyLock::new(|| NAMES.split(' ').collect());
    SET.contains(name)
}
