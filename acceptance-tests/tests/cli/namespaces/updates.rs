//! What an update sends, what it leaves alone, and what state holds when it fails.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{block, each_with, event_hubs, identity, service_bus};
use acceptance_tests::harness::{Action, Tool, assert_holds};
use acceptance_tests::scenarios::namespaces::{PREMIUM, both, rule_set};
use acceptance_tests::simulator::{NamespaceReply, arm_error};
use serde_json::json;

const NAMESPACES: &str = "namespaces/*";
const OLD_TLS: &str = "minimum_tls_version = \"1.1\"\n";

#[test]
fn each_shape_of_answer_is_followed_to_its_end() {
    use NamespaceReply::{Activating, WithHeaders, WithoutHeaders};
    for (of_hubs, of_bus) in [(WithHeaders, Activating), (Activating, WithoutHeaders)] {
        let azure =
            Simulator::start_with(|it| (it.event_hubs_reply, it.service_bus_reply, it.polls) = (of_hubs, of_bus, 2));
        let (mut tf, namespaces) = (azure.workspace(), both("shape"));
        for (body, version) in [("", "1.2"), (OLD_TLS, "1.1")] {
            tf.config(each_with(&namespaces, body)).apply_leaving_a_diff();
            let ready = json!({"provisioningState": "Succeeded", "status": "Active", "minimumTlsVersion": version});
            namespaces.iter().for_each(|it| assert_holds(&azure.get(&tf.id(it))["properties"], ready.clone()));
        }
        let ids = namespaces.map(|it| tf.id(&it));
        tf.destroy();
        assert_eq!(ids.map(|id| azure.find(&id)), [None, None]);
    }
}

