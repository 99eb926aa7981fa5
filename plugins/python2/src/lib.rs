//! Rules that port Python 2 code to Python 3.
//!
//! Each rule is a file in one of the folders of `rules/`. The modules here hold the reasoning that they share.

mod builtins;
mod consumption;
mod duck_typing;
mod mappings;
mod porting;
mod seen;
mod survey;
mod words;

mod rules {
    pub mod builtins;
    pub mod guesses;
    pub mod library;
    pub mod model;
    pub mod syntax;
}

use recoat_sdk::python::classes;
use rules::{guesses, library, model, syntax};

recoat_sdk::plugin! {
    name: "python2",
    groups: [syntax::RULES, rules::builtins::RULES, model::RULES, library::RULES, guesses::RULES],
    languages: &["python"],
    survey: Some(|file| {
        let surveys = [survey::facts, syntax::facts, model::facts, library::facts, guesses::facts];
        surveys.into_iter().flat_map(|survey| survey(file)).collect()
    }),
}
