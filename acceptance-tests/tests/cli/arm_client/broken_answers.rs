//! Faults of the connection itself. The fault sweep only imitates them, since it has no socket.

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{Injected, On};
use serde_json::json;

use crate::support::{apply_at_once, independent};

const FAULTS: [fn(On) -> Injected; 5] = [On::drop_request, On::drop_connection, On::cut_body, On::lose_reply, |on| {
    on.answer(503, json!("<html><h1>Service Unavailable</h1></html>"))
}];

#[test]
fn a_create_an_update_and_a_delete_get_past_each_on_a_write_and_on_a_read() {
    let azure = Simulator::start();
    let it = azure.prerequisites();
    let endpoints = independent(&azure, (0..FAULTS.len()).map(|n| format!("broken{n}")));
    let with_message = |text| endpoints.iter().map(|endpoint| endpoint.message(text)).collect();
    let mut tf = azure.workspace();

    for declared in [with_message("First"), with_message("Second"), Vec::new()] {
        let mut injected = Vec::new();
        for (endpoint, inject) in endpoints.iter().zip(FAULTS) {
            for methods in ["PUT|DELETE", "GET"] {
                injected.push(inject(azure.on(methods, "*").concerning(&endpoint.id(it)).times(1)));
            }
        }
        let run = apply_at_once(tf.declare(&declared)).assert_success();
        assert!(injected.iter().all(|fault| fault.hits() == 1), "not every fault struck: {run}");
        tf.assert_settled().assert_no_warnings();
        for endpoint in &endpoints {
            assert_eq!(azure.find(&endpoint.id(it)).is_some(), !declared.is_empty(), "{}", endpoint.address());
        }
    }
}
