//! The four resources that are a part of another's object. Each scenario starts from the reference page's example.

use serde_json::{Value, json};

use super::examples::example;
use crate::harness::{Certificate, Run, assert_holds};
use crate::{Context, Workspace};

scenarios! {
    an_endpoint_joins_and_leaves_a_security_group: Cheap,
    an_event_hubs_key_is_set_and_changed_and_outlives_its_resource: Premium,
    a_service_bus_key_is_set_and_changed_and_outlives_its_resource: Premium,
    a_custom_domain_comes_and_goes_and_its_certificate_is_renewed: Apim,
}

/// A workspace with the example of this type, and the address of its resource of that type.
fn example_of(cx: &Context, kind: &str) -> (Workspace, String) {
    let mut tf = cx.workspace();
    tf.config(example(&format!("resources/azfix_{kind}/resource.tf")));
    (tf, format!("azfix_{kind}.example"))
}

/// Forgets the resource and imports it again, which must give the same state.
fn assert_imports(tf: &Workspace, address: &str) {
    let (id, before) = (tf.id(address), tf.state(address));
    tf.run(&["state", "rm", address]).assert_success();
    tf.import(address, &id);
    assert_eq!(tf.state(address), before);
}

fn destroy_only(tf: &Workspace, address: &str) -> Run {
    tf.run(&["apply", "-destroy", "-json", "-auto-approve", "-target", address]).assert_success()
}

pub fn an_endpoint_joins_and_leaves_a_security_group(cx: &Context) {
    let (mut tf, address) = example_of(cx, "private_endpoint_application_security_group_association");
    let [web, api] = ["web", "api"].map(|name| cx.id(&format!("Microsoft.Network/applicationSecurityGroups/{name}")));
    [&web, &api].iter().for_each(|group| cx.arm.put(group, json!({"location": cx.prerequisites.location})));
    tf.var("security_group_id", web.as_str()).apply().assert_no_warnings();
    let endpoint = tf.id("azfix_private_endpoint.guarded");
    let groups = || {
        let stored = cx.arm.get(&endpoint)["properties"]["applicationSecurityGroups"].take();
        let ids = stored.as_array().into_iter().flatten().filter_map(|group| group["id"].as_str());
        ids.map(str::to_lowercase).collect::<Vec<_>>()
    };
    assert_eq!((tf.id(&address), groups()), (format!("{endpoint}|{web}"), vec![web.to_lowercase()]));
    assert_imports(&tf, &address);

    tf.var("security_group_id", api.as_str()).apply().writes.assert_are(&["PUT privateEndpoints/*"; 2]);
    assert_eq!(groups(), [api.to_lowercase()]);
    destroy_only(&tf, &address).writes.assert_are(&["PUT privateEndpoints/*"]);
    assert_eq!(groups(), [""; 0]);
    tf.destroy();
}

/// Makes a vault whose keys `first` and `second` this identity may use, and gives their URLs.
fn keys_for(cx: &Context, stem: &str, identity: &Value) -> [String; 2] {
    let (vault, tenant) = (cx.id(&format!("Microsoft.KeyVault/vaults/{}", cx.name(stem))), &identity["tenantId"]);
    let rights = json!({"keys": ["get", "wrapKey", "unwrapKey"]});
    let properties = json!({
        "tenantId": tenant, "sku": {"family": "A", "name": "standard"},
        "accessPolicies": [{"tenantId": tenant, "objectId": identity["principalId"], "permissions": rights}],
        // A namespace takes a key only from a vault that cannot be purged.
        "enableSoftDelete": true, "softDeleteRetentionInDays": 7, "enablePurgeProtection": true,
    });
    cx.arm.put(&vault, json!({"location": cx.prerequisites.location, "properties": properties}));
    ["first", "second"].map(|name| {
        let key = format!("{vault}/keys/{name}");
        cx.arm.put(&key, json!({"properties": {"kty": "RSA"}}));
        cx.arm.get(&key)["properties"]["keyUri"].as_str().expect("the key has no URL").to_owned()
    })
}

fn assert_life_of_key(cx: &Context, mut tf: Workspace, address: &str, [first, second]: [String; 2], write: &str) {
    tf.var("key_id", first).apply().assert_no_warnings();
    let namespace = tf.id(address);
    let assert_key_is = |name: &str| {
        let encryption = json!({"keySource": "Microsoft.KeyVault", "keyVaultProperties": [{"keyName": name}]});
        assert_holds(&cx.arm.get(&namespace), json!({"properties": {"encryption": encryption}}));
    };
    assert_key_is("first");
    assert_imports(&tf, address);

    tf.var("key_id", second).apply().writes.assert_are(&[write]);
    let run = destroy_only(&tf, address);
    run.assert_warning(&["stays in Azure"]);
    run.writes.assert_none();
    assert_key_is("second");
    tf.destroy();
}

pub fn an_event_hubs_key_is_set_and_changed_and_outlives_its_resource(cx: &Context) {
    let (tf, address) = example_of(cx, "eventhub_namespace_customer_managed_key");
    let keys = keys_for(cx, "hubs", &cx.arm.get(&cx.prerequisites.identity_id)["properties"]);
    assert_life_of_key(cx, tf, &address, keys, "PATCH namespaces/*");
}

pub fn a_service_bus_key_is_set_and_changed_and_outlives_its_resource(cx: &Context) {
    let (mut tf, address) = example_of(cx, "servicebus_namespace_customer_managed_key");
    // The identity comes with the namespace, and needs its rights before the key is set.
    let namespace = "azfix_servicebus_namespace.encrypted";
    tf.var("key_id", "https://vault.example.com/keys/none");
    tf.run(&["apply", "-json", "-auto-approve", "-target", namespace]).assert_success();
    let keys = keys_for(cx, "bus", &cx.arm.get(&tf.id(namespace))["identity"]);
    assert_life_of_key(cx, tf, &address, keys, "PUT namespaces/*");
}

pub fn a_custom_domain_comes_and_goes_and_its_certificate_is_renewed(cx: &Context) {
    let (mut tf, address) = example_of(cx, "api_management_custom_domain");
    let [first, renewed] = [(); 2].map(|()| Certificate::new("*.example.com", "example"));
    let variable = |certificate: &Certificate| json!({"pfx": certificate.pfx, "password": "example"});
    tf.var("certificate", variable(&first)).apply().assert_no_warnings();
    let service = tf.id("azfix_api_management.branded");
    assert_eq!(tf.id(&address), format!("{service}/customDomains/default"));
    let assert_names_are = |names: Value| {
        assert_holds(&cx.arm.get(&service), json!({"properties": {"hostnameConfigurations": names}}));
    };
    let built_in = json!({"certificateSource": "BuiltIn"});
    assert_names_are(json!([built_in, {"certificate": {"thumbprint": first.thumbprint}}]));

    tf.var("certificate", variable(&renewed)).apply().writes.assert_are(&["PATCH service/*"]);
    assert_names_are(json!([built_in, {"certificate": {"thumbprint": renewed.thumbprint}}]));
    assert_eq!(tf.state(&address)["gateway"][0]["thumbprint"], renewed.thumbprint);

    destroy_only(&tf, &address).writes.assert_are(&["PATCH service/*"]);
    assert_names_are(json!([built_in]));
    tf.destroy();
}
