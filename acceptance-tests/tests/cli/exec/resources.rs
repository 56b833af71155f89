//! azfix's types under azurerm's schema.

use acceptance_tests::declare::{
    api_management, event_hubs, external_endpoint, private_endpoint, profile, service_bus,
};
use acceptance_tests::harness::{Action, Tool};
use acceptance_tests::simulator::{Busy, POLICY_ZONE_GROUP, Refusal};
use serde_json::json;

use crate::exec::support::{address, declare, initialized, simulator};

#[test]
#[ignore = "needs azurerm"]
fn an_endpoint_loses_its_last_tag_keeps_a_policys_zone_group_and_is_replaced_when_tainted() {
    let (azure, endpoint) = (simulator(), private_endpoint("db"));
    // The oldest CLI, which has neither identities nor an optional schema call.
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_5, &[&endpoint.tags("team = \"red\"")]);
    tf.apply_leaving_a_diff();
    let (at, id) = (address(&endpoint), tf.id(&address(&endpoint)));
    let zones = json!([{"name": "zone", "properties": {"privateDnsZoneId": azure.prerequisites().dns_zone_id}}]);
    let group = format!("{id}/privateDnsZoneGroups/{POLICY_ZONE_GROUP}");
    azure.put(&group, json!({"properties": {"privateDnsZoneConfigs": zones}}));
    let status = "/properties/privateLinkServiceConnections/0/properties/privateLinkServiceConnectionState/status";
    azure.edit(&id, |endpoint| *endpoint.pointer_mut(status).unwrap() = json!("Disconnected"));

    let run = declare(&mut tf, &[&endpoint]).apply_leaving_a_diff();
    run.writes.assert_are(&["PATCH tags/default"]);
    // azurerm's schema has no place for the status.
    run.assert_warning_on(&at, &["Disconnected"]);
    assert_eq!(azure.get(&id)["tags"]["team"], json!(null));
    assert_eq!(tf.state(&at)["private_dns_zone_group"], json!([]));
    assert!(azure.find(&group).is_some());

    tf.run(&["taint", &at]).assert_success();
    let writes = tf.apply().writes.matching("*", "privateEndpoints/*");
    writes.assert_are(&["DELETE privateEndpoints/*", "PUT privateEndpoints/*"]);
}

#[test]
#[ignore = "needs azurerm"]
fn computed_blocks_are_filled_in_and_removing_one_leaves_azure_alone() {
    let (azure, service, hubs, bus) = (simulator(), api_management("api"), event_hubs("hubs"), service_bus("bus"));
    let key = format!("output \"key\" {{\nsensitive = true\nvalue = {}.tenant_access[0].primary_key\n}}", &*service);
    let firewall = "network_rulesets {\ndefault_action = \"Deny\"\nip_rule { ip_mask = \"203.0.113.0/24\" }\n}";
    let switches = "protocols { http2_enabled = true }\nsecurity { backend_tls11_enabled = true }";
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&service.and(switches), &hubs.and(firewall), &bus, &key]);
    let features = "features {\napi_management { purge_soft_delete_on_destroy = false }\n}";
    tf.file(
        "azurerm.tf",
        &format!("provider \"azurerm\" {{\n{features}\nresource_provider_registrations = \"none\"\n}}"),
    );
    tf.apply_leaving_a_diff();
    let secrets = format!("{}/tenant/access/listSecrets", tf.id(&address(&service)));
    assert_eq!(tf.output("key"), azure.send("POST", &secrets, json!(null))["primaryKey"]);
    let rules = tf.state(&address(&hubs))["network_rulesets"].take();
    assert_eq!((&rules[0]["ip_rule"][0]["action"], &rules[0]["virtual_network_rule"]), (&json!("Allow"), &json!([])));

    // azurerm also keeps a protocol switch that is omitted from its block.
    let edited = [
        service.and("security {}").tags("a = 1"),
        hubs.tags("a = 1"),
        bus.and("public_network_access_enabled = false"),
    ];
    let run = declare(&mut tf, &[&edited[0], &edited[1], &edited[2], &key]).apply();
    assert_eq!(run.writes.len(), 3, "{run}");
    assert_eq!(run.writes.only("PATCH", "service/*").body, json!({"tags": {"a": "1"}}));
    run.assert_no_warnings();
    assert_eq!(tf.state(&address(&service))["protocols"][0]["http2_enabled"], true);
    assert_eq!(tf.state(&address(&hubs))["network_rulesets"], rules);
    assert_eq!(tf.state(&address(&bus))["network_rule_set"][0]["public_network_access_enabled"], false);

    let run = tf.destroy();
    run.writes.only("DELETE", "service/*");
    run.writes.matching("DELETE", "deletedservices/*").assert_none();
    assert!(tf.instances().is_empty());
}

