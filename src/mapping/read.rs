//! From ARM's JSON to state.

use std::collections::BTreeSet;

use super::{Live, Reading, tags};
use crate::schema::{Field, Nested, Origin, Removal, Replace, Requirement, Resource, Role, Shape, Strays};
use crate::schema::{complete, lens, replace_members, tags::Policy};
use crate::value::{Json, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Of the blocks that are managed by choice, only those in the prior state.
    Managed,
    /// Those, and the blocks that azurerm computes when they are not declared.
    Computed,
    /// Every block, as for an import.
    Everything,
}

/// Reads these fields. A value keeps its prior spelling and order wherever it means the same, and keeps its prior
/// value wherever Azure has not told us or says something that azfix does not understand.
pub fn read(fields: &[Field], live: &Live, prior: &Value, scope: Scope) -> Value {
    Reader { live, scope, resource: prior }.object(fields, &live.body, prior)
}

/// Reads a resource's fields and its tags.
pub fn read_resource(resource: &Resource, live: &Live, prior: &Value, scope: Scope, policy: &Policy) -> Value {
    let mut state = read(&resource.fields, live, prior, scope);
    if resource.has_tags() {
        tags::read(&policy.for_resource(resource), &live.body, prior, &mut state);
    }
    state
}

/// The sub-resources that [`read`] would look into.
pub fn sub_resources_needed<'a>(
    fields: impl IntoIterator<Item = &'a Field>,
    prior: &Value,
    scope: Scope,
) -> BTreeSet<&'static str> {
    let mut sub_resources = BTreeSet::new();
    for field in fields.into_iter().filter(|field| !is_left_alone(field, prior.get(field.name), scope)) {
        sub_resources.extend(field.sub_resource);
        if let Origin::SubResource(sub_resource, _) = field.origin {
            sub_resources.insert(sub_resource);
        }
        sub_resources.extend(
            field.nested().into_iter().flat_map(|nested| sub_resources_needed(&nested.fields, &Value::Null, scope)),
        );
    }
    sub_resources
}

/// State that came from an import or from azurerm, less the blocks managed by choice that hold only defaults.
pub fn without_default_blocks(fields: &[Field], mut state: Value) -> Value {
    for field in fields {
        let (Some(nested), Some(choice)) = (field.nested(), field.choice_to_manage()) else { continue };
        let is_default = |item: &Value| match (choice.is_default, &choice.removal) {
            (Some(is_default), _) => is_default(item),
            (None, Removal::Resets(reset)) => nested.items_are_equal(item, &complete(&nested.fields, reset, &state)),
            (None, _) => false,
        };
        if field.completed(&state, &state).items().iter().all(is_default) {
            state.set(field.name, Value::List(Vec::new()));
        }
    }
    state
}

/// `object` less what Azure never returns, so that the next plan sends that again.
pub fn without_unreturned(fields: &[Field], object: &Value) -> Value {
    let is_unreturned = |field: &Field| matches!(field.origin, Origin::Nowhere { .. });
    replace_members(fields, object, &|field, _| is_unreturned(field).then(|| field.default.clone()))
}

fn is_left_alone(field: &Field, prior: &Value, scope: Scope) -> bool {
    let is_in_scope = match scope {
        Scope::Managed => field.choice_to_manage().is_none(),
        Scope::Computed => field.choice_to_manage().is_none() || field.is_computed_in_azurerm(),
        Scope::Everything => true,
    };
    !is_in_scope && prior.is_empty()
}

pub(super) struct Reader<'a> {
    pub live: &'a Live,
    pub scope: Scope,
    /// The prior value of the whole resource.
    pub resource: &'a Value,
}

