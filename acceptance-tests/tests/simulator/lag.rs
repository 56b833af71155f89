use std::time::Duration;

use acceptance_tests::Simulator;
use acceptance_tests::simulator::Lag;
use serde_json::{Value, json};
use tokio::time::advance;

use super::in_process;

const DELAY: Duration = Duration::from_secs(5);

fn read(azure: &Simulator, path: &str) -> (u16, Value) {
    in_process(azure, "GET", path, Value::Null)
}

#[tokio::test(start_paused = true)]
async fn reads_show_each_write_only_after_the_delay() {
    let azure = Simulator::start();
    let (list, id) = (azure.id("Microsoft.Cache/redis"), azure.id("Microsoft.Cache/redis/late"));
    azure.lag("*", Lag::Steady(DELAY));
    let listed = || read(&azure, &list).1["value"].as_array().unwrap().len();

    in_process(&azure, "PUT", &id, json!({"location": "westeurope", "tags": {"version": "1"}}));
    assert_eq!((read(&azure, &id).0, listed()), (404, 2));
    assert_eq!(in_process(&azure, "PATCH", &id, json!({})).0, 200, "a write goes by the truth");
    advance(DELAY).await;
    assert_eq!((read(&azure, &id).0, listed()), (200, 3));

    in_process(&azure, "PATCH", &id, json!({"tags": {"version": "2"}}));
    assert_eq!(azure.get(&id)["tags"]["version"], "2");
    advance(DELAY / 2).await;
    in_process(&azure, "DELETE", &id, Value::Null);
    assert_eq!(read(&azure, &id).1["tags"]["version"], "1");
    advance(DELAY / 2).await;
    assert_eq!(read(&azure, &id).1["tags"]["version"], "2");
    azure.end_lag();
    assert_eq!(read(&azure, &id).0, 404);
}

#[tokio::test(start_paused = true)]
async fn reads_of_the_objects_that_a_pattern_names_flip_back() {
    let azure = Simulator::start();
    let id = &azure.prerequisites().target_id;
    let rules = format!("{id}/networkRuleSets/default");
    azure.lag("networkRuleSets/default", Lag::Flipping(DELAY));
    in_process(&azure, "PUT", &rules, json!({"properties": {"trustedServiceAccessEnabled": true}}));
    in_process(&azure, "PATCH", id, json!({"tags": {"version": "2"}}));

    let trusts = |()| read(&azure, &rules).1["properties"]["trustedServiceAccessEnabled"] == true;
    assert_eq!([(); 3].map(trusts), [true, false, true]);
    assert_eq!([(); 2].map(|()| read(&azure, id).1["tags"]["version"].take()), ["2", "2"]);
    advance(DELAY).await;
    assert_eq!([(); 2].map(trusts), [true, true]);
}
