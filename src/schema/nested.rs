//! Blocks, and attributes that hold objects.

use super::Field;
use crate::value::{Path, Value};

/// A list or set of objects. Its order means nothing to Azure.
#[derive(Clone, Default)]
pub struct Nested {
    pub fields: Vec<Field>,
    /// Whether Terraform sees one attribute. It takes block syntax too, but its members cannot be computed.
    pub is_attribute: bool,
    pub is_set: bool,
    pub max: Option<usize>,
    /// Whether Azure has one JSON object here rather than an array.
    pub is_single: bool,
    /// Fields of which any one identifies an item.
    pub keys: &'static [&'static str],
    pub strays: Strays,
    pub by_choice: Option<ByChoice>,
    /// Maps items that Azure treats alike to one of them.
    pub canonical: Option<fn(Value) -> Value>,
    /// Adjusts the planned items where one depends on another. They are in the order of the configured ones.
    pub after_plan: Option<fn(prior: &Value, config: &Value, planned: &Value) -> Value>,
    /// Adjusts the items that were read where Azure reports one by what another says.
    pub after_read: Option<fn(prior: &Value, read: &Value) -> Value>,
}

/// What an item is that Azure has and the configuration does not.
#[derive(Clone, Copy, Default)]
pub enum Strays {
    /// Drift, to be planned away.
    #[default]
    Drift,
    /// Someone else's. Only an import takes it in.
    Foreign,
    /// Azure's own if this holds of it, and then never removed. Otherwise drift.
    BuiltIn(fn(&Value) -> bool),
}

/// Marks a block whose absence means "not managed here": it is not in state, and Azure's side is left alone.
#[derive(Clone)]
pub struct ByChoice {
    pub removal: Removal,
    /// Whether create writes the reset item when the block is absent, as azurerm does.
    pub reset_at_create: bool,
    /// Whether azurerm's state has the reset item even in a tier that lacks the block.
    pub shown_in_every_tier: bool,
    /// Whether an item holds nothing but Azure's or azurerm's defaults, if that takes more than comparing it with the
    /// reset item.
    pub is_default: Option<fn(&Value) -> bool>,
}

/// What removing a block does, unless azfix has only found the block in Azure.
#[derive(Clone)]
pub enum Removal {
    /// Deletes the child, whoever applied the block, unless it has this name.
    Deletes { unless_named: &'static str },
    /// Writes this item. Members that it leaves out take their defaults.
    Resets(Value),
    /// Is refused at plan, for this reason.
    Refused(&'static str),
}

impl Nested {
    /// For each of `items`, the position of its counterpart in `others`.
    ///
    /// Items pair by key. Those that share no key with which to tell, as when a thumbprint is not yet known, pair in
    /// order.
    pub fn pair(&self, items: &[Value], others: &[Value]) -> Vec<Option<usize>> {
        let (mut partners, mut taken) = (vec![None; items.len()], vec![false; others.len()]);
        for verdict in [Some(true), None] {
            for (position, item) in items.iter().enumerate() {
                if partners[position].is_some() {
                    continue;
                }
                let fits = |&other: &usize| !taken[other] && self.identical(item, &others[other]) == verdict;
                if let Some(other) = (0..others.len()).find(fits) {
                    partners[position] = Some(other);
                    taken[other] = true;
                }
            }
        }
        partners
    }

    /// Each of `items` with its counterpart in `others`, or with null.
    pub fn paired<'a>(
        &self,
        items: &'a Value,
        others: &'a Value,
    ) -> impl Iterator<Item = (&'a Value, &'a Value)> + use<'a> {
        let partners = self.pair(items.items(), others.items());
        let partners = partners.into_iter().map(|partner| partner.map_or(&Value::Null, |position| &others[position]));
        items.items().iter().zip(partners)
    }

    /// Whether two items are the same item by the first key that both have.
    fn identical(&self, a: &Value, b: &Value) -> Option<bool> {
        let mut keys = self.fields.iter().filter(|field| self.keys.contains(&field.name));
        let key = keys.find(|key| a[key.name].is_set() && b[key.name].is_set())?;
        Some(key.semantically_equal(&a[key.name], &b[key.name]))
    }

    pub fn is_built_in(&self, item: &Value) -> bool {
        matches!(self.strays, Strays::BuiltIn(is_built_in) if is_built_in(item))
    }

    /// Whether two items mean the same.
    pub fn items_are_equal(&self, a: &Value, b: &Value) -> bool {
        let same = |a: &Value, b: &Value| {
            self.fields
                .iter()
                .all(|field| field.is_computed() || field.semantically_equal(&a[field.name], &b[field.name]))
        };
        match self.canonical {
            Some(canonical) => same(&canonical(a.clone()), &canonical(b.clone())),
            None => same(a, b),
        }
    }

    /// The address of an item. Items of a set have none, so the set stands for them.
    pub fn item_path(&self, path: &Path, position: usize) -> Path {
        if self.is_set { path.clone() } else { path.index(position) }
    }
}
