use recoat_sdk::prelude::*;

use crate::survey::{import_of, unused_import};

rule! {
    /// Removes an import of moment that nothing uses, so that the package can go.
    ///
    /// ```js
    /// const moment = require('moment');
    /// const path = require('path');
    /// ```
    ///
    /// ```js
    /// const path = require('path');
    /// ```
    id: "unused-import",
    kinds: &["string"],
    triggers: &["moment"],
    upgrade: true,
}

fn check(string: Node) -> Option<Finding> {
    let names = unused_import(string)?.into_iter().filter_map(|binding| binding.qualified.as_deref());
    let fix = names.fold(Fix::safe("Remove the import"), |fix, name| fix.drop_import(import_of(name)));
    Some(Finding::new(string, "moment is imported and not used").fix(fix))
}
