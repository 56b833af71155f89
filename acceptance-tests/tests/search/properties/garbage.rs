//! Nothing that comes from Terraform, a state file, a user or Azure causes a panic.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use azfix::arm::limits;
use azfix::engine::PrivateState;
use azfix::mapping::{Scope, stored};
use azfix::plan::{OnUnknown, plan, validate_resource};
use azfix::schema::identity;
use azfix::schema::{Resource, object_type, tags::Policy};
use azfix::value::{Json, Value, msgpack};
use azfix::{provider, resources};
use proptest::collection::vec;
use proptest::prelude::*;

use super::{for_all, generate};
use crate::cases::{Case, every_kind};
use crate::rig::{Core, Provider, paused};

/// Validates and plans. Whatever comes of that must be fit to send to Terraform.
fn assert_plannable(resource: &Resource, prior: &Value, config: &Value) {
    drop(validate_resource(resource, config));
    let planned = plan(resource, prior, config, &BTreeSet::new(), &Policy::default(), OnUnknown::Replace).planned;
    assert!(msgpack::decode(&msgpack::encode(&planned, &resource.ty()), &resource.ty()).is_some(), "{planned:?}");
}

#[test]
fn any_bytes() {
    for case in every_kind().map(Case::new) {
        let (resource, ty) = (case.resource, case.resource.ty());
        let sound = msgpack::encode(&case.config(&case.second()), &ty);
        let damaged = vec((0..sound.len(), any::<u8>()), 1..4).prop_map(|flaws| {
            let mut bytes = sound.clone();
            flaws.into_iter().for_each(|(place, byte)| bytes[place] = byte);
            bytes
        });
        for_all(300, prop_oneof![vec(any::<u8>(), 0..40), damaged], |bytes| {
            msgpack::decode(&bytes, &ty).iter().for_each(|value| assert_plannable(resource, &Value::Null, value));
            let once = PrivateState::decode(&bytes).encode();
            assert_eq!(PrivateState::decode(&once).encode(), once);
            drop(limits::parse(&String::from_utf8_lossy(&bytes)));
        });
    }
}

#[test]
fn any_values() {
    for resource in resources::all() {
        let ty = resource.ty();
        let pairs = (generate::value(&ty, &Value::Null), generate::value(&ty, &Value::Unknown));
        for_all(100, pairs, |(prior, config)| assert_plannable(resource, &prior, &config));
    }
    for_all(100, generate::value(&object_type(provider::fields()), &Value::Unknown), |it| {
        drop(provider::validate(&it))
    });
}

#[test]
fn any_state() {
    for case in every_kind().map(Case::new) {
        let (sound, config) = (paused(case.created()), case.config(&case.second()));
        for_all(100, vec((any::<usize>(), generate::json()), 1..3), |grafts| {
            let mut json = sound.state.to_json();
            grafts.iter().for_each(|(place, shoot)| generate::graft(&mut json, *place, shoot));
            if let Some(state) = stored::open(case.resource, &json) {
                assert_plannable(case.resource, &state, &config);
                let read =
                    paused(sound.provider.calls.read(case.resource, &state, PrivateState::default(), Scope::Managed));
                // Azure is sound here, so only an ID that is none, or that leads nowhere, can fail the refresh.
                if state["id"] == sound.state["id"] {
                    let outcome = read.unwrap();
                    assert_eq!(outcome.state["id"], sound.state["id"]);
                }
            }
        });
    }
}

#[test]
fn any_id() {
    for case in every_kind().map(Case::new) {
        let sound = case.id();
        let segments: Vec<&str> = sound.split('/').collect();
        let edited = (0..segments.len(), "[./%?# é\u{130}a]{0,3}")
            .prop_map(|(place, text)| [&segments[..place], &[&text], &segments[place + 1..]].concat().join("/"));
        for_all(500, prop_oneof![".{0,40}", edited], |text| {
            if let Ok(id) = identity::parse_id(case.resource, &text) {
                let again = identity::parse_id(case.resource, &id.to_string()).map(|id| id.to_string());
                assert_eq!(again.ok(), Some(id.to_string()));
                assert!(id.to_string().split('/').skip(1).all(|segment| !["", ".", ".."].contains(&segment)), "{id}");
            }
        });
    }
}

/// Each answer of a create, a refresh, an update and a delete has a node replaced, if its turn has a graft.
#[test]
fn any_body_from_azure() {
    for kind in every_kind() {
        let grafts = vec(proptest::option::weighted(0.3, (any::<usize>(), generate::json())), 23);
        for_all(25, grafts, |grafts| {
            let case = Case::new(kind);
            let (azure, turn) = (case.azure.clone(), AtomicUsize::new(0));
            let provider = Provider::through(&case.azure, move |request| {
                let mut response = azure.answer(request)?;
                if let Some((place, shoot)) = &grafts[turn.fetch_add(1, Ordering::Relaxed) % grafts.len()] {
                    let mut body = serde_json::from_str(response.body()).unwrap_or_default();
                    generate::graft(&mut body, *place, shoot);
                    *response.body_mut() = body.to_string();
                }
                Some(response)
            });
            let mut core = Core::new(&provider, case.resource);
            for config in [case.first.clone(), case.second(), Json::Null] {
                let said = paused(async { [core.refresh().await, core.apply(&case.config(&config)).await] });
                assert!(!format!("{said:?}").contains("panicked"), "{said:?}");
                // Whatever Azure says, a success has the resource in state, or after a destroy has not.
                assert!(said[1].failed() || core.state.is_null() == config.is_null(), "{said:?}");
            }
        });
    }
}
