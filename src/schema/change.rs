//! An object before and after a change.

use super::Field;
use super::field::debug_assert_declared;
use crate::value::{Path, Value};

/// A test of a change. `here` is the object that the field belongs to, and `resource` the resource as a whole.
pub type Condition = fn(here: &Change, resource: &Change) -> bool;

#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub fields: &'a [Field],
    pub prior: &'a Value,
    pub planned: &'a Value,
}

/// An argument whose meaning changes.
pub struct Difference<'a> {
    /// Positions are those of the planned value.
    pub path: Path,
    pub field: &'a Field,
    /// The object that the field belongs to.
    pub here: Change<'a>,
}

impl<'a> Change<'a> {
    /// Whether the field's meaning changes, or may change because its value is unknown.
    pub fn alters(&self, field: &Field) -> bool {
        !field.semantically_equal(&self.prior[field.name], &self.planned[field.name])
    }

    /// Whether the change [alters](Self::alters) any of the named fields.
    pub fn touches(&self, names: &[&str]) -> bool {
        debug_assert_declared(self.fields, names);
        self.fields.iter().any(|field| names.contains(&field.name) && self.alters(field))
    }

    /// Every argument that changes, at any depth: each block, followed by the members that change within it. In a
    /// block that is new, those are the members that differ from their defaults.
    pub fn differences(&self) -> Vec<Difference<'a>> {
        self.differences_below(&Path::default())
    }

    fn differences_below(&self, parent: &Path) -> Vec<Difference<'a>> {
        let mut found = Vec::new();
        for field in self.fields.iter().filter(|field| !field.is_computed() && self.alters(field)) {
            let path = parent.attribute(field.name);
            found.push(Difference { path: path.clone(), field, here: *self });
            let Some(nested) = field.nested().filter(|nested| !nested.is_set) else { continue };
            let items = nested.paired(&self.planned[field.name], &self.prior[field.name]).enumerate();
            for (position, (planned, prior)) in items {
                let item = Change { fields: &nested.fields, prior, planned };
                found.extend(item.differences_below(&path.index(position)));
            }
        }
        found
    }
}

impl Difference<'_> {
    pub fn is_in_new_block(&self) -> bool {
        self.here.prior.is_null()
    }

    pub fn prior(&self) -> &Value {
        &self.here.prior[self.field.name]
    }

    pub fn planned(&self) -> &Value {
        &self.here.planned[self.field.name]
    }
}
