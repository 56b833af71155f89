//! A planned change, carried over to an object that has drifted since the plan.
//!
//! The plan is the whole mandate. What differs between prior and planned takes its planned value, and everything else
//! stays as Azure has it now, down to one member of a block or one item of a list.

use super::Edit;
use super::overlay::has_new_secret;
use crate::schema::{Field, Nested, Origin, Shape};
use crate::value::Value;

/// One value at three times.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    pub prior: &'a Value,
    pub planned: &'a Value,
    pub live: &'a Value,
}

/// What a top-level field has to become.
pub(super) fn rebase_in(edit: &Edit, field: &Field, versions: Versions) -> Value {
    let rebased = rebase(field, versions);
    let is_added = !edit.is_create() && versions.prior.is_empty() && versions.live.is_set();
    let (Some(nested), [item], true) = (field.nested(), rebased.items(), is_added) else { return rebased };

    // A new block repeats arguments that the plan does not change. It must not undo someone's tightening of one.
    let mut item = item.clone();
    for member in nested.fields.iter().filter(|it| it.repeats_argument && !edit.change().touches(&[it.name])) {
        let live = &versions.live[0][member.name];
        if member.is_weaker.is_some_and(|is_weaker| is_weaker(live, &item[member.name])) {
            item.set(member.name, live.clone());
        }
    }
    Value::List(vec![item])
}

fn rebase(field: &Field, versions: Versions) -> Value {
    let Versions { prior, planned, live } = versions;
    if field.is_computed() || planned.is_unknown() {
        return planned.clone();
    }
    if field.semantically_equal(prior, planned) {
        return live.clone();
    }
    match &field.shape {
        Shape::Objects(nested) => objects(nested, versions),
        Shape::List | Shape::Set => strings(field, versions),
        Shape::Entries => {
            let entries = planned.entries().map(|(key, value)| {
                let is_unchanged = field.equivalence.same(prior.get(key), value);
                (key, if is_unchanged { live.get(key) } else { value }.clone())
            });
            Value::object(entries.filter(|(_, value)| !value.is_null()))
        }
        _ => planned.clone(),
    }
}

fn strings(field: &Field, Versions { prior, planned, live }: Versions) -> Value {
    let has = |list: &Value, item: &Value| list.items().iter().any(|other| field.equivalence.same(item, other));
    let ours = planned.items().iter().filter(|item| has(live, item) || !has(prior, item));
    let theirs = live.items().iter().filter(|item| !has(prior, item) && !has(planned, item));
    ours.chain(theirs).cloned().collect()
}

fn objects(nested: &Nested, Versions { prior, planned, live }: Versions) -> Value {
    // For each live item, the prior item that it is. Only a prior item has the keys that Azure reports.
    let origins = nested.pair(live.items(), prior.items());
    let live_form_of = |position: usize| origins.iter().position(|&origin| origin == Some(position));

    let mut result = Vec::new();
    for (planned, origin) in planned.items().iter().zip(nested.pair(planned.items(), prior.items())) {
        let Some(origin) = origin else {
            result.push(planned.clone());
            continue;
        };
        match live_form_of(origin) {
            Some(position) => {
                result.push(object(nested, Versions { prior: &prior[origin], planned, live: &live[position] }));
            }
            // Someone has removed it, and the plan did not show it coming back.
            None if nested.items_are_equal(&prior[origin], planned) => {}
            None => result.push(planned.clone()),
        }
    }

    // Items that others have added stay, unless one is what the plan adds or there is no room for it.
    let added = live.items().iter().zip(&origins).filter(|(_, origin)| origin.is_none());
    let added: Vec<Value> = added.map(|(item, _)| item.clone()).collect();
    let new: Vec<Value> = (nested.paired(planned, prior).filter(|(_, prior)| prior.is_null()))
        .map(|(planned, _)| planned.clone())
        .collect();
    if nested.max != Some(1) {
        let unplanned = added.iter().zip(nested.pair(&added, &new)).filter(|(_, partner)| partner.is_none());
        result.extend(unplanned.map(|(item, _)| item.clone()));
    }
    Value::List(result)
}

fn object(nested: &Nested, Versions { prior, planned, live }: Versions) -> Value {
    // Azure may store the prior item in another form that means the same. That is no drift.
    let stored = nested.canonical.map_or_else(|| prior.clone(), |canonical| canonical(prior.clone()));
    let brings_secret = nested.fields.iter().any(|it| has_new_secret(it, &prior[it.name], &planned[it.name]));
    Value::object(nested.fields.iter().map(|field| {
        let [prior, planned, live, stored] = [prior, planned, live, &stored].map(|item| &item[field.name]);
        let keeps_plan = match field.origin {
            // A new certificate goes with its password, though that has not changed.
            Origin::Nowhere { .. } => brings_secret,
            // The overlay reads this one afresh.
            Origin::SubResource(..) => true,
            Origin::Lens | Origin::Id(_) => field.semantically_equal(stored, live),
        };
        (field.name, if keeps_plan { planned.clone() } else { rebase(field, Versions { prior, planned, live }) })
    }))
}