impl Reader<'_> {
    pub(super) fn object(&self, fields: &[Field], json: &Json, prior: &Value) -> Value {
        let mut fresh =
            Value::object(fields.iter().map(|field| (field.name, self.field(field, json, prior.get(field.name)))));
        for field in fields {
            if let Origin::Nowhere { fingerprint } = field.origin
                && prior.get(fingerprint).is_set()
                && fresh[fingerprint].is_set()
                && prior[fingerprint] != fresh[fingerprint]
            {
                fresh.set(field.name, field.default.clone());
            }
            if prior.get(field.name).is_set() && Requirement::fails(field.effective_with, &fresh) {
                fresh.set(field.name, prior[field.name].clone());
            }
        }
        fresh
    }

    pub(super) fn field(&self, field: &Field, object: &Json, prior: &Value) -> Value {
        let is_fixed = matches!(field.role, Role::CreateOnly) && prior.is_set();
        if is_fixed || is_left_alone(field, prior, self.scope) || (field.needs_settled && !self.live.is_settled) {
            return kept(field, prior);
        }
        let (sub_resource, lens) = match (&field.origin, &field.lens) {
            (Origin::Id(read), _) => return respelled(field, prior, read(&self.live.id).into()),
            (Origin::SubResource(sub_resource, lens), _) => (Some(*sub_resource), lens),
            (Origin::Lens, Some(lens)) => (field.sub_resource, lens),
            (Origin::Lens | Origin::Nowhere { .. }, _) => return kept(field, prior),
        };
        let json = match sub_resource.map(|sub_resource| self.live.sub_resources.get(sub_resource)) {
            None => lens.get(object),
            Some(Some(Reading::Found(json))) => lens.get(json),
            Some(Some(Reading::Withheld)) if field.is_computed() => return Value::Null,
            Some(_) => return kept(field, prior),
        };
        // Azure drops and moves members. That is no proof of a change, so it must not get the resource destroyed.
        if json.is_null() && prior.is_set() && !matches!(field.replace, Replace::Never) {
            return kept(field, prior);
        }
        self.decode(field, &json, prior)
    }

    /// The value of the JSON that the field's lens gave.
    pub(super) fn decode(&self, field: &Field, json: &Json, prior: &Value) -> Value {
        let fresh = match (&field.shape, Value::from_json(json, &field.ty())) {
            (Shape::Objects(nested), _) => return self.objects(field, nested, json, prior),
            (_, None) => return kept(field, prior),
            (Shape::Entries, Some(all)) => {
                let named = all.entries().filter(|&(key, _)| !prior.get(key).is_null());
                Value::object(named.map(|(key, value)| (key, value.clone())))
            }
            (_, Some(ids)) if field.reference.is_some() => canonical_ids(field, field.or_default(&ids)),
            (_, Some(value)) => field.choice(&value).map_or_else(|| field.or_default(&value).clone(), Value::from),
        };
        respelled(field, prior, fresh)
    }

    fn objects(&self, field: &Field, nested: &Nested, json: &Json, prior: &Value) -> Value {
        let sources = items(nested, json);
        let drafts = self.drafts(nested, sources);
        let takes_in = |draft: &Value| match nested.strays {
            Strays::Foreign => self.scope == Scope::Everything,
            // An import, and a block that no one has declared, show all that Azure has.
            Strays::BuiltIn(_) if self.scope != Scope::Managed && prior.is_null() => true,
            Strays::Drift | Strays::BuiltIn(_) => !nested.is_built_in(draft),
        };
        let mut found = Vec::new();
        for (position, partner) in nested.pair(&drafts, prior.items()).into_iter().enumerate() {
            if partner.is_some() || takes_in(&drafts[position]) {
                found.push((&sources[position], partner));
            }
        }
        found.sort_by_key(|(_, partner)| partner.unwrap_or(usize::MAX));

        let item = |(source, partner): (&Json, Option<usize>)| {
            let counterpart = partner.map_or(&Value::Null, |position| &prior[position]);
            let fresh = self.object(&nested.fields, source, counterpart);
            let is_alike =
                nested.canonical.is_some() && partner.is_some() && nested.items_are_equal(counterpart, &fresh);
            if is_alike { counterpart.clone() } else { fresh }
        };
        let mut fresh: Value = found.into_iter().map(item).collect();
        if let Some(adjust) = nested.after_read {
            fresh = adjust(prior, &fresh);
        }

        // An attribute's members stay null in state where the configuration left them out.
        let meant = || prior.items().iter().map(|item| complete(&nested.fields, item, self.resource)).collect();
        let is_verbatim = nested.is_attribute && !field.is_computed() && !prior.is_null();
        if is_verbatim && field.semantically_equal(&meant(), &fresh) { prior.clone() } else { fresh }
    }

    /// The items without regard to any prior value, which is enough to tell which is which.
    pub(super) fn drafts(&self, nested: &Nested, sources: &[Json]) -> Vec<Value> {
        sources.iter().map(|source| self.object(&nested.fields, source, &Value::Null)).collect()
    }
}

/// The JSON of each item.
pub(super) fn items<'a>(nested: &Nested, json: &'a Json) -> &'a [Json] {
    if nested.is_single && json.is_object() { std::slice::from_ref(json) } else { lens::items(json) }
}

/// The prior value, for want of a newer one. A computed value that was never read stays null rather than turn empty.
fn kept(field: &Field, prior: &Value) -> Value {
    let prior = prior.without_unknowns();
    if field.is_computed() { prior } else { prior.or(&field.default).clone() }
}

fn canonical_ids(field: &Field, value: &Value) -> Value {
    match (value, field.reference) {
        (Value::String(id), Some(reference)) => reference.spell(id).into(),
        (Value::List(ids), _) => ids.iter().map(|id| canonical_ids(field, id)).collect(),
        _ => value.clone(),
    }
}

fn respelled(field: &Field, prior: &Value, fresh: Value) -> Value {
    if !prior.is_null() && field.semantically_equal(prior, &fresh) { prior.clone() } else { fresh }
}