#[test]
fn a_tag_edit_sends_tags_alone_and_waits_out_a_busy_namespace() {
    let azure = Simulator::start();
    let (mut tf, namespaces) = (azure.workspace(), both("tags"));
    tf.config(each_with(&namespaces, r#"tags = { team = "red" }"#)).apply_leaving_a_diff();
    let [hubs, bus] = namespaces.each_ref().map(|it| tf.id(it));
    azure.on("PATCH", &hubs).times(1).answer(429, arm_error("429", "Namespace provisioning in transition."));
    let conflict = arm_error("Conflict", "Namespace update failed with conflict in backend.");
    azure.on("PATCH", &bus).times(1).answer(409, conflict);

    for (body, tags, writes) in [(r#"tags = { team = "blue" }"#, json!({"team": "blue"}), 4), ("", json!({}), 2)] {
        let run = tf.config(each_with(&namespaces, body)).apply();
        run.writes.assert_are(&vec!["PATCH namespaces/*"; writes]);
        run.writes.iter().for_each(|write| assert_eq!(write.body, json!({"tags": tags})));
        assert_eq!([&hubs, &bus].map(|id| azure.get(id)["tags"].take()), [tags.clone(), tags]);
    }
}

#[test]
fn fields_and_values_that_are_not_modelled_survive() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let [hubs, bus] = both("foreign");
    let config = |local_auth: bool, mask: &str| {
        let of_hubs =
            block("network_rulesets", &[r#"default_action = "Deny""#, &format!("ip_rule {{ ip_mask = {mask:?} }}")]);
        let of_bus = block("network_rule_set", &[r#"default_action = "Deny""#, &format!("ip_rules = [{mask:?}]")]);
        hubs.with(&format!("{of_hubs}local_authentication_enabled = {local_auth}"))
            + &bus.with(&format!("{of_bus}local_auth_enabled = {local_auth}"))
    };
    tf.config(config(true, "192.0.2.1")).apply_leaving_a_diff();
    let ids = [tf.id(&hubs), tf.id(&bus)];
    for id in &ids {
        azure.edit(id, |namespace| {
            namespace["properties"]["publicNetworkAccess"] = json!("SecuredByPerimeter");
            namespace["properties"]["minimumTlsVersion"] = json!("1.3");
            namespace["properties"]["alternateName"] = json!("kept");
        });
        azure.edit(&rule_set(id), |rules| rules["properties"]["unmodelled"] = json!("kept"));
    }
    tf.assert_settled();

    tf.config(config(false, "192.0.2.2")).apply();
    for id in &ids {
        let kept =
            json!({"publicNetworkAccess": "SecuredByPerimeter", "minimumTlsVersion": "1.3", "alternateName": "kept"});
        assert_holds(&azure.get(id)["properties"], kept);
        assert_eq!(azure.get(id)["properties"]["disableLocalAuth"], true);
        assert_holds(
            &azure.get(&rule_set(id))["properties"],
            json!({"unmodelled": "kept", "ipRules": [{"ipMask": "192.0.2.2"}]}),
        );
    }

    // Closing a namespace is not the same as leaving it to a perimeter.
    let closed = "public_network_access_enabled = false";
    tf.config(hubs.with(closed) + &bus.with(closed)).apply();
    assert_eq!(ids.map(|id| azure.get(&id)["properties"]["publicNetworkAccess"].take()), ["Disabled"; 2]);
}

#[test]
fn settings_changed_in_the_portal_are_drift() {
    let azure = Simulator::start();
    let (mut tf, namespaces) = (azure.workspace(), both("drift"));
    tf.config(each_with(&namespaces, "public_network_access_enabled = false")).apply_leaving_a_diff();
    let [hubs, bus] = namespaces.each_ref().map(|it| tf.id(it));
    azure.patch(&hubs, json!({"sku": {"capacity": 3}, "properties": {"publicNetworkAccess": "Enabled"}}));
    azure.edit(&bus, |it| it["properties"]["minimumTlsVersion"] = json!("1.0"));

    let plan = tf.plan();
    let expected = ["capacity: 3 -> 1", "public_network_access_enabled: true -> false"];
    assert_eq!(plan.change(&namespaces[0]).differences(), expected);
    assert_eq!(plan.change(&namespaces[1]).differences(), [r#"minimum_tls_version: "1.0" -> "1.2""#]);

    azure.delete(&bus);
    tf.apply().writes.only("PUT", &bus);
    assert_holds(&azure.get(&hubs), json!({"sku": {"capacity": 1}, "properties": {"publicNetworkAccess": "Disabled"}}));
}

#[test]
fn a_premium_namespace_that_reports_no_partitions_has_one() {
    let azure = Simulator::start();
    let (mut tf, bus) = (azure.workspace(), service_bus("older"));
    tf.config(bus.with(&[PREMIUM, "premium_messaging_partitions = 1"].concat())).apply_leaving_a_diff();
    azure.edit(&tf.id(&bus), |it| it["properties"]["premiumMessagingPartitions"] = json!(0));
    tf.assert_settled();
}

#[test]
fn public_access_stays_off_where_the_rule_set_has_a_setting_of_its_own() {
    let azure = Simulator::start_with(|it| {
        it.rule_set_shares_public_access = false;
        it.deny_without_rules_kept_when_private = true;
    });
    let (mut tf, [hubs, bus]) = (azure.workspace(), both("separate"));
    for (enabled, action, access) in
        [(false, "Deny", "Disabled"), (true, "Allow", "Enabled"), (false, "Allow", "Disabled")]
    {
        let body =
            |name| format!("public_network_access_enabled = {enabled}\n{name} {{ default_action = {action:?} }}");
        tf.config(hubs.with(&body("network_rulesets")) + &bus.with(&body("network_rule_set"))).apply();
        for id in [tf.id(&hubs), tf.id(&bus)] {
            assert_eq!(azure.get(&id)["properties"]["publicNetworkAccess"], access);
            assert_holds(
                &azure.get(&rule_set(&id))["properties"],
                json!({"publicNetworkAccess": access, "defaultAction": action}),
            );
        }
    }
}

#[test]
fn state_holds_what_azure_took_and_not_what_it_refused() {
    let azure = Simulator::start_with(|it| it.event_hubs_reply = NamespaceReply::WithHeaders);
    let (mut tf, namespaces) = (azure.workspace(), both("refused"));
    let [hubs, bus] = &namespaces;
    tf.config(each_with(&namespaces, "")).apply_leaving_a_diff();
    let failure = azure.on("PATCH", NAMESPACES).fail_operation(arm_error("BadRequest", "The update failed."));
    let denial =
        azure.on("PUT", NAMESPACES).answer(403, arm_error("RequestDisallowedByPolicy", "TLS 1.2 is required."));

    let edit = [OLD_TLS, "tags = { team = \"red\" }\n"].concat();
    let rules = block("network_rule_set", &["trusted_services_allowed = true"]);
    let run = tf.config(hubs.with(&edit) + &bus.with(&(edit.clone() + &rules))).try_apply();
    run.assert_error(&["The update failed."]);
    run.assert_error(&["RequestDisallowedByPolicy", "TLS 1.2 is required."]);
    namespaces.iter().for_each(|it| assert_holds(&tf.state(it), json!({"minimum_tls_version": "1.2", "tags": {}})));
    let in_state = tf.state(bus)["network_rule_set"][0]["trusted_services_allowed"] == true;
    assert_eq!(azure.get(&rule_set(&tf.id(bus)))["properties"]["trustedServiceAccessEnabled"], in_state);

    [failure, denial].iter().for_each(|fault| fault.release());
    tf.plan_with(&["-refresh=false"]).assert_action(hubs, Action::Update);
    tf.apply();
}

#[test]
#[ignore = "needs azurerm; .ci/run runs it"]
fn azurerm_takes_the_identity_ids_of_an_imported_namespace() {
    let azure = Simulator::start();
    let (mut tf, bus) = (azure.workspace(), service_bus("bus"));
    let id = azure.id("Microsoft.ServiceBus/namespaces/bus-sim");
    let assigned = json!({"type": "UserAssigned", "userAssignedIdentities": {&azure.prerequisites().identity_id: {}}});
    azure.put(&id, json!({"location": "westeurope", "sku": {"name": "Standard"}, "identity": assigned}));

    let ids = format!("identity_ids = {}.identity[0].identity_ids", bus.address());
    let consumer = event_hubs("hubs").with(&block("identity", &[r#"type = "UserAssigned""#, &ids]));
    let imported = bus.with(&identity("UserAssigned"));
    tf.use_cli(Tool::TERRAFORM_1_15).use_azurerm(Tool::AZURERM_4);
    tf.imports([(bus.address(), format!("id = {id:?}"))]);
    tf.file("both.tf", &(imported + &consumer.replace("azfix_eventhub", "azurerm_eventhub")));
    tf.plan().assert_action("azurerm_eventhub_namespace.hubs", Action::Create);
}
