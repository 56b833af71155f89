//! API Management's ciphers, regions, tenant access and public access.

use azfix::value::Value;
use serde_json::json;

use crate::cases::{APIM, Case};
use crate::rig::{Action, Subject, assert_warns, denial, paused};

const SWITCHES: &str = "/properties/customProperties";
const CIPHER: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.Security.Ciphers.TLS_RSA_WITH_AES_128_CBC_SHA";
const ACCESS: &str = "/properties/publicNetworkAccess";

fn plain(sku: &str) -> Subject {
    let mut it = Subject::new(APIM);
    it.set(&json!({
        "sku_name": sku, "virtual_network_type": null, "virtual_network_configuration": [], "security": [],
        "tenant_access": [], "delegation": [],
    }));
    it
}

fn closed_v2() -> Subject {
    let mut it = plain("StandardV2_1");
    it.set(&json!({"public_network_access_enabled": false}));
    it
}

#[test]
fn a_cipher_that_azure_does_not_list_is_on_until_a_declared_block_turns_it_off() {
    paused(async {
        let mut it = plain("Developer_1");
        it.converge().await;
        // As a service from the portal has it.
        it.azure.patch(&it.id, json!({"properties": {"customProperties": {}}}));
        it.import().await;
        it.assert_plans(Action::Keep).await;
        it.set(&json!({"security": [{"tls_rsa_with_aes128_cbc_sha_ciphers_enabled": false}]})).converge().await;
        assert_eq!(it.live(SWITCHES)[CIPHER], "False");

        it.hide(SWITCHES, CIPHER);
        it.assert_plans(Action::Update).await;
        assert_eq!(it.state("/security/0/tls_rsa_with_aes128_cbc_sha_ciphers_enabled"), true);
    });
}

#[test]
fn a_tier_whose_ciphers_are_fixed_takes_a_security_block() {
    for sku in ["StandardV2_1", "Consumption_0"] {
        paused(plain(sku).set(&json!({"security": [{"backend_tls11_enabled": true}]})).converge());
    }
}

#[test]
fn tenant_access_has_its_identifier() {
    assert_eq!(paused(Subject::created(APIM)).state("/tenant_access/0/tenant_id"), "access");
}

#[test]
fn a_v2_service_is_created_open_and_closed_in_the_same_apply() {
    paused(async {
        let mut it = closed_v2();
        assert_warns(&it.plan().await.1, "and then closes it");
        it.converge().await;
        it.writes().assert_are(&["PUT service/*", "PATCH service/*"]);
        assert_eq!(it.live(ACCESS), "Disabled");
    });
}

#[test]
fn a_service_that_could_be_neither_closed_nor_deleted_is_tainted() {
    for (status, code) in [(403, "RequestDisallowedByPolicy"), (500, "InternalServerError")] {
        paused(async {
            let mut it = closed_v2();
            let error = acceptance_tests::simulator::arm_error(code, "No.");
            it.azure.on("PATCH|DELETE", "service/*").answer(status, error);
            it.apply().await.assert_error(&[code, "could not shut the new service"]);
            assert!(it.core.is_tainted);
            assert_eq!(it.state("/public_network_access_enabled"), true);
        });
    }
}

#[test]
fn after_a_stop_at_any_request_the_next_apply_closes_the_service() {
    for refreshes in [true, false] {
        let mut left_open = 0;
        for nth in 1.. {
            let mut it = closed_v2();
            let was_stopped = paused(async {
                let Some(said) = it.apply_until_request(nth).await else { return false };
                if it.exists() && it.live(ACCESS) == "Enabled" {
                    left_open += 1;
                    assert_warns(&said, "write `public_network_access_enabled`");
                }
                let said = if refreshes { it.apply().await } else { it.apply_unrefreshed().await };
                it.assert_kept(&said);
                assert_eq!(it.live(ACCESS), "Disabled");
                it.assert_settled().await;
                true
            });
            if !was_stopped {
                break;
            }
        }
        assert!(left_open > 0);
    }
}

#[test]
fn a_region_whose_name_is_unknown_may_keep_its_capacity() {
    let case = Case::new("api_management");
    let regions = json!({"sku_name": "Premium_2", "additional_location": [{"location": "northeurope"}]});
    let (core, mut config) = (case.core(), case.config(&case.first_with(regions)));
    let prior = core.plan_from(&Value::Null, &config).planned.without_unknowns();
    let mut region = config["additional_location"][0].clone();
    region.set("location", Value::Unknown);
    config.set("additional_location", Value::List(vec![region]));
    assert_eq!(core.plan_from(&prior, &config).planned["additional_location"][0]["capacity"], Value::Unknown);
}

#[test]
fn a_new_v2_service_that_cannot_be_closed_is_deleted_again() {
    let mut it = Subject::new(APIM);
    it.set(&json!({
        "sku_name": "StandardV2_1", "public_network_access_enabled": false, "virtual_network_type": null,
        "virtual_network_configuration": [], "security": [], "tenant_access": [], "delegation": [],
    }));
    it.azure.on("PATCH", &it.id).answer(403, denial());
    paused(it.apply()).assert_error(&["RequestDisallowedByPolicy", "deleting it"]);
    assert!(!it.exists() && it.core.state.is_null());
    it.writes().only("DELETE", "deletedservices/*");
}
