//! A list in which an insertion costs only its distance from the one before.

use std::ops::{Index, IndexMut};

pub(crate) struct GapList<T> {
    front: Vec<T>,
    /// The rest, last first.
    back: Vec<T>,
}

impl<T> GapList<T> {
    pub fn new(items: Vec<T>) -> Self {
        Self { front: items, back: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.front.len() + self.back.len()
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        (index < self.len()).then(|| &self[index])
    }

    pub fn range(&self, range: std::ops::Range<usize>) -> impl DoubleEndedIterator<Item = &T> {
        range.map(|index| &self[index])
    }

    pub fn starting_at(&self, index: usize) -> impl Iterator<Item = &T> {
        self.range(index..self.len())
    }

    pub fn insert(&mut self, index: usize, item: T) {
        if index < self.front.len() {
            self.back.extend(self.front.drain(index..).rev());
        } else {
            let kept = self.len() - index;
            self.front.extend(self.back.drain(kept..).rev());
        }
        self.front.push(item);
    }
}

impl<T> Index<usize> for GapList<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        self.front.get(index).unwrap_or_else(|| &self.back[self.len() - 1 - index])
    }
}

impl<T> IndexMut<usize> for GapList<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        let from_end = self.len() - 1 - index;
        self.front.get_mut(index).unwrap_or_else(|| &mut self.back[from_end])
    }
}
