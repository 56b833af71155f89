//! Real answers of Azure, read through our mapping.
//!
//! The recordings are other projects' work and are not in this repository, so the test is ignored. `AZFIX_RECORDINGS`
//! names their folder: JSON files of the form `{"exchanges": [{"method", "url", "status", "response_body"}]}`.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use azfix::mapping::{self, Edit, Live, Scope};
use azfix::resources;
use azfix::schema::{Resource, Role, TerraformId, lens, tags::Policy};
use azfix::value::{Json, Value};

use super::generated::generated;

fn bodies(folder: &Path) -> Vec<Json> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(bodies(&path));
        } else if path.extension().is_some_and(|extension| extension == "json") {
            let recording: Json = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
            for body in lens::items(&recording["exchanges"]).iter().map(|exchange| &exchange["response_body"]) {
                found.push(body.clone());
                found.extend(lens::items(&body["properties"]["endpoints"]).iter().cloned());
            }
        }
    }
    found
}

/// The ID that the resource would have in this object. An association is with the object's first security group.
fn id_in(resource: &Resource, body: &Json) -> Option<TerraformId> {
    let group = lens::text(body, "properties/applicationSecurityGroups/0/id");
    resource.id_in(lens::text(body, "id"), &Value::object([("application_security_group_id", group.into())]))
}

fn assert_imports_cleanly(resource: &Resource, live: &Live) {
    let (policy, applied) = (Policy::default(), BTreeSet::new());
    let state = mapping::read_resource(resource, live, &Value::Null, Scope::Everything, &policy);
    let state = mapping::without_default_blocks(&resource.fields, state);
    for field in resource.fields.iter().filter(|field| matches!(field.role, Role::Required)) {
        assert!(state[field.name].is_set(), "{} of {}", field.name, live.id);
    }

    let config = generated(&resource.fields, &state);
    assert_eq!(azfix::plan::validate_resource(resource, &config).into_result(), Ok(()), "{}", live.id);
    assert_eq!(
        azfix::plan::plan(resource, &state, &config, &applied, &policy, azfix::plan::OnUnknown::Replace).planned,
        state
    );

    // Writing all that was read back over the same body must find nothing to send.
    let edit = Edit::update(resource, &azfix::schema::blank(&resource.fields), &state, &applied);
    assert_eq!(mapping::update(&edit, live, None, &live.body, resource.update, &policy), None, "{}", live.id);
}

#[test]
#[ignore = "needs recordings of Azure; .ci/run runs it where they are"]
fn each_recorded_resource_reads_as_a_valid_configuration_that_changes_nothing() {
    let folder = env::var_os("AZFIX_RECORDINGS").expect("set AZFIX_RECORDINGS, or pass `--skip recordings::`");
    let mut seen = BTreeSet::new();
    for body in bodies(Path::new(&folder)) {
        for resource in resources::all() {
            let exists = |id: &_| resource.slice().is_none_or(|slice| (slice.exists)(&body, id));
            let Some(id) = id_in(resource, &body).filter(exists) else { continue };
            assert_imports_cleanly(resource, &Live::new(id, body.clone()));
            seen.insert(resource.name);
        }
    }
    println!("These types have recordings: {seen:?}");
    for resource in resources::all() {
        assert!(seen.contains(resource.host().name), "{} has no recording", resource.host().name);
    }
}
