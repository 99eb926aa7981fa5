//! Rules that port Python 2 code to Python 3.
//!
//! Each rule is a file in `rules/`. The modules beside it hold the reasoning that rules share.

mod builtins;
mod classes;
mod consumption;
mod mappings;
mod softspace;
mod survey;

mod rules {
    pub mod dict_iter;
    pub mod print;
    pub mod unicode;
    pub mod xrange;
}

recoat_sdk::plugin! {
    name: "python2",
    rules: [rules::dict_iter, rules::print, rules::unicode, rules::xrange],
    languages: &["python"],
    survey: Some(survey::facts),
}
