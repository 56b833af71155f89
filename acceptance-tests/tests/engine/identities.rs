//! User-assigned identities: what a write may repeat, how one is removed, and how their IDs are spelled.

use acceptance_tests::simulator::IdentityPatch;
use azfix::value::Json;
use serde_json::json;

use crate::cases::{APIM, EVENT_HUBS, SERVICE_BUS};
use crate::rig::{Action, Subject, paused};

fn assigning(ids: &[String]) -> Json {
    json!({"identity": [{"type": "SystemAssigned, UserAssigned", "identity_ids": ids}]})
}

async fn with_two_identities(kind: &str) -> (Subject, [String; 2]) {
    let mut it = Subject::new(kind);
    let ids = ["a", "b"].map(|name| it.azure.id(&format!("Microsoft.ManagedIdentity/userAssignedIdentities/{name}")));
    ids.iter().for_each(|id| it.azure.put(id, json!({"location": "westeurope"})));
    it.set(&assigning(&ids)).converge().await;
    (it, ids)
}

#[test]
fn a_put_does_not_repeat_what_azure_has_filled_in() {
    paused(async {
        let (mut it, _) = with_two_identities(SERVICE_BUS).await;
        let before = it.live("/identity");
        it.set(&json!({"local_auth_enabled": false})).converge().await;
        assert_eq!(it.live("/identity"), before);
    });
}

#[test]
fn one_of_two_is_removed_however_a_patch_treats_the_map() {
    for kind in [EVENT_HUBS, SERVICE_BUS, APIM] {
        for rule in [IdentityPatch::Merges, IdentityPatch::Replaces, IdentityPatch::RefusesNull] {
            paused(async {
                let (mut it, ids) = with_two_identities(kind).await;
                it.azure.behave(|behaviour| behaviour.identity_patch = rule);
                it.set(&assigning(&ids[..1])).converge().await;
                assert_eq!(it.live("/identity/userAssignedIdentities").as_object().unwrap().len(), 1, "{rule:?}");
            });
        }
    }
}

#[test]
fn an_id_from_azure_is_canonical_and_one_in_state_keeps_its_spelling() {
    for kind in [EVENT_HUBS, SERVICE_BUS, APIM] {
        paused(async {
            let (mut it, ids) = with_two_identities(kind).await;
            it.import_with_generated_configuration().await;
            assert_eq!(it.state("/identity/0/identity_ids"), json!(ids));

            let lowered = ids.each_ref().map(|id| id.replace("/resourceGroups/", "/resourcegroups/"));
            it.set(&assigning(&lowered)).assert_plans(Action::Keep).await;
            let mut state = it.core.state.to_json();
            state["identity"][0]["identity_ids"] = json!(lowered);
            it.core.state = it.case.config(&state);
            it.set(&assigning(&ids)).assert_plans(Action::Keep).await;
            assert_eq!(it.state("/identity/0/identity_ids"), json!(lowered));
        });
    }
}
