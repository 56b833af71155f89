//! The rest of the provider block: azurerm's arguments, the registration of resource providers, and azfix's variables.

use acceptance_tests::declare::event_hubs;
use acceptance_tests::harness::Run;
use acceptance_tests::simulator::arm_error;
use acceptance_tests::{Simulator, Workspace};
use serde_json::json;

use super::{ONE_READ, read, signed_in, without_credentials};

#[test]
fn validate_needs_no_credentials_and_sends_nothing() {
    let azure = Simulator::start();
    let mut tf = without_credentials(&azure);
    tf.unset_env("ARM_SUBSCRIPTION_ID").unset_env("ARM_TENANT_ID").unset_env("ARM_CLIENT_ID");
    tf.example("busy-subnet").try_validate().assert_success().requests.assert_none();
    tf.provider(r#"subscription_id = "production""#).try_validate().assert_error(&["subscription_id", "GUID"]);
}

#[test]
fn a_renamed_azurerm_block_is_accepted_with_all_its_features() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let block = include_str!("azurerm_4.tf").split_once("provider \"azurerm\" {").unwrap().1;
    let run = signed_in(tf.config(ONE_READ).provider(block.trim_end().strip_suffix('}').unwrap()));
    run.assert_no_warnings();
    let request = read(&run);
    assert!(request.header("user-agent").unwrap().ends_with("pid-00000000-0000-4000-8000-000000000000"));
    assert_eq!(request.header("x-ms-correlation-request-id"), None);
}

#[test]
fn a_resource_provider_is_registered_when_azure_asks_unless_that_is_turned_off() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    tf.example("busy-subnet");
    azure.unregister("Microsoft.Network");
    let none = r#"resource_provider_registrations = "none""#;
    for off in [none, "skip_provider_registration = true"] {
        let run = tf.var("endpoint_count", 1).provider(off).try_apply();
        run.assert_error(&["MissingSubscriptionRegistration", "Microsoft.Network"]);
        run.writes.assert_are(&["PUT privateEndpoints/*"]);
    }

    let excepted = format!("{none}\nresource_providers_to_register = [\"Microsoft.Network\"]");
    let legacy = none.replace("none", "legacy");
    for (count, on) in [(1, ""), (2, &excepted), (3, &legacy)] {
        azure.unregister("Microsoft.Network");
        let Run { writes, warnings, .. } = tf.var("endpoint_count", count).provider(on).apply_leaving_a_diff();
        let told = warnings.iter().filter(|it| it.mentions(&["has registered", "Microsoft.Network"]));
        assert_eq!(told.count(), usize::from(on.is_empty()), "only the default warns");
        writes.assert_are(&["PUT privateEndpoints/*", "POST Microsoft.Network/register", "PUT privateEndpoints/*"]);
    }
}

#[test]
fn the_correlation_id_may_be_given() {
    const VARIABLE: &str = "ARM_CORRELATION_REQUEST_ID";
    const ID: &str = "c0ffee00-0000-4000-8000-000000000001";
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let sent = |tf: &Workspace| read(&signed_in(tf)).header("x-ms-correlation-request-id").map(String::from);
    assert_eq!(sent(tf.config(ONE_READ).env(VARIABLE, ID)).as_deref(), Some(ID));
    tf.env(VARIABLE, "two\nlines").try_plan().assert_error(&[VARIABLE, "GUID"]);
    assert_eq!(sent(tf.provider("disable_correlation_request_id = true")), None);
}

#[test]
fn unknown_arguments_that_play_no_part_in_signing_in_block_no_read_and_register_nothing() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    tf.config(format!("{ONE_READ}\nresource \"terraform_data\" \"later\" {{}}")).provider(
        r#"partner_id                      = terraform_data.later.id
           storage_use_azuread             = terraform_data.later.id == ""
           disable_correlation_request_id  = terraform_data.later.id == ""
           skip_provider_registration      = terraform_data.later.id != ""
           resource_providers_to_register  = [terraform_data.later.id]"#,
    );
    signed_in(&tf);

    let unregistered = arm_error("MissingSubscriptionRegistration", "Not registered for 'Microsoft.Network'.");
    azure.on("GET", "trafficManagerGeographicHierarchies/default").answer(409, unregistered);
    let run = tf.try_plan();
    run.assert_error(&["MissingSubscriptionRegistration"]);
    run.writes.assert_none();
}

#[test]
fn azfixs_own_arguments_may_be_variables() {
    let azure = Simulator::start();
    let (mut tf, hubs) = (azure.workspace(), event_hubs("hubs"));
    tf.env("AZFIX_STORE_ACCESS_KEYS", "false").env("AZFIX_IGNORE_TAGS_KEY_PREFIXES", "audit-;policy-");
    tf.declare([&hubs]).apply_leaving_a_diff().requests.matching("POST", "listKeys").assert_none();
    azure.edit(&tf.id(&hubs), |it| it["tags"] = json!({"policy-owner": "them"}));
    tf.assert_settled();

    tf.provider("store_access_keys = true").try_plan().assert_success().requests.only("POST", "listKeys");
    tf.env("AZFIX_ALLOW_TRAFFIC_MANAGER_PUT", "yes");
    tf.try_plan().assert_error(&["AZFIX_ALLOW_TRAFFIC_MANAGER_PUT", "true or false"]);
}
