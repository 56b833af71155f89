//! From state to ARM's JSON. Values are laid over what Azure has, so that whatever azfix does not model survives.

use serde_json::json;

use super::read::{Reader, Scope, items};
use super::rebase::{Versions, rebase_in};
use super::{Edit, Live, resolve};
use crate::schema::{Field, Nested, Omitted, Origin, Requirement, Role, Shape};
use crate::value::{Json, Value};

pub(super) struct Overlay<'a> {
    reader: Reader<'a>,
    edit: &'a Edit<'a>,
}

/// A value before and after the edit.
#[derive(Clone, Copy)]
struct Pair<'a> {
    prior: &'a Value,
    planned: &'a Value,
}

impl<'a> Pair<'a> {
    fn member(self, field: &Field) -> Self {
        Self { prior: &self.prior[field.name], planned: &self.planned[field.name] }
    }
}

impl<'a> Overlay<'a> {
    pub(super) fn new(edit: &'a Edit, live: &'a Live) -> Self {
        Self { reader: Reader { live, scope: Scope::Managed, resource: &edit.planned }, edit }
    }

    /// Writes top-level fields into `object`. `is_new` says that Azure does not have the object yet.
    pub(super) fn apply(&self, fields: &[&Field], object: &mut Json, is_new: bool) {
        let resource = Pair { prior: &self.edit.prior, planned: &self.edit.planned };
        for field in fields {
            let Pair { prior, planned } = resource.member(field);
            let planned = if is_new { planned } else { &self.rebased(field, Pair { prior, planned }, object) };
            if is_new || !self.is_in_place(field, Pair { prior, planned }, object) {
                self.field(field, Pair { prior, planned }, object, is_new);
            }
        }
    }

    /// The planned value, with whatever has drifted since the plan and is not the plan's to change.
    fn rebased(&self, field: &Field, Pair { prior, planned }: Pair, object: &Json) -> Value {
        let Some(lens) = &field.lens else { return planned.clone() };
        let live = self.reader.decode(field, &lens.get(object), prior);
        rebase_in(self.edit, field, Versions { prior, planned, live: &live })
    }

    /// Whether Azure has a block just as it is wanted, so that not even its secrets need repeating.
    fn is_in_place(&self, field: &Field, pair: Pair, object: &Json) -> bool {
        let (Some(nested), Some(lens)) = (field.nested(), &field.lens) else { return false };
        let live = self.reader.decode(field, &lens.get(object), pair.planned);
        let planned = nested.paired(pair.planned, &live).map(|(planned, live)| resolve(&nested.fields, planned, live));
        field.semantically_equal(&live, &planned.collect()) && !has_new_secret(field, pair.prior, pair.planned)
    }

    fn field(&self, field: &Field, Pair { prior, planned }: Pair, object: &mut Json, is_new: bool) {
        let Some(lens) = field.lens.as_ref().filter(|_| !field.is_computed()) else { return };
        if planned.is_unknown() && !is_new && matches!(field.role, Role::Optional(Omitted::DerivedFrom(_))) {
            return lens.set(object, field.cleared.clone());
        }
        let planned = match field.origin {
            Origin::SubResource(..) if planned.is_unknown() => &self.reader.field(field, object, prior),
            Origin::SubResource(..) if planned.is_empty() || planned == prior => {
                &self.reader.field(field, object, planned)
            }
            _ => planned,
        };
        let current = lens.get(object);
        let is_needless = if is_new || field.is_resent() {
            field.is_unset(planned) || Requirement::fails(field.requirement, &self.edit.planned)
        } else {
            let prior = if field.nested().is_some() { planned } else { prior.or(planned) };
            !has_new_secret(field, &Value::Null, planned)
                && field.semantically_equal(&self.reader.decode(field, &current, prior), planned)
        };
        if !is_needless && !planned.is_unknown() {
            lens.set(object, self.encode(field, Pair { prior, planned }, current, is_new));
        }
    }

    fn encode(&self, field: &Field, pair: Pair, current: Json, is_new: bool) -> Json {
        match &field.shape {
            Shape::Objects(nested) => {
                let mut written = self.items(nested, pair, &current, is_new);
                match written.len() {
                    0 => field.cleared.clone(),
                    _ if nested.is_single => written.swap_remove(0),
                    _ => written.into(),
                }
            }
            Shape::Entries => {
                let mut entries = current.as_object().cloned().unwrap_or_default();
                entries.retain(|key, _| pair.prior.get(key).is_null());
                entries.extend(pair.planned.entries().map(|(key, value)| (key.to_owned(), value.to_json())));
                entries.into()
            }
            _ if field.is_unset(pair.planned) => field.cleared.clone(),
            Shape::List | Shape::Set => {
                pair.planned.items().iter().filter(|item| item.is_set()).map(Value::to_json).collect()
            }
            _ => field.choice(pair.planned).map_or_else(|| field.or_default(pair.planned).to_json(), Json::from),
        }
    }

    /// Azure's own items, then each wanted item laid over its live counterpart.
    fn items(&self, nested: &Nested, pair: Pair, current: &Json, is_new: bool) -> Vec<Json> {
        let sources = items(nested, current);
        let drafts = self.reader.drafts(nested, sources);
        let partners = nested.pair(pair.planned.items(), &drafts);

        let is_kept = |position: &usize| !partners.contains(&Some(*position)) && nested.is_built_in(&drafts[*position]);
        let built_in = (0..sources.len()).filter(is_kept).map(|position| &sources[position]);
        let written = nested.paired(pair.planned, pair.prior).zip(&partners).map(|((planned, prior), partner)| {
            let mut item = partner.and_then(|position| sources.get(position)).cloned().unwrap_or(json!({}));
            for field in &nested.fields {
                self.field(field, Pair { prior, planned }.member(field), &mut item, is_new || partner.is_none());
            }
            item
        });
        built_in.cloned().chain(written).collect()
    }
}

/// Whether the wanted value holds a secret that it did not have, which no GET can show to be there already.
pub(super) fn has_new_secret(field: &Field, prior: &Value, planned: &Value) -> bool {
    match field.nested() {
        Some(nested) => nested.paired(planned, prior).any(|(planned, prior)| {
            nested.fields.iter().any(|member| has_new_secret(member, &prior[member.name], &planned[member.name]))
        }),
        None => field.is_resent() && planned.is_set() && prior != planned,
    }
}
