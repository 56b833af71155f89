//! For any two configurations of a resource: each plan is valid, its result matches it, and the next plan is empty.
//! [`Core`] holds every plan and result to Terraform's rules.

use std::cell::Cell;

use azfix::plan::validate_resource;
use azfix::resources;
use azfix::schema::{Field, Replace, Resource, Role};
use azfix::value::{Severity, Step, Value};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{for_all, generate, mirror};
use crate::rig::{Core, paused, rules};

/// Omits what the rules across arguments refuse, as a user would. `None` if that does not help.
fn repaired(resource: &Resource, mut config: Value) -> Option<Value> {
    for _ in 0..40 {
        let mut found = validate_resource(resource, &config).into_iter();
        let Some(error) = found.find(|it| it.severity == Severity::Error) else { return Some(config) };
        config = without(&resource.fields, &config, error.path.steps())?;
    }
    None
}

/// Omits the innermost optional argument on `path`.
fn without(fields: &[Field], object: &Value, path: &[Step]) -> Option<Value> {
    let [Step::Attribute(name), below @ ..] = path else { return None };
    let (field, mut object) = (fields.iter().find(|field| field.name == *name)?, object.clone());
    let within = || {
        let [Step::Index(position), below @ ..] = below else { return None };
        let mut items = object[*name].items().to_vec();
        items[*position] = without(&field.nested()?.fields, &items[*position], below)?;
        Some(Value::List(items))
    };
    let omitted = if field.as_block().is_some() { Value::List(Vec::new()) } else { Value::Null };
    let may_omit = !matches!(field.role, Role::Required) && object[*name] != omitted;
    let value = within().or(may_omit.then_some(omitted))?;
    object.set(name, value);
    Some(object)
}

/// `second`, with the arguments of `first` where the dice say so, and nearly always where a change would replace.
fn blend(resource: &Resource, first: &Value, second: &Value, dice: &[u8]) -> Value {
    Value::object(resource.fields.iter().zip(dice).map(|(field, &die)| {
        let is_changed = die >= if matches!(field.replace, Replace::Never) { 128 } else { 245 };
        (field.name, if is_changed { second } else { first }[field.name].clone())
    }))
}

/// The configuration as a plan may first see it: some arguments, at any depth, are not known yet.
fn blurred(fields: &[Field], object: &Value, dice: &mut impl Iterator<Item = u8>) -> Value {
    Value::object(fields.iter().map(|field| {
        let value = &object[field.name];
        let blurred = match field.as_block() {
            Some(nested) => value.items().iter().map(|item| blurred(&nested.fields, item, dice)).collect(),
            None if !value.is_null() && dice.next().is_some_and(|die| die % 8 == 7) => Value::Unknown,
            None => value.clone(),
        };
        (field.name, blurred)
    }))
}

fn in_lower_case(value: &Value) -> Value {
    match value {
        Value::String(text) => text.to_lowercase().into(),
        Value::List(items) => items.iter().map(in_lower_case).collect(),
        Value::Map(_) => Value::object(value.entries().map(|(key, value)| (key, in_lower_case(value)))),
        other => other.clone(),
    }
}

/// Says whether the configuration was applied, as opposed to refused at plan.
async fn apply(core: &mut Core, config: &Value, dice: &[u8]) -> bool {
    let resource = core.resource;
    if core.plan(config, false).1.failed() {
        return false;
    }
    let last = core.plan_from(&core.state, config);
    let early = core.plan_from(&core.state, &blurred(&resource.fields, config, &mut dice.iter().copied().cycle()));
    for field in resource.fields.iter().filter(|_| early.replace.is_empty() && last.replace.is_empty()) {
        // The limit in docs/architecture.md: what is configured may turn out to be another spelling of state.
        let [given, prior, early, last] =
            [config, &core.state, &early.planned, &last.planned].map(|it| &it[field.name]);
        if given.is_null() {
            rules::assert_compatible(&field.ty(), early, last, field.name);
        } else if last != prior {
            rules::assert_compatible(&field.ty(), &in_lower_case(early), &in_lower_case(last), field.name);
        }
    }
    core.apply(config).await.assert_success();
    core.assert_settled(config).await;
    true
}

fn check(kind: &str) {
    let resource = resources::find(&format!("azfix_{kind}")).unwrap();
    let configuration = || generate::configuration(&resource.fields);
    let (tried, updated) = (Cell::new(0), Cell::new(0));
    let inputs = (configuration(), configuration(), vec(any::<u8>(), resource.fields.len()));
    for_all(150, inputs, |(first, second, dice)| {
        tried.update(|count| count + 1);
        let Some(first) = repaired(resource, first) else { return };
        let Some(second) = repaired(resource, blend(resource, &first, &second, &dice)) else { return };
        let mut core = Core::new(&mirror::provider(resource), resource);
        if paused(async { apply(&mut core, &first, &dice).await && apply(&mut core, &second, &dice).await }) {
            updated.update(|count| count + 1);
        }
    });
    assert!(updated.get() * 4 > tried.get(), "only {updated:?} of {tried:?} pairs were valid");
}

crate::cases::test_each_resource!(check);
crate::cases::test_each_slice!(check);
