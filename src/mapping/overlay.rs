//! From state to ARM's JSON. Values are laid over what Azure has, so that whatever azfix does not model survives.

use serde_json::json;

use super::read::{Reader, Scope, items};
use super::{Edit, Live, resolve};
use crate::schema::{Field, Nested, Origin, Requirement, Shape};
use crate::value::{Json, Value};

pub(super) struct Overlay<'a> {
    reader: Reader<'a>,
    edit: &'a Edit<'a>,
}

/// A value before and after the edit.
#[derive(Clone, Copy)]
struct Pair<'a> {
    had: &'a Value,
    wanted: &'a Value,
}

impl<'a> Pair<'a> {
    fn member(self, field: &Field) -> Self {
        Self { had: &self.had[field.name], wanted: &self.wanted[field.name] }
    }
}

impl<'a> Overlay<'a> {
    pub fn new(edit: &'a Edit, live: &'a Live) -> Self {
        Self { reader: Reader { live, scope: Scope::Managed, resource: &edit.wanted }, edit }
    }

    /// Writes top-level fields into `object`. `is_new` says that Azure does not have the object yet.
    pub fn apply(&self, fields: &[&Field], object: &mut Json, is_new: bool) {
        let resource = Pair { had: &self.edit.had, wanted: &self.edit.wanted };
        for field in fields {
            if is_new || !self.is_in_place(field, resource.member(field), object) {
                self.field(field, resource.member(field), object, is_new);
            }
        }
    }

    /// Whether Azure has a block just as it is wanted, so that not even its secrets need repeating.
    fn is_in_place(&self, field: &Field, pair: Pair, object: &Json) -> bool {
        let (Some(nested), Some(lens)) = (field.nested(), &field.lens) else { return false };
        let live = self.reader.decode(field, &lens.get(object), pair.wanted);
        let wanted = nested.paired(pair.wanted, &live).map(|(wanted, live)| resolve(&nested.fields, wanted, live));
        field.same(&live, &wanted.collect()) && !has_new_secret(field, pair)
    }

    fn field(&self, field: &Field, Pair { had, wanted }: Pair, object: &mut Json, is_new: bool) {
        let Some(lens) = field.lens.as_ref().filter(|_| !field.is_computed()) else { return };
        let wanted = match field.origin {
            Origin::Part(..) if wanted.is_unknown() => &self.reader.field(field, object, had),
            Origin::Part(..) if wanted.is_empty() || wanted == had => &self.reader.field(field, object, wanted),
            _ => wanted,
        };
        let current = lens.get(object);
        let is_needless = if is_new || field.is_resent() {
            field.is_unset(wanted) || Requirement::fails(field.requirement, &self.edit.wanted)
        } else {
            let prior = if field.nested().is_some() { wanted } else { had.or(wanted) };
            !has_new_secret(field, Pair { had: &Value::Null, wanted })
                && field.same(&self.reader.decode(field, &current, prior), wanted)
        };
        if !is_needless && !wanted.is_unknown() {
            lens.set(object, self.encode(field, Pair { had, wanted }, current, is_new));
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
                entries.retain(|key, _| pair.had[key.as_str()].is_null());
                entries.extend(pair.wanted.entries().map(|(key, value)| (key.to_owned(), value.to_json())));
                entries.into()
            }
            _ if field.is_unset(pair.wanted) => field.cleared.clone(),
            _ => field.choice(pair.wanted).map_or_else(|| field.or_default(pair.wanted).to_json(), Json::from),
        }
    }

    /// Azure's own items, then each wanted item laid over its live counterpart.
    fn items(&self, nested: &Nested, pair: Pair, current: &Json, is_new: bool) -> Vec<Json> {
        let sources = items(nested, current);
        let drafts = self.reader.drafts(nested, sources);
        let partners = nested.pair(pair.wanted.items(), &drafts);

        let built_in = (sources.iter().zip(&drafts).enumerate())
            .filter(|(position, (_, draft))| !partners.contains(&Some(*position)) && nested.is_built_in(draft))
            .map(|(_, (source, _))| source);
        let written = nested.paired(pair.wanted, pair.had).zip(&partners).map(|((wanted, had), partner)| {
            let mut item = partner.and_then(|position| sources.get(position)).cloned().unwrap_or(json!({}));
            for field in &nested.fields {
                self.field(field, Pair { had, wanted }.member(field), &mut item, is_new || partner.is_none());
            }
            item
        });
        built_in.cloned().chain(written).collect()
    }
}

/// Whether the wanted value holds a secret that it did not have, which no GET can show to be there already.
fn has_new_secret(field: &Field, Pair { had, wanted }: Pair) -> bool {
    match field.nested() {
        Some(nested) => nested.paired(wanted, had).any(|(wanted, had)| {
            nested.fields.iter().any(|member| has_new_secret(member, Pair { had, wanted }.member(member)))
        }),
        None => field.is_resent() && wanted.is_set() && had != wanted,
    }
}
