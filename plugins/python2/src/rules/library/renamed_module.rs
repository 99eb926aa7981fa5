use recoat_sdk::prelude::*;

use super::{adapters, fallbacks};

recoat_table_engine::compiled!("renamed-module", adapters::HOOKS);

rule! {
    /// Finds imports of modules that Python 3 renamed, merged or split, and ports their uses.
    ///
    /// The old import raises `ImportError`. `ConfigParser`, `Queue`, `cPickle` and some sixty others only changed
    /// their name. The contents of `urllib`, `urllib2`, `UserDict`, `sets`, `md5`, `new` and a few more are sent
    /// to their new places one by one.
    ///
    /// ```python2
    /// import Queue
    /// from urllib import quote, urlopen
    ///
    /// pages = Queue.Queue()
    /// pages.put(urlopen(quote(address)))
    /// ```
    ///
    /// ```python
    /// import queue
    /// from urllib.parse import quote
    /// from urllib.request import urlopen
    ///
    /// pages = queue.Queue()
    /// pages.put(urlopen(quote(address)))
    /// ```
    ///
    /// The old name stays as an alias where the new one is taken, or where other modules import it from this one.
    /// A subclass of `DictMixin` gains the `__iter__` and `__len__` that the abstract classes need. An import is
    /// left alone if it finds a module of the project, or has a version check or a fallback that works on the target.
    ///
    /// In Python 3 code, an import whose failure is caught stays dead. A port revives it, as Python 2 ran it. But if
    /// Python 3 can already read the file, and the `try` also acts on the import, a failing test must ask for that.
    ///
    #[doc = docs!()]
    id: "renamed-module",
    risk: "`io.StringIO` takes only text, `hashlib` only bytes, and `urlopen` and `pickle.dumps` give bytes. \
           `configparser` refuses repeated keys, and `html.parser` raises no error for bad markup.",
    severity: Severity::Error,
    kinds: &["import_statement", "import_from_statement", "call"],
    words: WORDS,
    survey: true,
    local: true,
    anchored: true,
}

fn check(node: Node) -> Vec<Finding> {
    fallbacks::defer_to_tests(node, TABLE.findings(node))
}
