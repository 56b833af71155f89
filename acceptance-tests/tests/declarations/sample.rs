//! Configurations made up from a declaration.

use azfix::schema::{Field, Origin, Replace, Requirement, Resource, Role, Shape};
use azfix::value::Value;

use super::candidates;

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    /// Every argument is set.
    Full,
    /// Every argument that can change in place has another value than in `Full`.
    Changed,
    /// Only what is required or cannot change in place is set.
    Bare,
}

pub fn config(resource: &Resource, variant: Variant) -> Value {
    let mut config = object(&resource.fields, variant, &Value::Null);
    // The second pass knows the tier, and leaves out what that lacks. The third leaves out what depends on that.
    for _ in 0..2 {
        config = object(&resource.fields, variant, &config);
    }
    if resource.has_tags() && variant != Variant::Bare {
        config.set("tags", Value::object([("team", if variant == Variant::Full { "red" } else { "blue" }.into())]));
    }
    config
}

fn object(fields: &[Field], variant: Variant, resource: &Value) -> Value {
    Value::object(fields.iter().map(|field| (field.name, value(field, variant, resource))))
}

fn value(field: &Field, variant: Variant, resource: &Value) -> Value {
    let is_fixed = !matches!(field.replace, Replace::Never) || matches!(field.role, Role::CreateOnly);
    let variant = if is_fixed { Variant::Full } else { variant };
    let has_place = field.lens.is_some() || matches!(field.origin, Origin::Id(_));
    let is_argument = has_place && !field.is_computed() && !field.deprecated;
    // The alias excludes the target's ID, and a key cannot be removed.
    let is_possible = field.name != "private_connection_resource_alias"
        && !Requirement::fails(field.requirement, resource)
        && !Requirement::fails(field.effective_with, resource);
    let must_stay = matches!(field.role, Role::Required) || field.name == "customer_managed_key";
    let is_left_out = !is_argument || !is_possible || (variant == Variant::Bare && !must_stay);
    match &field.shape {
        Shape::Objects(nested) if is_left_out && !nested.is_attribute => Value::List(Vec::new()),
        _ if is_left_out => Value::Null,
        Shape::Objects(nested) => Value::List(vec![object(&nested.fields, variant, resource)]),
        Shape::List | Shape::Set => Value::List(vec![scalar(field, variant)]),
        Shape::Map | Shape::Entries => Value::object([("Key", scalar(field, variant))]),
        _ => scalar(field, variant),
    }
}

/// The first or the second value that the field takes, other than its default where it has enough.
fn scalar(field: &Field, variant: Variant) -> Value {
    let mut candidates = candidates::of(field);
    candidates.sort_by_key(|candidate| *candidate == field.default);
    let chosen = candidates.get(usize::from(variant == Variant::Changed)).or(candidates.first());
    chosen.unwrap_or_else(|| panic!("no sample passes the checks of {}", field.name)).clone()
}
