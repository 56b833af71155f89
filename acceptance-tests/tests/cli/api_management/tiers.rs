//! Every tier, and the moves between them.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{Declared, api_management, in_network};
use acceptance_tests::harness::{Action, assert_holds};
use acceptance_tests::scenarios::api_management::moving_regions;
use serde_json::json;

fn services<const N: usize>() -> [Declared; N] {
    std::array::from_fn(|n| api_management(&format!("tier-{n}")))
}

fn on_tiers<const N: usize>(skus: [&str; N]) -> String {
    services::<N>().iter().zip(skus).map(|(service, sku)| service.with(&format!("sku_name = {sku:?}"))).collect()
}

#[test]
fn every_tier_is_created_read_and_destroyed_without_a_call_that_it_lacks() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let skus = [
        "Consumption_0",
        "Developer_1",
        "Basic_2",
        "Standard_4",
        "Premium_3",
        "BasicV2_1",
        "StandardV2_2",
        "PremiumV2_1",
    ];
    let run = tf.config(on_tiers(skus) + &services::<8>().map(|it| it.data()).concat()).apply();
    run.assert_no_warnings();
    assert!(run.requests.iter().all(|it| it.status < 400 || it.status == 404), "{}", run.requests);

    for (service, sku) in services::<8>().iter().zip(skus) {
        let (stored, read) = (azure.get(&tf.id(service)), tf.state(&service.data_address()));
        assert_eq!(format!("{}_{}", stored["sku"]["name"], stored["sku"]["capacity"]).replace('"', ""), sku);
        assert_eq!(read["sku_name"], sku);
        if sku.contains("V2") || sku == "Consumption_0" {
            assert_holds(&read, json!({"public_ip_addresses": [], "scm_url": "", "tenant_access": []}));
        }
    }
    let ids = services::<8>().map(|it| tf.id(&it));
    tf.destroy();
    assert!(ids.iter().all(|id| azure.find(id).is_none()));
}

#[test]
fn a_tier_changes_in_place_within_its_family_and_may_move_the_addresses() {
    let azure = Simulator::start_with(|it| it.apim_tier_change_moves_addresses = true);
    let (mut tf, [scaled, upgraded, v2, serverless]) = (azure.workspace(), services());
    tf.config(on_tiers(["Basic_1", "Developer_1", "BasicV2_1", "Consumption_0"])).apply_leaving_a_diff();
    let before = tf.state(&upgraded)["public_ip_addresses"].take();

    let plan = tf.config(on_tiers(["Basic_2", "Premium_1", "StandardV2_1", "Consumption_0"])).plan();
    assert_eq!(plan.assert_action(&scaled, Action::Update).unknowns, [""; 0]);
    assert_eq!(moving_regions(plan.assert_action(&upgraded, Action::Update)), ["primary"]);
    tf.apply().writes.assert_are(&["PATCH service/*"; 3]);
    let after = azure.get(&tf.id(&upgraded))["properties"]["publicIPAddresses"].take();
    assert!(after != before && tf.state(&upgraded)["public_ip_addresses"] == after);

    let plan = tf.config(on_tiers(["BasicV2_1", "Consumption_0", "Standard_1", "Developer_1"])).plan();
    for service in [scaled, upgraded, v2, serverless] {
        assert_eq!(plan.assert_action(&service, Action::Replace).replace_paths, ["sku_name"]);
    }
}

#[test]
fn only_injection_into_premium_v2_needs_a_new_service() {
    let azure = Simulator::start();
    let (mut tf, [integrated, injected]) = (azure.workspace(), services());
    let config = |of_integrated: &str, of_injected: &str| {
        integrated.with(&format!("sku_name = \"StandardV2_1\"\n{of_integrated}"))
            + &injected.with(&format!("sku_name = \"PremiumV2_1\"\n{of_injected}"))
    };
    tf.config(config("", &in_network("Internal", "var.apim_subnet_id"))).apply();

    let integration = in_network("External", "var.other_subnet_id");
    tf.config(config(&integration, &in_network("Internal", "var.other_apim_subnet_id")));
    tf.apply().writes.assert_are(&["PATCH service/*"; 2]);
    assert_eq!(tf.state(&injected)["private_ip_addresses"], json!(["10.0.4.4"]));

    let plan = tf.config(config(&integration, &in_network("External", "var.other_apim_subnet_id"))).plan();
    assert_eq!(plan.assert_only(&injected, Action::Replace).replace_paths, ["virtual_network_type"]);
}

#[test]
fn a_tier_that_is_unknown_at_plan_is_checked_before_anything_is_sent() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let source = r#"resource "terraform_data" "sku" { input = "Consumption_0" }"#;
    tf.config(api_management("late").with("sku_name = terraform_data.sku.output\nsign_in { enabled = true }") + source);
    let run = tf.try_apply();
    run.assert_error(&["sign_in", "Developer"]);
    run.writes.assert_none();
}
