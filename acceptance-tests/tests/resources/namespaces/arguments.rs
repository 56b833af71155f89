//! What Azure holds, refuses and drops of a namespace's arguments.

use serde_json::json;

use crate::cases::{Case, EVENT_HUBS, SERVICE_BUS};
use crate::rig::{Action, Subject, assert_warns, paused};

#[test]
fn a_key_that_the_system_identity_reads_needs_no_identity_id() {
    paused(async {
        let key = json!({"customer_managed_key": [{"key_vault_key_id": "https://vault.example.com/keys/bus"}]});
        let mut it = Subject::created_with(SERVICE_BUS, &key).await;
        assert_eq!(it.live("/properties/encryption/keyVaultProperties/0/identity"), json!(null));
        it.import_with_generated_configuration().await;
        it.set(&json!({"identity": []})).plan().await.1.assert_error(&["identity_id", "SystemAssigned"]);
    });
}

#[test]
fn deny_without_rules_is_refused_unless_azure_holds_it() {
    for (kind, block) in [(EVENT_HUBS, "network_rulesets"), (SERVICE_BUS, "network_rule_set")] {
        paused(async {
            let mut it = Subject::created(kind).await;
            it.set(&json!({block: [{"default_action": "Deny"}]})).plan().await.1.assert_error(&["with no rule"]);

            let rule_set = format!("{}/networkRuleSets/default", it.id);
            it.azure.edit(&rule_set, |rules| rules["properties"]["ipRules"] = json!([]));
            it.import_with_generated_configuration().await;
            assert_warns(&it.plan().await.1, "with no rule");
            it.set(&json!({"tags": {"team": "blue"}})).converge().await;
        });
    }
}

#[test]
fn a_geo_replicated_namespace_stays_on_its_cluster() {
    paused(async {
        let mut it = Subject::new(EVENT_HUBS);
        let [home, other] = ["home", "other"].map(|name| it.azure.id(&format!("Microsoft.EventHub/clusters/{name}")));
        it.set(&json!({"dedicated_cluster_id": home})).converge().await;
        it.hide("/properties", "clusterArmId");
        it.assert_plans(Action::Keep).await;

        // After a failover, the namespace's own region is the secondary.
        let locations = json!([
            {"locationName": "northeurope", "roleType": "Primary", "clusterArmId": other},
            {"locationName": "westeurope", "roleType": "Secondary", "clusterArmId": home},
        ]);
        it.azure.edit(&it.id, |namespace| namespace["properties"]["geoDataReplication"]["locations"] = locations);
        it.import().await;
        it.assert_plans(Action::Keep).await;
        it.set(&json!({"dedicated_cluster_id": other})).assert_plans(Action::Replace).await;
    });
}

#[test]
fn a_maximum_may_stay_while_auto_inflate_is_off() {
    paused(async {
        let mut it = Subject::new(EVENT_HUBS);
        for (is_on, maximum, stored) in [(false, 5, 0), (true, 5, 5), (false, 5, 0), (false, 6, 0), (true, 6, 6)] {
            it.set(&json!({"auto_inflate_enabled": is_on, "maximum_throughput_units": maximum}));
            assert_eq!(it.plan().await.1.warnings.contains("auto_inflate_enabled"), !is_on);
            it.converge().await;
            assert_eq!(it.live("/properties/maximumThroughputUnits"), stored);
        }
    });
}

#[test]
fn tls_1_3_is_set_and_kept_whichever_api_version_takes_it() {
    for (kind, needs_newer) in [(EVENT_HUBS, true), (EVENT_HUBS, false), (SERVICE_BUS, true), (SERVICE_BUS, false)] {
        paused(async {
            let mut it = Subject::new(kind);
            it.azure.behave(|behaviour| behaviour.tls_1_3_needs_newer_api = needs_newer);
            for (version, capacity) in [("1.3", 1), ("1.3", 2), ("1.2", 2), ("1.3", 2)] {
                it.set(&json!({"minimum_tls_version": version, "capacity": capacity})).converge().await;
                assert_eq!(it.live("/properties/minimumTlsVersion"), version);
            }
            assert_eq!(it.azure.requests().iter().any(|request| request.query.contains("2026-")), needs_newer);
        });
    }
}

#[test]
fn an_outdated_tls_version_gets_a_warning() {
    for kind in [EVENT_HUBS, SERVICE_BUS] {
        for (version, is_outdated) in [("1.0", true), ("1.1", true), ("1.2", false), ("1.3", false)] {
            let (_, said) = paused(Subject::new(kind).set(&json!({"minimum_tls_version": version})).plan());
            said.assert_success();
            assert_eq!(said.warnings.contains("minimum_tls_version"), is_outdated, "{version}");
        }
    }
}

#[test]
fn premium_with_no_units_warns_that_it_buys_one() {
    paused(async {
        let mut it = Subject::new(SERVICE_BUS);
        assert_warns(&it.set(&json!({"capacity": 0})).plan().await.1, "buys one");
        it.converge().await;
        assert_eq!(it.live("/sku/capacity"), 1);
    });
}

#[test]
fn a_maximum_below_the_inflated_capacity_is_refused_at_plan() {
    let case = Case::new("eventhub_namespace");
    let up_to =
        |units| case.config(&case.first_with(json!({"auto_inflate_enabled": true, "maximum_throughput_units": units})));
    paused(async {
        let mut core = case.core();
        core.apply(&up_to(10)).await.assert_success();
        case.azure.edit(&case.id(), |it| it["sku"]["capacity"] = json!(7));
        core.refresh().await.assert_success();
        core.apply(&up_to(5)).await.assert_error(&["`maximum_throughput_units` is below the 7 units"]);
        core.apply(&up_to(7)).await.assert_success();
    });
}
