//! A vector that only one kind of id can index.

use cranelift_entity::EntityRef;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// Unlike `cranelift_entity`'s maps it can be refilled in place, so a pass keeps its buffer, and a
/// missing entry is a panic rather than a default.
#[derive(Clone, Debug)]
pub struct Table<K, V> {
    entries: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Table { entries: Vec::new(), key: PhantomData }
    }
}

impl<K: EntityRef, V> Table<K, V> {
    pub fn filled(len: usize, value: V) -> Self
    where
        V: Clone,
    {
        Table { entries: vec![value; len], key: PhantomData }
    }

    /// Replaces the contents by `len` copies of `value`.
    pub fn reset(&mut self, len: usize, value: V)
    where
        V: Clone,
    {
        self.entries.clear();
        self.entries.resize(len, value);
    }

    /// Replaces the contents.
    pub fn refill(&mut self, values: impl IntoIterator<Item = V>) {
        self.entries.clear();
        self.entries.extend(values);
    }

    #[inline(always)]
    pub fn extend(&mut self, values: impl IntoIterator<Item = V>) {
        self.entries.extend(values);
    }

    /// Adds copies of `value` up to a length of `len`.
    pub fn grow(&mut self, len: usize, value: V)
    where
        V: Clone,
    {
        self.entries.resize(len.max(self.entries.len()), value);
    }

    pub fn clear(&mut self) {
        self.entries.clear();
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The id that the next entry gets.
    #[inline]
    pub fn next_key(&self) -> K {
        K::new(self.entries.len())
    }

    #[inline(always)]
    pub fn push(&mut self, value: V) -> K {
        let key = self.next_key();
        self.entries.push(value);
        key
    }

    /// Unlike [`Table::push`], this builds a large value in its place.
    #[inline(always)]
    pub fn push_with(&mut self, make: impl FnMut() -> V) {
        self.entries.resize_with(self.entries.len() + 1, make);
    }

    /// Whether [`Table::push`] needs no new memory.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.entries.len() != self.entries.capacity()
    }

    pub fn reserve(&mut self, more: usize) {
        reserve(&mut self.entries, more);
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.entries.get(key.index())
    }

    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.entries.get_mut(key.index())
    }

    pub fn keys(&self) -> impl DoubleEndedIterator<Item = K> + use<K, V> {
        (0..self.entries.len()).map(K::new)
    }

    pub fn as_slice(&self) -> &[V] {
        &self.entries
    }

    pub fn as_mut_slice(&mut self) -> &mut [V] {
        &mut self.entries
    }

    pub fn truncate(&mut self, len: usize) {
        self.entries.truncate(len);
    }

    pub fn values(&self) -> std::slice::Iter<'_, V> {
        self.entries.iter()
    }

    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, V> {
        self.entries.iter_mut()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> {
        self.entries.iter().enumerate().map(|(index, value)| (K::new(index), value))
    }
}

/// Unlike [`Vec::reserve`], this does not copy what an emptied buffer once held, which would touch
/// all of its pages.
pub fn reserve<T>(buffer: &mut Vec<T>, more: usize) {
    if buffer.is_empty() && buffer.capacity() < more {
        let capacity = more.max(2 * std::mem::take(buffer).capacity());
        buffer.reserve(capacity);
    }
    buffer.reserve(more);
}

impl<K: EntityRef, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, key: K) -> &V {
        &self.entries[key.index()]
    }
}

impl<K: EntityRef, V> IndexMut<K> for Table<K, V> {
    #[inline(always)]
    fn index_mut(&mut self, key: K) -> &mut V {
        &mut self.entries[key.index()]
    }
}

/// Declares an id that is a position, so that the order of ids means something.
macro_rules! position_id {
    ($(#[$doc:meta])* $name:ident $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(pub u32);
        cranelift_entity::entity_impl!($name, $prefix);

        impl $name {
            pub const ENTRY: $name = $name(0);

            pub fn next(self) -> $name {
                $name(self.0 + 1)
            }
        }
    };
}
pub(crate) use position_id;
