//! Narrows the search for what refers to a file, so that each stray does not cost a pass over the project.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};

use aho_corasick::AhoCorasick;
use regex::Regex;

pub(super) struct Concordance {
    /// Sorted. A file's number is its place here.
    paths: Vec<String>,
    by_word: HashMap<String, Vec<usize>>,
    by_pattern: RefCell<HashMap<String, Vec<usize>>>,
    path_search: OnceCell<AhoCorasick>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

impl Concordance {
    /// Takes each path with its text, in order.
    pub fn new<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let (mut paths, mut by_word) = (Vec::new(), HashMap::<&str, Vec<usize>>::new());
        for (number, (path, text)) in files.enumerate() {
            paths.push(path.to_owned());
            for word in words(text) {
                let holders = by_word.entry(word).or_default();
                holders.extend((holders.last() != Some(&number)).then_some(number));
            }
        }
        let by_word = by_word.into_iter().map(|(word, holders)| (word.to_owned(), holders)).collect();
        Self { paths, by_word, by_pattern: RefCell::default(), path_search: OnceCell::new() }
    }

    /// The files that may spell `stem` or do match `pattern`, in order.
    pub fn files_with<'a>(&self, stem: &str, pattern: &str, text_of: impl Fn(&str) -> &'a str) -> Vec<&str> {
        let all = || 0..self.paths.len();
        let holders = words(stem).map(|word| self.by_word.get(word).map_or(&[][..], Vec::as_slice));
        let mut numbers: BTreeSet<usize> = match holders.min_by_key(|holders| holders.len()) {
            Some(fewest) => fewest.iter().copied().collect(),
            None => all().collect(),
        };
        let search = || {
            let pattern = Regex::new(pattern).expect("the pattern is valid");
            all().filter(|number| pattern.is_match(text_of(&self.paths[*number]))).collect()
        };
        numbers.extend(&*self.by_pattern.borrow_mut().entry(pattern.to_owned()).or_insert_with(search));
        numbers.into_iter().map(|number| self.paths[number].as_str()).collect()
    }

    /// The project's paths that a text holds.
    pub fn paths_in(&self, text: &str) -> impl Iterator<Item = &str> {
        let search =
            self.path_search.get_or_init(|| AhoCorasick::new(&self.paths).expect("paths fit in memory"));
        search.find_overlapping_iter(text).map(|found| self.paths[found.pattern()].as_str())
    }
}
