//! The string attributes of a function.

use std::sync::Arc;

/// A key and its value.
pub type Attribute = (Arc<str>, Arc<str>);

/// A list of attributes. The functions of one attribute group share it until one changes it.
#[derive(Clone, Debug, Default)]
pub struct Attributes(Option<Arc<Vec<Attribute>>>);

impl Attributes {
    fn own(&mut self) -> &mut Vec<Attribute> {
        Arc::make_mut(self.0.get_or_insert_with(|| Arc::new(Vec::with_capacity(8))))
    }

    /// Adds one after the others.
    pub fn push(&mut self, attribute: Attribute) {
        self.own().push(attribute);
    }

    /// Adds a group after the others.
    pub fn append(&mut self, group: &Self) {
        if self.is_empty() {
            *self = group.clone();
        } else if !group.is_empty() {
            self.own().extend_from_slice(group);
        }
    }

    /// Takes out all that have this key.
    pub fn remove(&mut self, key: &str) {
        if self.iter().any(|(own, _)| **own == *key) {
            self.own().retain(|(own, _)| **own != *key);
        }
    }
}

impl std::ops::Deref for Attributes {
    type Target = [Attribute];

    #[inline]
    fn deref(&self) -> &[Attribute] {
        self.0.as_deref().map_or(&[], Vec::as_slice)
    }
}

impl<'a> IntoIterator for &'a Attributes {
    type Item = &'a Attribute;
    type IntoIter = std::slice::Iter<'a, Attribute>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_leaves_the_group_as_it_was() {
        let (mut group, mut own) = (Attributes::default(), Attributes::default());
        group.push(("a".into(), "1".into()));
        own.append(&group);
        own.push(("b".into(), "2".into()));
        own.remove("a");
        assert_eq!((group.len(), &*group[0].0, own.len(), &*own[0].0), (1, "a", 1, "b"));
    }
}
