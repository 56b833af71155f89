//! Access keys, and planning without the right to read them.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{api_management, block, each_with, event_hubs};
use acceptance_tests::harness::assert_holds;
use acceptance_tests::scenarios::namespaces::both;
use serde_json::{Value, json};

const VALIDATION_KEY: &str = "c2lnbmluZy1rZXk=";

/// Both namespaces and an API Management service, each with every kind of secret that it can have.
fn everything_with_secrets() -> String {
    let key = format!("validation_key = {VALIDATION_KEY:?}");
    let delegation = block("delegation", &["subscriptions_enabled = true", r#"url = "https://example.com""#, &key]);
    each_with(&both("keys"), "") + &api_management("keys").with(&(delegation + "tenant_access { enabled = true }"))
}

#[test]
fn a_reader_gets_an_empty_plan_a_warning_and_the_earlier_secrets() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    tf.config(everything_with_secrets()).apply();
    let before = tf.instances();

    azure.reader_only(true);
    let plan = tf.plan();
    for change in &plan.assert_empty().changes {
        let is_warned = plan
            .run
            .warnings
            .iter()
            .any(|it| it.address == change.address && it.mentions(&["403", "store_access_keys"]));
        assert!(is_warned, "expected a warning for {}, but {}", change.address, plan.run);
        assert_eq!(change.after, before[&change.address]["attributes"]);
    }

    let [hubs, _] = both("keys");
    let run = tf
        .config(everything_with_secrets() + &hubs.data() + &api_management("keys").data())
        .try_plan()
        .assert_success();
    assert!(run.warnings.iter().any(|it| it.address == hubs.data_address()), "{run}");
}

#[test]
fn keys_can_be_kept_out_of_state() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let ([hubs, bus], service) = (both("keys"), api_management("keys"));
    tf.config([everything_with_secrets(), hubs.data(), bus.data(), service.data()].concat()).apply();
    let pointers =
        [(&hubs, "/default_primary_key"), (&bus, "/default_secondary_key"), (&service, "/tenant_access/0/primary_key")];
    let secrets = pointers.map(|(it, pointer)| tf.state(it).pointer(pointer).and_then(Value::as_str).map(String::from));

    let run = tf.provider("store_access_keys = false").apply();
    run.requests.matching("POST", "listKeys").assert_none();
    run.requests.matching("POST", "listSecrets").assert_none();
    run.writes.assert_none();
    for secret in secrets {
        assert!(!tf.read("terraform.tfstate").contains(&secret.expect("the key was in state")));
    }

    azure.reader_only(true);
    tf.assert_settled().assert_no_warnings();
}

#[test]
fn keys_that_cannot_be_listed_do_not_block_the_plan_that_repairs_that() {
    let azure = Simulator::start_with(|it| it.list_keys_without_local_auth = false);
    let (mut tf, hubs) = (azure.workspace(), event_hubs("locked"));
    tf.config(hubs.with("local_authentication_enabled = false")).apply().assert_warning(&["access keys"]);
    assert!(!tf.is_tainted(&hubs));

    tf.config(hubs.with("")).apply();
    tf.apply_leaving_a_diff().assert_no_warnings();
    let key = tf.state(&hubs)["default_primary_key"].take();
    assert!(key.as_str().is_some_and(|key| !key.is_empty()));

    azure.delete(&format!("{}/authorizationRules/RootManageSharedAccessKey", tf.id(&hubs)));
    tf.apply().assert_warning(&["access keys", "404"]);
    assert_eq!(tf.state(&hubs)["default_primary_key"], key);
}

#[test]
fn a_paired_namespace_has_connection_strings_for_its_alias() {
    let azure = Simulator::start();
    let (mut tf, hubs) = (azure.workspace(), event_hubs("paired"));
    tf.config(hubs.with("")).apply_leaving_a_diff();
    let id = tf.id(&hubs);
    azure.put(&format!("{id}/disasterRecoveryConfigs/alias"), json!({"properties": {}}));

    tf.config(hubs.with("") + &hubs.data()).apply().writes.assert_none();
    let keys = azure.send("POST", &format!("{id}/authorizationRules/RootManageSharedAccessKey/listKeys"), Value::Null);
    let expected = json!({
        "default_primary_connection_string_alias": keys["aliasPrimaryConnectionString"],
        "default_secondary_connection_string_alias": keys["aliasSecondaryConnectionString"],
    });
    assert_holds(&tf.state(&hubs), expected.clone());
    assert_holds(&tf.state(&hubs.data_address()), expected);
}
