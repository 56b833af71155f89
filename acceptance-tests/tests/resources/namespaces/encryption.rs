//! Customer-managed keys, as a block of the namespace and as a resource of their own.

use acceptance_tests::simulator::Policy;
use azfix::value::Json;
use serde_json::json;

use crate::cases::slices::VAULT;
use crate::cases::{BUS_KEY, HUBS_KEY, SERVICE_BUS};
use crate::rig::{Subject, assert_warns, paused};

#[test]
fn infrastructure_encryption_is_turned_on_in_place() {
    let key = format!("{VAULT}/keys/first");
    for (kind, is_possible) in [(SERVICE_BUS, true), (SERVICE_BUS, false), (BUS_KEY, true), (BUS_KEY, false)] {
        let arguments = |on: bool| {
            let own = json!({"key_vault_key_id": key, "infrastructure_encryption_enabled": on});
            if kind == BUS_KEY { own } else { json!({"customer_managed_key": [own]}) }
        };
        let mut it = paused(Subject::created_with(kind, &arguments(false)));
        it.azure.behave(|azure| azure.infrastructure_encryption_turns_on_later = is_possible);
        let said = paused(it.set(&arguments(true)).apply());
        assert_eq!(said.errors.contains("BadRequest"), !is_possible, "{said:?}");
        assert_eq!(it.live("/properties/encryption/requireInfrastructureEncryption") == true, is_possible);
        it.writes().matching("DELETE", "*").assert_none();
    }
}

#[test]
fn a_destroyed_key_stays_and_the_same_one_is_taken_up_again_with_no_write() {
    for kind in [HUBS_KEY, BUS_KEY] {
        let mut it = paused(Subject::created(kind));
        assert_warns(&paused(it.remove().apply()), "goes on using the key");
        it.writes().assert_none();
        it.config = it.case.first.clone();
        paused(it.converge());
        it.writes().assert_none();
    }
}

#[test]
fn a_namespace_with_more_keys_than_declared_is_not_taken_up() {
    let mut it = Subject::new(HUBS_KEY);
    paused(it.edit().converge());
    (it.core, it.config) = (it.case.core(), it.case.first.clone());
    paused(it.apply()).assert_error(&["has another already"]);
}

#[test]
fn a_new_key_gets_the_identity_of_the_others_and_all_can_lose_it() {
    let mut it = paused(Subject::created(HUBS_KEY));
    let key = |name, version| json!({"keyVaultUri": VAULT, "keyName": name, "keyVersion": version});
    let keys = "/properties/encryption/keyVaultProperties";
    paused(it.edit().converge());
    assert_eq!(it.live(keys)[1]["identity"]["userAssignedIdentity"], it.azure.prerequisites().identity_id);
    paused(it.set(&json!({"user_assigned_identity_id": null})).converge());
    assert_eq!(it.live(keys), json!([key("first", "1"), key("second", "")]));
    assert_eq!(it.live("/properties/encryption/keySource"), "Microsoft.KeyVault");
}

#[test]
fn a_key_that_the_namespace_has_no_identity_to_read_is_not_sent() {
    for (kind, remedy) in [(HUBS_KEY, "`identity_ids`"), (BUS_KEY, "SystemAssigned")] {
        for mut it in [Subject::new(kind), paused(Subject::created(kind))] {
            it.azure.edit(&it.id, |namespace| namespace["identity"] = Json::Null);
            paused(it.edit().apply()).assert_error(&[remedy]);
            it.writes().assert_none();
        }
    }
}

#[test]
fn a_key_that_azure_does_not_store_as_securely_as_declared_is_an_error() {
    let mut it = Subject::new(BUS_KEY);
    let key = json!({"keyVaultUri": VAULT, "keyName": "first", "keyVersion": "1"});
    let once = json!({"keySource": "Microsoft.KeyVault", "keyVaultProperties": [key]});
    it.azure.assign("namespaces/*", Policy::set_property("encryption", once));
    paused(it.apply()).assert_error(&["`infrastructure_encryption_enabled` should be true"]);
}
