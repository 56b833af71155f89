//! The examples that `cargo demo` runs, with the same changes but no injected fault.

use serde_json::Value;

use super::probes::GeoLink;
use crate::harness::Action;
use crate::scenarios::{Cost, Scenario};
use crate::{Context, Workspace};

pub const ALL: [Scenario; 5] = [
    Scenario {
        name: "busy-subnet",
        cost: Cost::Cheap,
        run: |cx| change(&mut applied(cx, "busy-subnet"), "endpoint_count", 4),
    },
    Scenario {
        name: "traffic-manager-endpoints",
        cost: Cost::Cheap,
        run: |cx| change(&mut applied(cx, "traffic-manager-endpoints"), "probe_path", "/ready"),
    },
    Scenario {
        name: "namespace-zone-redundancy",
        cost: Cost::Premium,
        run: |cx| change(&mut applied(cx, "namespace-zone-redundancy"), "capacity", 2),
    },
    Scenario { name: "private-endpoint-tags", cost: Cost::Redis, run: private_endpoint_tags },
    Scenario {
        name: "api-management-addresses",
        cost: Cost::Apim,
        run: |cx| change(&mut applied(cx, "api-management-addresses"), "move", true),
    },
];

fn private_endpoint_tags(cx: &Context) {
    let mut tf = applied(cx, "private-endpoint-tags");
    let link = GeoLink::make(cx).expect("the caches could not be linked");
    tf.var("cost_center", "platform").apply();
    assert_eq!(cx.arm.get(&tf.id("azfix_private_endpoint.example"))["tags"]["cost_center"], "platform");
    drop(link);
    tf.destroy();
}

fn applied(cx: &Context, example: &str) -> Workspace {
    let mut tf = cx.workspace();
    tf.example(example).apply();
    tf
}

/// Sets the variable, applies with nothing replaced or lost, and destroys.
fn change(tf: &mut Workspace, variable: &str, value: impl Into<Value>) {
    let plan = tf.var(variable, value).plan();
    let actions: Vec<_> = plan.pending().map(|change| change.action).collect();
    let is_harmless = actions.iter().all(|action| matches!(action, Action::Create | Action::Update));
    assert!(is_harmless && !actions.is_empty(), "expected a change in place, but the plan is:\n{plan}");
    tf.apply();
    tf.destroy();
}
