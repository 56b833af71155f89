//! The provider block is azurerm's, and azfix takes from it what it needs.

use acceptance_tests::declare::{event_hubs, profile};
use acceptance_tests::harness::{AZURERM_BLOCK, Run, Tool};
use acceptance_tests::simulator::{OTHER_SUBSCRIPTION_ID, SUBSCRIPTION_ID};
use serde_json::json;

use crate::exec::support::{CLIENT, address, declare, initialized, simulator};

fn sent_by_azfix(run: &Run) -> usize {
    run.requests.iter().filter(|it| it.header("user-agent").is_some_and(|agent| agent.contains("azfix"))).count()
}

#[test]
#[ignore = "needs azurerm"]
fn each_alias_has_its_own_subscription_on_both_sides() {
    let azure = simulator();
    let group = azure.prerequisites().resource_group_id.replace(SUBSCRIPTION_ID, OTHER_SUBSCRIPTION_ID);
    azure.put(&group, json!({"location": azure.prerequisites().location}));
    let alias = format!("alias = \"other\"\nsubscription_id = \"{OTHER_SUBSCRIPTION_ID}\"\n{AZURERM_BLOCK}");
    let alias = format!("provider \"azurerm\" {{\n{alias}\n}}");
    let (here, there) = (profile("here"), profile("there").and("provider = azurerm.other"));
    // Each is read once both blocks have been configured.
    let client = |label: &str, provider: &str| {
        let members = format!("provider = {provider}\ndepends_on = [{}, {}]", &*here, &*there);
        format!("data \"azurerm_client_config\" \"{label}\" {{\n{members}\n}}")
    };
    let clients = [client("here", "azurerm"), client("there", "azurerm.other")].join("\n");
    let tf = initialized(&azure, Tool::OPENTOFU_1_11, &[&alias, &clients, &here, &there]);
    tf.apply_leaving_a_diff();

    for (label, subscription) in [("here", SUBSCRIPTION_ID), ("there", OTHER_SUBSCRIPTION_ID)] {
        assert_eq!(tf.state(&format!("data.azurerm_client_config.{label}"))["subscription_id"], subscription);
        assert!(tf.id(&format!("azurerm_traffic_manager_profile.{label}")).contains(subscription));
    }
    let plan = tf.assert_settled();
    assert_eq!(plan.log.matches("Started azurerm").count(), 2, "one process for each provider block");
}

#[test]
#[ignore = "needs azurerm"]
fn azurerm_alone_judges_the_block_and_azfix_signs_in_only_for_its_own_types() {
    let azure = simulator();
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&CLIENT]);
    let plan = tf.try_plan().assert_success();
    assert!(!plan.requests.is_empty() && sent_by_azfix(&plan) == 0, "{plan}");

    tf.file("azurerm.tf", &format!("provider \"azurerm\" {{\n{AZURERM_BLOCK}\npartner_id = \"no one\"\n}}"));
    let [ours, theirs] = [declare(&mut tf, &[&profile("web")]).try_validate(), tf.without_exec().try_validate()];
    ours.assert_error(&["partner_id"]);
    assert_eq!(ours.messages(), theirs.messages());
}

#[test]
#[ignore = "needs azurerm"]
fn a_setting_that_is_unknown_until_apply_does_not_stop_a_refresh() {
    let azure = simulator();
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&profile("web")]);
    tf.apply_leaving_a_diff();
    let block = format!("{AZURERM_BLOCK}\nclient_certificate_password = terraform_data.later.id");
    let config = format!("provider \"azurerm\" {{\n{block}\n}}\nresource \"terraform_data\" \"later\" {{}}");
    tf.file("azurerm.tf", &config).try_plan().assert_success().requests.only("GET", "trafficManagerProfiles/*");
}

#[test]
#[ignore = "needs azurerm"]
fn variables_give_azfix_its_own_arguments_and_except_hands_a_type_back() {
    let (azure, hubs, web) = (simulator(), event_hubs("hubs"), profile("web"));
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&hubs, &web]);
    tf.with_exec_options(&["--except", "azurerm_traffic_manager_profile"]).env("AZFIX_STORE_ACCESS_KEYS", "false");
    let run = tf.apply_leaving_a_diff();

    let is_by_azfix = |pattern| run.writes.only("PUT", pattern).header("user-agent").unwrap().contains("azfix");
    assert_eq!(["namespaces/*", "trafficManagerProfiles/*"].map(is_by_azfix), [true, false]);
    assert_eq!(tf.state(&address(&hubs))["default_primary_key"], json!(null));
    run.requests.matching("POST", "listKeys").assert_none();
}
