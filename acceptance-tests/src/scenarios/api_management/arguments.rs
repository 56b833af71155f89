//! The service's plain arguments, what a new service is left with, and the data source.

use serde_json::json;

use crate::Context;
use crate::declare::{api_management, identity, in_network};
use crate::harness::assert_holds;

scenarios! {
    each_plain_argument_is_set_changed_and_removed: Apim,
    a_new_service_has_no_samples_and_no_open_sign_up: Apim,
    the_data_source_gives_what_azure_has: Apim,
    consumption_can_ask_for_client_certificates: Apim,
}

pub fn each_plain_argument_is_set_changed_and_removed(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("plain"));
    let set = r#"
        notification_sender_email = "one@example.com"
        min_api_version           = "2019-12-01"
        tags                      = { team = "red" }
    "#;
    let changed = r#"
        publisher_name            = "Another"
        publisher_email           = "another@example.com"
        notification_sender_email = "two@example.com"
        min_api_version           = "2021-08-01"
        tags                      = { team = "blue" }
    "#;
    tf.config(service.with(&(identity("SystemAssigned") + set))).apply();
    let id = tf.id(&service);
    let principal = tf.state(&service)["identity"][0]["principal_id"].take();
    let stored = json!({
        "sku": {"name": "Developer", "capacity": 1}, "tags": {"team": "red"},
        "identity": {"type": "SystemAssigned", "principalId": principal},
        "properties": {
            "publisherName": "Example", "publisherEmail": "apis@example.com",
            "notificationSenderEmail": "one@example.com", "apiVersionConstraint": {"minApiVersion": "2019-12-01"},
        },
    });
    assert_holds(&cx.arm.get(&id), stored);

    tf.config(service.with(&(identity("SystemAssigned, UserAssigned") + changed)));
    tf.apply().writes.assert_are(&["PATCH service/*"]);
    let stored = json!({
        "tags": {"team": "blue"}, "identity": {"type": "SystemAssigned, UserAssigned", "principalId": principal},
        "properties": {
            "publisherName": "Another", "publisherEmail": "another@example.com",
            "notificationSenderEmail": "two@example.com", "apiVersionConstraint": {"minApiVersion": "2021-08-01"},
        },
    });
    assert_holds(&cx.arm.get(&id), stored);

    tf.config(service.with("")).apply().writes.assert_are(&["PATCH service/*"]);
    // As in azurerm, an omitted sender is Azure's to choose, so it stays.
    let properties =
        json!({"notificationSenderEmail": "two@example.com", "apiVersionConstraint": {"minApiVersion": null}});
    assert_holds(&cx.arm.get(&id), json!({"tags": {}, "identity": null, "properties": properties}));

    let unset = r#"
        location                   = upper(var.location)
        sku_name                   = "developer_1"
        virtual_network_type       = null
        client_certificate_enabled = false
        gateway_disabled           = false
        min_api_version            = ""
        public_ip_address_id       = ""
        zones                      = []
        tags                       = {}
        custom_properties          = {}
    "#;
    tf.config(service.with(unset)).assert_settled();
}

pub fn a_new_service_has_no_samples_and_no_open_sign_up(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("fresh"));
    tf.config(service.with("")).apply().assert_no_warnings();
    let id = tf.id(&service);
    for samples in ["apis", "products"] {
        assert_eq!(json!(cx.arm.list(&format!("{id}/{samples}"))), json!([]));
    }
    assert_eq!(cx.arm.get(&format!("{id}/portalsettings/signup"))["properties"]["enabled"], false);

    // From now on these are someone else's.
    cx.arm.put(&format!("{id}/products/own"), json!({"properties": {"displayName": "Own"}}));
    cx.arm.edit(&format!("{id}/portalsettings/signup"), |it| it["properties"]["enabled"] = json!(true));
    tf.assert_settled();
    tf.config(service.with(r#"publisher_name = "Another""#)).apply().writes.assert_are(&["PATCH service/*"]);

    tf.destroy();
    assert_eq!(cx.arm.find(&id), None);
}

pub fn the_data_source_gives_what_azure_has(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("data"));
    let extra =
        "public_ip_address_id = var.public_ip_id\ntags = { team = \"red\" }\ntenant_access { enabled = true }\n";
    let body = [extra, &in_network("Internal", "var.apim_subnet_id"), &identity("SystemAssigned")].concat();
    tf.config(service.with(&body) + &service.data()).apply();

    let stored = cx.arm.get(&tf.id(&service));
    let properties = &stored["properties"];
    let expected = json!({
        "id": tf.id(&service), "location": cx.prerequisites.location, "sku_name": "Developer_1",
        "tags": {"team": "red"},
        "publisher_name": "Example", "publisher_email": "apis@example.com",
        "notification_sender_email": properties["notificationSenderEmail"],
        "public_ip_address_id": cx.prerequisites.public_ip_id,
        "public_ip_addresses": properties["publicIPAddresses"],
        "private_ip_addresses": properties["privateIPAddresses"],
        "gateway_url": properties["gatewayUrl"], "gateway_regional_url": properties["gatewayRegionalUrl"],
        "portal_url": properties["portalUrl"], "developer_portal_url": properties["developerPortalUrl"],
        "management_api_url": properties["managementApiUrl"], "scm_url": properties["scmUrl"],
        "identity": [{
            "type": "SystemAssigned",
            "principal_id": stored["identity"]["principalId"], "tenant_id": stored["identity"]["tenantId"],
        }],
        "additional_location": [], "tenant_access": tf.state(&service)["tenant_access"],
    });
    assert_holds(&tf.state(&service), expected.clone());
    assert_holds(&tf.state(&service.data_address()), expected);
    let built_in = json!([{"proxy": [{"host_name": format!("{}.azure-api.net", cx.name("data"))}]}]);
    assert_holds(&tf.state(&service.data_address())["hostname_configuration"], built_in);
}

pub fn consumption_can_ask_for_client_certificates(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("serverless"));
    for (given, stored) in [("true", true), ("null", false)] {
        let switches = format!("security {{ backend_tls11_enabled = {given} }}");
        tf.config(
            service.with(&format!("sku_name = \"Consumption_0\"\nclient_certificate_enabled = {given}\n{switches}")),
        );
        tf.apply().writes.assert_are(&["PUT|PATCH service/*"]);
        assert_eq!(cx.arm.get(&tf.id(&service))["properties"]["enableClientCertificate"], stored);
    }
}
