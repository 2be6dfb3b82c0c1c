//! A map that forgets.

use rustc_hash::FxHashMap;
use std::{borrow::Borrow, hash::Hash};

/// Keeps at least the `N` entries that were last used, and at most twice as many.
pub struct Recent<K, V, const N: usize> {
    young: FxHashMap<K, V>,
    old: FxHashMap<K, V>,
}

impl<K, V, const N: usize> Default for Recent<K, V, N> {
    fn default() -> Self {
        Self { young: FxHashMap::default(), old: FxHashMap::default() }
    }
}

impl<K: Hash + Eq, V: Clone, const N: usize> Recent<K, V, N> {
    pub fn get<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.young.get(key).cloned().or_else(|| {
            let (key, value) = self.old.remove_entry(key)?;
            Some(self.insert(key, value))
        })
    }

    pub fn insert(&mut self, key: K, value: V) -> V {
        if self.young.len() == N {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(key, value.clone());
        value
    }
}