#[test]
#[ignore = "needs azurerm"]
fn what_azurerm_accepts_is_only_a_warning_unless_it_would_do_harm() {
    let azure = simulator();
    let web = profile("web").tags("\"cost center\" = 1");
    let inflating = event_hubs("inflating").and("auto_inflate_enabled = true");
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&web, &inflating]);
    let plan = tf.plan();
    plan.assert_action(&address(&web), Action::Create);
    plan.run.assert_warning_on(&address(&web), &["cost center"]);
    plan.run.assert_warning_on(&address(&inflating), &["maximum_throughput_units"]);

    let open = event_hubs("open").and("network_rulesets { default_action = \"Deny\" }");
    declare(&mut tf, &[&open]).try_plan().assert_error_on(&address(&open), &["leaving the namespace open"]);

    // azfix by itself takes an enum in any letter case, which a colleague's azurerm would refuse.
    let lower_case = event_hubs("lower").and("sku = \"standard\"");
    let heavy = external_endpoint("heavy", &web).and("weight = 5000");
    let run = declare(&mut tf, &[&web, &lower_case, &heavy]).try_validate();
    run.assert_error_on(&address(&lower_case), &["expected sku to be one of"]);
    run.assert_error_on(&address(&heavy), &["expected weight to be in the range"]);
    assert_eq!(run.errors.len(), 2, "{run}");
}

#[test]
#[ignore = "needs azurerm"]
fn a_stopped_create_is_finished_by_the_next_apply() {
    let (azure, hubs) = (simulator(), event_hubs("hubs"));
    let firewall = "network_rulesets {\ndefault_action = \"Deny\"\nip_rule { ip_mask = \"203.0.113.0/24\" }\n}";
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&hubs.and(firewall)]);
    let held = azure.on("PUT", "namespaces/*").hold_operation();
    let apply = tf.start_apply();
    azure.wait_for(2, "GET", "namespaces/*");
    held.wait_until_hit();
    apply.interrupt();
    apply.wait();
    assert!(!tf.is_tainted(&address(&hubs)));

    // Without a refresh, only private state knows what is left.
    held.release();
    let run = tf.run(&["apply", "-json", "-auto-approve", "-refresh=false"]).assert_success();
    run.writes.assert_are(&["PUT networkRuleSets/default"]);
    tf.assert_settled();
}

/// The fifth fix, a tag edit on an endpoint to a geo-replicated cache, is in `cargo peers exec`.
#[test]
#[ignore = "needs azurerm"]
fn the_fixes_apply() {
    let (azure, web, endpoint) = (simulator(), profile("web"), private_endpoint("db"));
    let (hubs, site) = (event_hubs("hubs"), external_endpoint("site", &web));
    let mut tf = initialized(&azure, Tool::OPENTOFU_1_11, &[]);
    let example = include_str!("../../../../examples/api-management-addresses/main.tf");
    let service = format!("{example}\nvariable \"move\" {{ default = false }}");
    azure.occupy_subnet(&azure.prerequisites().subnet_id, Refusal::InOperation, Busy::ForLooks(1));
    let writes = declare(&mut tf, &[&service, &web, &site, &hubs, &endpoint]).apply_leaving_a_diff().writes;
    assert_eq!(writes.matching("PUT", "privateEndpoints/*").len(), 2);
    assert_eq!(writes.only("PUT", "namespaces/*").body["properties"]["zoneRedundant"], true);
    let before = tf.output("backend_addresses");

    let web = web.and("profile_status = \"Disabled\"");
    let writes = declare(&mut tf, &[&service, &web, &site, &hubs, &endpoint]).var("move", true).apply().writes;
    assert_eq!(writes.len(), 2, "{writes}");
    assert_eq!(
        writes.only("PATCH", "trafficManagerProfiles/*").body["properties"],
        json!({"profileStatus": "Disabled"})
    );
    let addresses = azure.get(&tf.id("azurerm_api_management.example"))["properties"]["privateIPAddresses"].take();
    assert!(tf.output("backend_addresses") == addresses && addresses != before);

    // An object that exists is not adopted, and the advice suits a configuration without azfix.
    tf.run(&["state", "rm", &address(&hubs)]).assert_success();
    let refusal = tf.try_apply().assert_error_on(&address(&hubs), &["to = azurerm_eventhub_namespace.this"]);
    assert!(!refusal.detail.contains("provider ="), "{refusal}");
}

#[test]
#[ignore = "needs azurerm"]
fn a_zone_group_that_azurerm_applied_is_deleted_and_a_create_that_timed_out_is_kept() {
    let (azure, endpoint) = (simulator(), private_endpoint("db"));
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&endpoint.in_dns("dns")]);
    tf.without_exec().apply_leaving_a_diff();

    let rules = "network_rule_set {\ndefault_action = \"Deny\"\nip_rules = [\"192.0.2.1\"]\n}";
    let bus = service_bus("slow").and(rules).and("lifecycle { ignore_changes = [network_rule_set] }");
    let bus = bus.timeout("create", "3s");
    let held = azure.on("PUT", "namespaces/*").times(1).hold_operation();
    declare(tf.with_exec(), &[&endpoint, &bus]).try_apply().assert_error(&["timed out"]);
    assert_eq!(azure.arm().zone_group(&tf.id(&address(&endpoint))), None);

    held.release();
    tf.try_plan().assert_error(&["terraform untaint"]);
    tf.run(&["untaint", &address(&bus)]).assert_success();
    tf.apply_leaving_a_diff().writes.matching("DELETE", "*").assert_none();
    let rules = azure.get(&format!("{}/networkRuleSets/default", tf.id(&address(&bus))))["properties"].take();
    assert_eq!([&rules["defaultAction"], &rules["publicNetworkAccess"]], ["Deny", "Enabled"]);
}
