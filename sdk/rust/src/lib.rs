//! Write Recoat plugins in Rust.
//!
//! A rule is one module: its documentation, what it looks at, and a `check` function.
//!
//! ```
//! mod debugger {
//!     use recoat_sdk::prelude::*;
//!
//!     rule! {
//!         /// Finds calls to `pdb.set_trace`, which `breakpoint` replaces.
//!         id: "debugger",
//!         kinds: &["attribute"],
//!         triggers: &["set_trace"],
//!     }
//!
//!     fn check(node: Node) -> Option<Finding> {
//!         node.means("pdb.set_trace").then(|| {
//!             let fix = Fix::safe("Use `breakpoint`").replace(node, builtin("breakpoint"));
//!             Finding::new(node, "`breakpoint` needs no import").fix(fix.drop_import(import("pdb")))
//!         })
//!     }
//! }
//!
//! recoat_sdk::plugin! { name: "team", rules: [debugger], languages: &["python"] }
//! # fn main() {}
//! ```
//!
//! The host makes a fresh instance for every call and drops its memory whole. The SDK leans on
//! that: files and their text are `'static`, so a [`Node`] is `Copy` and has no lifetime.

#[cfg(target_arch = "wasm32")]
mod arena;
mod binding;
mod dispatch;
pub mod evidence;
mod file;
mod finding;
mod fix;
pub mod index;
pub mod javascript;
mod manifest;
mod node;
pub mod packages;
pub mod project;
pub mod python;
pub mod range;

#[doc(hidden)]
#[allow(clippy::too_many_arguments, reason = "generated code")]
pub mod wit {
    wit_bindgen::generate!({
        path: "wit",
        world: "plugin",
        pub_export_macro: true,
        default_bindings_module: "recoat_sdk::wit",
    });
    pub use recoat::plugin::{host, types};
}

pub use binding::{Binding, Definition};
pub use file::File;
pub use finding::Finding;
pub use fix::{Code, Fix, Import, builtin, import};
pub use manifest::{Interpreter, Plugin, PluginOption, Rule, RuleFinding};
pub use node::{Node, Place};
pub use wit::types::{BindingKind, Grade, Severity, Span};

/// What a rule's module usually needs.
pub mod prelude {
    pub use crate::{
        Binding, BindingKind, Code, Definition, File, Finding, Fix, Grade, Node, Place, Severity, Span,
        builtin, code, evidence, import, index, project, rule,
    };
}

/// Declares the module's rule as `RULE`. The doc comment is its reference page, and the other
/// fields are those of [`Rule`]. The module's `check(Node)` returns an `Option` or a `Vec` of findings.
#[macro_export]
macro_rules! rule {
    ($(#[doc = $doc:expr])+ $($field:ident: $value:expr),+ $(,)?) => {
        $(#[doc = $doc])+
        pub const RULE: $crate::Rule = $crate::Rule {
            docs: concat!($($doc, "\n"),+),
            check: |node, findings| findings.extend(check(node)),
            $($field: $value,)+
            ..$crate::Rule::DEFAULT
        };
    };
}

/// Exports the plugin and embeds its manifest. `rules` lists modules that use [`rule!`], and the
/// other fields are those of [`Plugin`]. A large plugin may give `groups`, each a slice of rules, instead.
#[macro_export]
macro_rules! plugin {
    (name: $name:expr, rules: [$($($rule:ident)::+),+ $(,)?] $(, $field:ident: $value:expr)* $(,)?) => {
        $crate::plugin! { name: $name, groups: [&[$($($rule)::+::RULE),+]] $(, $field: $value)* }
    };
    (name: $name:expr, groups: [$($group:expr),+ $(,)?] $(, $field:ident: $value:expr)* $(,)?) => {
        #[allow(clippy::needless_update, reason = "a plugin may give every field")]
        pub const PLUGIN: $crate::Plugin = $crate::Plugin {
            name: $name,
            version: env!("CARGO_PKG_VERSION"),
            description: env!("CARGO_PKG_DESCRIPTION"),
            rules: &[$($group),+],
            $($field: $value,)*
            ..$crate::Plugin::DEFAULT
        };

        #[cfg(target_arch = "wasm32")]
        const _: () = {
            use $crate::wit::{Guest, host, types};

            #[used]
            #[unsafe(link_section = "recoat-manifest")]
            static MANIFEST: [u8; PLUGIN.manifest::<0>().1] = PLUGIN.manifest().0;

            struct Exports;

            impl Guest for Exports {
                fn survey(context: types::Context, file: host::File) -> Result<types::Attributes, String> {
                    Ok(PLUGIN.run_survey(context, file))
                }

                fn check(context: types::Context, file: host::File) -> Result<Vec<types::Finding>, String> {
                    Ok(PLUGIN.run_check(context, file))
                }

                fn finish(context: types::Context) -> Result<Vec<types::Finding>, String> {
                    Ok(PLUGIN.run_finish(context))
                }
            }

            $crate::wit::export!(Exports with_types_in $crate::wit);
        };
    };
}

/// Joins text, nodes and imports into [`Code`]: `code![import("ast"), ".literal_eval(", node, ")"]`.
#[macro_export]
macro_rules! code {
    ($($part:expr),* $(,)?) => { $crate::Code::default()$(.then($part))* };
}
