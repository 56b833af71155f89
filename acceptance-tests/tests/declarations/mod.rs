//! What follows from a declaration with no request. Most of these walk every one, so that a new field is covered
//! unasked. `plan` and `mapping` are examples on a made-up one.

pub mod candidates;
#[cfg(unix)]
mod forwarded_page;
pub mod generated;
mod mapping;
mod pages;
mod plan;
mod recordings;
mod round_trip;
mod sample;
mod widget;

use azfix::schema::{ChangedBy, Field, Origin, Role};
use azfix::{provider, resources};

/// Every list of sibling fields in `fields`, itself included.
fn objects(fields: &[Field]) -> Vec<&[Field]> {
    let inner = fields.iter().filter_map(Field::nested).flat_map(|nested| objects(&nested.fields));
    std::iter::once(fields).chain(inner).collect()
}

#[test]
fn each_field_has_a_description_and_a_name_of_its_own() {
    let provider = provider::fields().to_vec();
    let of_resources = resources::all().iter().map(|resource| &resource.fields);
    let of_data_sources = resources::data_sources().iter().map(|source| &source.fields);
    for siblings in of_resources.chain(of_data_sources).chain([&provider]).flat_map(|fields| objects(fields)) {
        for field in siblings {
            assert!(field.description.ends_with('.'), "{} needs a sentence", field.name);
            assert_eq!(siblings.iter().filter(|other| other.name == field.name).count(), 1, "{}", field.name);
        }
    }
}

#[test]
fn each_name_in_a_declaration_refers_to_something() {
    for resource in resources::all() {
        for siblings in objects(&resource.fields) {
            let has = |fields: &[Field], name: &str| fields.iter().any(|field| field.name == name);
            for field in siblings {
                if let Role::Computed(ChangedBy::Fields(names)) = field.role {
                    assert!(names.iter().all(|name| has(siblings, name)), "{} is changed by {names:?}", field.name);
                }
                if let Some(nested) = field.nested() {
                    assert!(nested.keys.iter().all(|key| has(&nested.fields, key)), "{} has a stray key", field.name);
                    let is_one_at_most = nested.max == Some(1);
                    assert!(
                        is_one_at_most || field.is_computed() || !nested.keys.is_empty(),
                        "{} needs a key",
                        field.name
                    );
                }
                let read_from =
                    if let Origin::SubResource(sub_resource, _) = field.origin { Some(sub_resource) } else { None };
                for name in field.sub_resource.into_iter().chain(read_from) {
                    assert!(
                        resource.sub_resources.iter().any(|sub_resource| sub_resource.name == name),
                        "{} has no {name}",
                        resource.name
                    );
                }
            }
        }
    }
}

#[test]
fn each_field_has_a_place_in_azure_unless_it_is_known_to_be_local() {
    let local = ["tags", "tags_all", "timeouts", "wait_for_private_dns_zone_group"];
    for field in resources::all().iter().flat_map(|resource| objects(&resource.fields)).flatten() {
        let has_place = field.lens.is_some() || matches!(field.origin, Origin::Id(_));
        assert_eq!(has_place, !local.contains(&field.name), "{}", field.name);
    }
}
