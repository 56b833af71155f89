//! A resource lies in another subscription than its provider's, and the real CLI is asked to replace it.

use acceptance_tests::Simulator;
use acceptance_tests::declare::event_hubs;
use acceptance_tests::simulator::{OTHER_SUBSCRIPTION_ID, SUBSCRIPTION_ID};

#[test]
fn a_resource_in_another_subscription_is_warned_of_and_never_replaced() {
    let azure = Simulator::start();
    let (mut tf, hubs) = (azure.workspace(), event_hubs("hubs"));
    tf.declare([&hubs]).apply_leaving_a_diff();
    let both = [SUBSCRIPTION_ID, OTHER_SUBSCRIPTION_ID];
    tf.provider(&format!("subscription_id = {OTHER_SUBSCRIPTION_ID:?}"));
    let forced = tf.run(&["apply", "-json", "-auto-approve", &format!("-replace={}", hubs.address())]);
    forced.writes.assert_none();
    forced.assert_error(&both);

    tf.assert_settled().assert_warning(&both);
    tf.declare([hubs.and(r#"name = "renamed""#)]).try_plan().assert_error(&both);
}
