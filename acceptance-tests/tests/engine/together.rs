//! Two applies at once. They share no queue, so only Azure's answers keep them apart. Each pair of latencies gives
//! another order of requests.

use std::sync::Arc;
use std::time::Duration;

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{Busy, Refusal};
use azfix::value::{Json, Value};
use futures::future::join_all;
use serde_json::json;

use crate::cases::{Case, PARENT_PROFILE};
use crate::rig::{Core, Provider, paused};

const LATENCIES: [[u64; 2]; 5] = [[80, 80], [80, 81], [81, 80], [20, 130], [170, 50]];

fn providers(azure: &Simulator, latencies: [u64; 2]) -> [Arc<Provider>; 2] {
    latencies.map(|milliseconds| {
        let provider = Provider::of(azure);
        provider.link.delay(Duration::from_millis(milliseconds));
        provider
    })
}

/// Applies every configuration at once. All must succeed, and then be as Azure has them.
async fn apply_all(work: &mut [(Core, Value)]) {
    for said in join_all(work.iter_mut().map(|(core, config)| core.apply(config))).await {
        said.assert_success();
    }
    for (core, config) in work {
        core.assert_settled(config).await;
    }
}

#[test]
fn on_one_subnet_and_one_target() {
    for refusal in [Refusal::OnRequest, Refusal::OnRequestAs400, Refusal::InOperation] {
        let case = Case::new("private_endpoint");
        let (azure, it) = (&case.azure, case.azure.prerequisites());
        let target = azure.id("Microsoft.Storage/storageAccounts/shared");
        azure.put(&target, json!({"location": it.location}));
        azure.occupy_subnet(&it.subnet_id, refusal, Busy::AfterEachWrite(Duration::from_secs(1)));
        let connection = json!([{
            "name": "target", "private_connection_resource_id": target, "subresource_names": ["blob"],
            "is_manual_connection": false,
        }]);
        let providers = providers(azure, LATENCIES[1]);
        let endpoint = |n: usize| {
            let own = json!({"name": format!("endpoint{n}"), "private_service_connection": connection});
            (Core::new(&providers[n % 2], case.resource), case.config(&case.first_with(own)))
        };
        let mut work: Vec<_> = (0..10).map(endpoint).collect();
        let endpoints =
            || azure.get(&azure.id("Microsoft.Network/privateEndpoints"))["value"].as_array().unwrap().len();

        paused(async {
            apply_all(&mut work).await;
            assert_eq!(endpoints(), 10);
            assert!(azure.requests().writes().len() > 20, "the two never met");
            work.iter_mut().for_each(|(_, config)| *config = Value::Null);
            apply_all(&mut work).await;
        });
        assert_eq!(endpoints(), 0);
    }
}

fn priorities(azure: &Simulator) -> Json {
    let profile = azure.get(&azure.id(PARENT_PROFILE));
    let endpoints = profile["properties"]["endpoints"].as_array().unwrap().iter();
    endpoints.map(|it| (it["name"].as_str().unwrap(), it["properties"]["priority"].clone())).collect()
}

#[test]
fn on_one_profile() {
    for latencies in LATENCIES {
        let case = Case::new("traffic_manager_external_endpoint");
        let (azure, profile) = (&case.azure, Case::beside(&case.azure, "traffic_manager_profile"));
        let endpoint = |name: &str, priority: u32| {
            case.config(
                &case.first_with(json!({"name": name, "target": format!("{name}.example.com"), "priority": priority})),
            )
        };
        let parent = |ttl: u32| {
            let dns = json!([{"relative_name": "parent", "ttl": ttl}]);
            profile.config(
                &profile.first_with(json!({"name": "parent", "traffic_routing_method": "Priority", "dns_config": dns})),
            )
        };
        let providers = providers(azure, latencies);
        let core = |apply: usize| Core::new(&providers[apply], case.resource);
        azure.delete(&azure.id(PARENT_PROFILE));

        paused(async {
            let mut work = vec![(Core::new(&providers[0], profile.resource), parent(60))];
            apply_all(&mut work).await;

            // One edits the profile while both add endpoints.
            work[0].1 = parent(30);
            work.extend([(core(0), endpoint("a", 1)), (core(1), endpoint("b", 2))]);
            work.extend([(core(0), endpoint("c", 3)), (core(1), endpoint("d", 4))]);
            apply_all(&mut work).await;
            assert_eq!(priorities(azure), json!({"a": 1, "b": 2, "c": 3, "d": 4}));

            // In their next runs one swaps and deletes, and the other takes over the priority that this frees.
            let next = self::providers(azure, latencies);
            work.iter_mut().zip([0, 0, 0, 0, 1]).for_each(|((core, _), apply)| core.provider = next[apply].clone());
            let configs = [parent(10), endpoint("a", 2), endpoint("b", 1), Value::Null, endpoint("d", 3)];
            work.iter_mut().zip(configs).for_each(|((_, config), new)| *config = new);
            apply_all(&mut work).await;
            assert_eq!(priorities(azure), json!({"a": 2, "b": 1, "d": 3}));
        });
    }
}

#[test]
fn of_two_creates_of_one_endpoint_one_wins_and_the_other_holds_nothing() {
    for latencies in LATENCIES {
        let case = Case::new("private_endpoint");
        let config = case.config(&case.first);
        let mut cores = providers(&case.azure, latencies).map(|provider| Core::new(&provider, case.resource));
        let said = paused(join_all(cores.iter_mut().map(|core| core.apply(&config))));

        let loser = usize::from(said[1].failed());
        said[loser].assert_error(&["already exists"]);
        said[1 - loser].assert_success();
        assert_eq!(cores[loser].state, Value::Null);
    }
}
