//! Newer azurerms: the 5.0 code that the build of 4.74 holds, and a schema that azfix does not know.

use std::fs;

use acceptance_tests::declare::{api_management, private_endpoint, profile};
use acceptance_tests::harness::Tool;
use aws_lc_rs::digest::{SHA256, digest};

use crate::exec::support::{address, initialized, simulator};

#[test]
#[ignore = "needs azurerm"]
fn each_version_has_its_own_schema_and_its_own_default_for_registering() {
    let (azure, endpoint, service) = (simulator(), private_endpoint("db"), api_management("api"));
    let mut tf = initialized(&azure, Tool::OPENTOFU_1_11, &[&endpoint, &service.and("protocols {}")]);
    // This fills the cache with the schema of 4.
    tf.file("azurerm.tf", "provider \"azurerm\" {\nfeatures {}\n}").try_validate().assert_success();

    azure.unregister("Microsoft.Network");
    let run = tf.azurerm_5_mode(true).try_apply();
    run.assert_error_on(&address(&endpoint), &["MissingSubscriptionRegistration"]);
    run.writes.matching("POST", "register").assert_none();
    assert_eq!(tf.state(&address(&service))["protocols"], serde_json::json!([{"http2_enabled": false}]));

    let run = tf.env("ARM_RESOURCE_PROVIDER_REGISTRATIONS", "core").apply_leaving_a_diff();
    run.writes.only("POST", "Microsoft.Network/register");
    run.assert_no_warnings();
    tf.without_exec().assert_settled();
}

#[test]
#[ignore = "needs azurerm"]
fn a_type_with_an_unknown_identity_is_left_to_azurerm_with_a_warning() {
    let (azure, endpoint) = (simulator(), private_endpoint("db"));
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&endpoint, &profile("web")]);
    tf.try_validate().assert_success().assert_no_warnings();

    // The cache is a hash and then the schemas, of which the identities come last.
    let cache = tf.path(".terraform/azfix/registry.terraform.io/hashicorp/azurerm/schema");
    let mut schemas = fs::read(&cache).unwrap().split_off(32);
    let entry = schemas.windows(25).rposition(|it| it == b"azurerm_private_endpoint\x12").unwrap();
    let attribute = entry + schemas[entry..].windows(15).position(|it| it == b"subscription_id").unwrap();
    schemas[attribute] = b'x';
    fs::write(cache, [digest(&SHA256, &schemas).as_ref(), &schemas].concat()).unwrap();

    let run = tf.try_validate().assert_success();
    let warning = run.assert_warning(&["azfix leaves azurerm_private_endpoint to azurerm"]);
    assert_eq!((warning.address, run.warnings.len()), (address(&endpoint), 1));
}
