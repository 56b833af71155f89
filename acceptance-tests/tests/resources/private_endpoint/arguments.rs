//! What Azure holds, refuses and drops of a private endpoint's arguments.

use serde_json::json;

use crate::cases::ENDPOINT;
use crate::rig::{Action, Subject, assert_warns, paused};

/// An endpoint to a new object, such as `Microsoft.Storage/storageAccounts/files`.
fn endpoint_to(target: &str, subresources: &[&str]) -> Subject {
    let mut it = Subject::new(ENDPOINT);
    it.azure.put(&it.azure.id(target), json!({"location": "westeurope"}));
    it.config["private_service_connection"][0]["private_connection_resource_id"] = json!(it.azure.id(target));
    it.config["private_service_connection"][0]["subresource_names"] = json!(subresources);
    it
}

#[test]
fn two_subresources_are_refused_on_a_storage_account_and_doubted_elsewhere() {
    paused(async {
        let mut it = endpoint_to("Microsoft.Storage/storageAccounts/files", &["blob"]);
        it.converge().await;
        it.config["private_service_connection"][0]["subresource_names"] = json!(["blob", "file"]);
        it.apply().await.assert_error(&["subresource_names", "one endpoint for each"]);
        it.writes().assert_none();

        let (_, said) = endpoint_to("Microsoft.Web/sites/shop", &["sites", "sites-staging"]).plan().await;
        said.assert_success();
        assert_warns(&said, "subresource_names");
    });
}

#[test]
fn an_empty_subresource_name_stands_for_none() {
    paused(async {
        let mut it = endpoint_to("Microsoft.Network/privateLinkServices/partner", &[""]);
        it.set(&json!({"private_dns_zone_group": []})).converge().await;
        assert_eq!(it.live("/properties/manualPrivateLinkServiceConnections/0/properties/groupIds"), json!(null));
        it.import().await;
        it.assert_plans(Action::Keep).await;
    });
}

#[test]
fn an_edge_zone_compares_as_a_region_does() {
    paused(async {
        let mut it = Subject::new(ENDPOINT);
        it.set(&json!({"edge_zone": "Microsoft Los Angeles 1"})).converge().await;
        it.import().await;
        it.assert_plans(Action::Keep).await;
    });
}

#[test]
fn the_ids_that_an_import_finds_are_canonical() {
    paused(async {
        let mut it = endpoint_to("Microsoft.Cache/redis/sessions", &["redisCache"]);
        it.converge().await;
        it.import().await;
        let canonical = it.core.state.clone();
        let interface = canonical["network_interface"][0]["id"].text();
        for id in [it.id.as_str(), interface, &format!("{}/privateDnsZoneGroups/first", it.id)] {
            it.azure.edit(id, |object| {
                let respelled = object.to_string().replace("/resourceGroups/", "/resourcegroups/");
                let respelled = respelled.replace("Microsoft.Cache/redis", "microsoft.cache/Redis");
                *object = respelled.replace("/privateDnsZone", "/privatednszone").parse().unwrap();
            });
        }
        it.import().await;
        assert_eq!(it.core.state.to_json(), canonical.to_json());
    });
}
