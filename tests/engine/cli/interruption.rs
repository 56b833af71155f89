//! Each resource's create is cut off once Azure has taken it, and Azure then stops answering.

use acceptance_tests::harness::Running;
use serde_json::json;

use super::for_each_resource;

fn check(timeout: &str, cut_off: fn(&Running), reason: &[&str]) {
    for_each_resource(|_, case| {
        let (mut tf, id, address) = (case.azure.workspace(), case.id(), case.address());
        // The first GET is the one that finds nothing there.
        let silence = case.azure.on("GET", &id).after(1).stall();
        let apply = case.declare(&mut tf, &case.first_with(json!({"timeouts": {"create": timeout}}))).start_apply();
        silence.wait_until_hit();
        cut_off(&apply);
        apply.wait().assert_error_on(&address, &[reason, &["`terraform untaint`"]].concat());
        assert!(tf.is_tainted(&address) && tf.id(&address) == id);

        silence.release();
        tf.run(&["untaint", &address]).assert_success();
        case.declare(&mut tf, &case.first).apply().writes.matching("DELETE", &id).assert_none();
    });
}

#[test]
#[cfg(unix)]
fn by_ctrl_c() {
    check("30m", Running::interrupt, &["interrupted"]);
}

#[test]
#[cfg(unix)]
fn by_sigterm() {
    check("30m", Running::terminate, &["interrupted"]);
}

#[test]
fn by_its_timeout() {
    check("10s", |_| {}, &["timed out after 10s", "Azure's last answer was"]);
}
