//! The rest of the provider block: azurerm's arguments, and the registration of resource providers.

use acceptance_tests::Simulator;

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
    for (count, on) in [(1, ""), (2, &excepted)] {
        azure.unregister("Microsoft.Network");
        let writes = tf.var("endpoint_count", count).provider(on).apply().writes;
        writes.assert_are(&["PUT privateEndpoints/*", "POST Microsoft.Network/register", "PUT privateEndpoints/*"]);
    }
}
