//! Two applies at once, on one subnet and one profile.

use acceptance_tests::simulator::{Busy, Refusal};
use serde_json::json;

use crate::cases::{Case, PROFILE};

#[test]
fn both_succeed_and_lose_nothing() {
    let routed = Case::new("traffic_manager_external_endpoint");
    let (azure, private) = (&routed.azure, Case::beside(&routed.azure, "private_endpoint"));
    azure.occupy_subnet(&azure.prerequisites().subnet_id, Refusal::OnRequest, Busy::Repeatedly { looks: 2, writes: 1 });
    let workspaces = ["red", "blue"].map(|team| {
        let name = format!("{team}${{count.index}}");
        let resources = json!({
            "azfix_private_endpoint": {"own": private.first_with(json!({"count": 3, "name": name}))},
            "azfix_traffic_manager_external_endpoint":
                {"own": routed.first_with(json!({"count": 3, "name": name, "target": format!("{name}.example.com")}))},
        });
        let mut tf = azure.workspace();
        tf.file("main.tf.json", &json!({"resource": resources}).to_string());
        tf
    });

    // No private endpoint is written until both applies are under way.
    let gates =
        ["red", "blue"].map(|team| [0, 1, 2].map(|n| azure.on("PUT", &format!("privateEndpoints/{team}{n}")).stall()));
    let applies = workspaces.each_ref().map(|tf| tf.start_apply());
    for team in ["red", "blue"] {
        azure.wait_for(1, "PUT", &format!("externalEndpoints/{team}0"));
    }
    gates.iter().flatten().for_each(|gate| gate.release());

    for apply in applies {
        apply.wait().assert_success();
    }
    workspaces.iter().for_each(|tf| drop(tf.assert_settled()));
    assert_eq!(azure.get(&azure.id(PROFILE))["properties"]["endpoints"].as_array().unwrap().len(), 6);
}
