//! What the provider block adds to the retries. `engine/retries.rs` has the errors that are always retried.

use acceptance_tests::Simulator;
use acceptance_tests::declare::private_endpoint;
use acceptance_tests::simulator::arm_error;

#[test]
fn a_code_that_the_user_adds_is_retried_as_an_answer_and_as_the_end_of_an_operation() {
    let azure = Simulator::start();
    let error = arm_error("AddedByTheUser", "Not now.");
    azure.on("PUT", "privateEndpoints/*").times(1).answer(400, error.clone());
    azure.on("PUT", "privateDnsZoneGroups/dns").times(1).fail_operation(error);
    let mut tf = azure.workspace();
    tf.provider(r#"additional_retryable_error_codes = ["AddedByTheUser"]"#);

    let (endpoint, group) = ("PUT privateEndpoints/*", "PUT privateDnsZoneGroups/dns");
    tf.declare([private_endpoint("db").in_dns("dns")]).apply().writes.assert_are(&[endpoint, endpoint, group, group]);
}
