//! Pending work only adds. Its record may be months old, so a pending firewall gets its declared rules and keeps those
//! that others have added since.

use super::Edit;
use crate::schema::{Field, Shape};
use crate::value::Value;

impl Edit<'_> {
    /// Has the edit also write the pending fields as `config` declares them, which `ignore_changes` may keep out of
    /// the plan. Of what Azure has there, only what the plan removes goes.
    pub fn add_pending(&mut self, is_pending: impl Fn(&Field) -> bool, config: &Value) {
        let pending: Vec<&Field> = self.resource.fields.iter().filter(|field| is_pending(field)).collect();
        let mut declared = self.planned.clone();
        pending.iter().for_each(|field| declared.set(field.name, config[field.name].clone()));
        for field in pending {
            let shown = self.planned[field.name].clone();
            if field.nested().is_none() || declared[field.name].is_set() {
                self.planned.set(field.name, field.completed(&declared, &declared));
            } else if shown.is_empty() && field.choice_to_manage().is_some_and(|choice| choice.reset_at_create) {
                self.reset(field);
            } else {
                continue;
            }
            self.prior.set(field.name, unwritten(field, &self.prior[field.name], &shown, &self.planned[field.name]));
        }
    }
}

/// The prior value from which an edit writes all that is `declared`, and removes what goes from `prior` to `shown`.
fn unwritten(field: &Field, prior: &Value, shown: &Value, declared: &Value) -> Value {
    match &field.shape {
        Shape::Objects(nested) if nested.max == Some(1) && declared.is_set() => {
            let member = |member: &Field| {
                let [prior, shown, declared] = [prior, shown, declared].map(|block| &block[0][member.name]);
                let is_written = !member.is_computed() && !nested.keys.contains(&member.name);
                (member.name, if is_written { unwritten(member, prior, shown, declared) } else { declared.clone() })
            };
            Value::List(vec![Value::object(nested.fields.iter().map(member))])
        }
        Shape::Objects(_) | Shape::List | Shape::Set => {
            let is_same = |a: &Value, b: &Value| {
                field.semantically_equal(&Value::List(vec![a.clone()]), &Value::List(vec![b.clone()]))
            };
            let is_removed = |item: &&Value| !shown.items().iter().any(|other| is_same(item, other));
            prior.items().iter().filter(is_removed).cloned().collect()
        }
        _ if declared.is_empty() && field.semantically_equal(prior, shown) => declared.clone(),
        _ => Value::Unknown,
    }
}
