//! Customer-managed keys. The prerequisites have no Key Vault, so these run on the simulator alone.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{assert_refused, block, each_with, identity, service_bus};
use acceptance_tests::harness::assert_holds;
use acceptance_tests::scenarios::namespaces::{PREMIUM, both};
use serde_json::json;

const VAULT: &str = "https://vault.example.com";

fn key_block(key: &str, extra: &str) -> String {
    let key = format!(r#"key_vault_key_id = "{VAULT}/{key}""#);
    block("customer_managed_key", &[&key, "identity_id = var.identity_id", extra])
}

fn premium_with_identity(extra: &str) -> String {
    [PREMIUM, &identity("UserAssigned"), extra].concat()
}

#[test]
fn a_key_is_set_and_rotated_in_place_and_cannot_be_removed() {
    let azure = Simulator::start();
    let (mut tf, [later, twice]) = (azure.workspace(), ["later", "twice"].map(service_bus));
    let config = |of_later: &str, of_twice: &str| {
        later.with(&premium_with_identity(of_later)) + &twice.with(&premium_with_identity(of_twice))
    };
    let doubly = |key| key_block(key, "infrastructure_encryption_enabled = true");
    let key = |name: &str, version: &str| {
        let identity = json!({"userAssignedIdentity": azure.prerequisites().identity_id});
        let key = json!({"keyVaultUri": VAULT, "keyName": name, "keyVersion": version, "identity": identity});
        json!({"properties": {"encryption": {"keySource": "Microsoft.KeyVault", "keyVaultProperties": [key]}}})
    };
    tf.config(config("", &doubly("keys/first/1"))).apply();
    assert_holds(&azure.get(&tf.id(&twice)), key("first", "1"));

    let run = tf.config(config(&key_block("keys/added", ""), &doubly("keys/second"))).apply();
    run.writes.assert_are(&["PUT namespaces/*"; 2]);
    assert_holds(&azure.get(&tf.id(&later)), key("added", ""));
    assert_holds(&azure.get(&tf.id(&twice)), key("second", ""));
    assert_eq!(azure.get(&tf.id(&twice))["properties"]["encryption"]["requireInfrastructureEncryption"], true);

    tf.config(config(&doubly("keys/added"), &doubly("keys/second"))).apply().writes.assert_are(&["PUT namespaces/*"]);
    assert_eq!(azure.get(&tf.id(&later))["properties"]["encryption"]["requireInfrastructureEncryption"], true);

    let run = tf.config(config("", &doubly("keys/second"))).try_plan();
    assert_eq!(run.assert_error(&["customer_managed_key", "cannot be removed"]).address, *later);
}

#[test]
fn double_encryption_comes_in_place_together_with_the_first_key() {
    let azure = Simulator::start();
    let (mut tf, bus) = (azure.workspace(), service_bus("twice"));
    tf.config(bus.with(&premium_with_identity(""))).apply_leaving_a_diff();
    let key = key_block("keys/first", "infrastructure_encryption_enabled = true");
    tf.config(bus.with(&premium_with_identity(&key))).apply().writes.assert_are(&["PUT namespaces/*"]);
    assert_eq!(azure.get(&tf.id(&bus))["properties"]["encryption"]["requireInfrastructureEncryption"], true);
}

#[test]
fn a_key_that_another_resource_set_survives() {
    let azure = Simulator::start();
    let (mut tf, namespaces) = (azure.workspace(), both("foreign"));
    tf.config(each_with(&namespaces, &premium_with_identity(""))).apply_leaving_a_diff();
    let keys = json!([{"keyVaultUri": VAULT, "keyName": "one"}, {"keyVaultUri": VAULT, "keyName": "two"}]);
    let encryption =
        json!({"properties": {"encryption": {"keySource": "Microsoft.KeyVault", "keyVaultProperties": keys}}});
    namespaces.iter().for_each(|it| azure.patch(&tf.id(it), encryption.clone()));
    tf.assert_settled();

    tf.config(each_with(&namespaces, &premium_with_identity("capacity = 2"))).apply();
    for namespace in &namespaces {
        assert_holds(&azure.get(&tf.id(namespace)), encryption.clone());
        assert_eq!(azure.get(&tf.id(namespace))["sku"]["capacity"], 2);
    }
}

#[test]
fn a_key_that_azure_would_not_take_is_refused_at_plan() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    assert_refused(
        &mut tf,
        service_bus,
        &[
            (&(identity("UserAssigned") + &key_block("keys/one", "")), &["customer_managed_key", "Premium"]),
            (&premium_with_identity(&key_block("secrets/one", "")), &["key_vault_key_id", "/keys/"]),
        ],
    );
    let unassigned = [PREMIUM, &identity("SystemAssigned"), &key_block("keys/one", "")].concat();
    assert_refused(&mut tf, service_bus, &[(&unassigned, &["identity_id", "identity_ids"])]);
}
