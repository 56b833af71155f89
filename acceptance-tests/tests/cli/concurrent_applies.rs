//! Two CLIs apply at once, on one subnet and one profile. `tests/engine/together.rs` tries many orders of requests.

use acceptance_tests::Simulator;
use acceptance_tests::declare::{external_endpoint, private_endpoint, profile};
use acceptance_tests::simulator::{Busy, Injected, Refusal};

const TEAMS: [&str; 2] = ["red", "blue"];

#[test]
fn both_succeed_and_lose_nothing() {
    let azure = Simulator::start();
    let (mut owner, site) = (azure.workspace(), profile("site"));
    owner.declare([&site]).apply_leaving_a_diff();
    let profile_id = owner.id(&site);
    azure.occupy_subnet(&azure.prerequisites().subnet_id, Refusal::OnRequest, Busy::Repeatedly { looks: 2, writes: 1 });

    let workspaces = TEAMS.map(|team| {
        let name = format!("{team}${{count.index}}");
        let three = format!("count = 3\nname = {name:?}");
        let private = private_endpoint("own").message("First").in_dns("dns");
        let routed = external_endpoint("own", &site)
            .and(format!("profile_id = {profile_id:?}"))
            .and(format!(r#"target = "{name}.example.com""#));
        let mut tf = azure.workspace();
        tf.declare([private.and(&three), routed.and(&three)]);
        tf
    });

    // No private endpoint is written until both applies are under way.
    let gates = TEAMS.map(|team| [0, 1, 2].map(|n| azure.on("PUT", &format!("privateEndpoints/{team}{n}")).stall()));
    let applies = workspaces.each_ref().map(|tf| tf.start_apply());
    for team in TEAMS {
        azure.wait_for(1, "PUT", &format!("externalEndpoints/{team}0"));
    }
    gates.iter().flatten().for_each(Injected::release);

    for apply in applies {
        apply.wait().assert_success();
    }
    for tf in &workspaces {
        tf.assert_settled();
    }
    assert_eq!(azure.get(&profile_id)["properties"]["endpoints"].as_array().unwrap().len(), 6);
}
