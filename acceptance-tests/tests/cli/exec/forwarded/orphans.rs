//! What a create has made is in state, and nothing else is.

use acceptance_tests::harness::Run;
use acceptance_tests::simulator::arm_error;
use acceptance_tests::{Simulator, Workspace};
use serde_json::json;

use super::estate::{prepared, resource, try_apply};
use crate::exec::support::{differences, wait_until};

/// Creates that work, and the path of which the next reads are 404.
const READ_TOO_EARLY: [(&str, &str); 5] = [
    ("dns_a_record", "A/dns-a-record"),
    ("network_interface_security_group_association", "networkInterfaces/*"),
    ("service_plan", "serverFarms/service-plan"),
    ("subnet", "subnets/subnet"),
    ("user_assigned_identity", "userAssignedIdentities/user-assigned-identity"),
];

/// These are made a second time with no fault, to show the state that azurerm writes.
const TWINS: [&str; 4] = ["dns_a_record", "service_plan", "subnet", "user_assigned_identity"];

/// Creates that fail and leave an object, with a word of each error.
const LEFT_BEHIND: [(&str, &str, &str); 4] = [
    ("dns_txt_record", "lost", "connection may have been reset"),
    ("express_route_port", "halfway", "SecondStepRefused"),
    ("nat_gateway", "superseded", "RetryableError"),
    ("virtual_machine_extension", "failed", "VMExtensionProvisioningError"),
];

/// After the PUT that follows `earlier` others, this many GETs are 404.
fn hide_after_put(azure: &Simulator, path: &'static str, earlier: usize, reads: usize) {
    let hider = azure.clone();
    let hide = move || _ = hider.on("GET", path).times(reads).answer(404, arm_error("ResourceNotFound", "Not found."));
    azure.on("PUT", path).nth(earlier + 1).first(hide);
}

fn apply_with_faults(choose: fn(&mut Workspace) -> &mut Workspace) -> (Workspace, Run) {
    let kinds = READ_TOO_EARLY.iter().map(|row| row.0).chain([
        "network_interface",
        "network_security_group",
        "virtual_network",
    ]);
    let mut resources: Vec<_> = kinds.map(|kind| resource(kind, "it", "")).collect();
    resources.extend(LEFT_BEHIND.map(|(kind, label, _)| resource(kind, label, "")));
    resources.extend(TWINS.map(|kind| resource(kind, "twin", "")));
    let (azure, mut tf) = prepared(&resources);
    for (_, path) in READ_TOO_EARLY {
        // An interface's first PUT is its own create.
        hide_after_put(&azure, path, usize::from(path.starts_with("networkInterfaces")), 3);
    }
    azure.on("PUT", "TXT/lost").drop_connection();
    azure.on("PUT", "expressRoutePorts/halfway").nth(2).answer(400, arm_error("SecondStepRefused", "No."));
    azure.on("PUT", "natGateways/superseded").fail_operation(arm_error("RetryableError", "Busy."));
    azure.on("PUT", "extensions/failed").fail_operation(arm_error("VMExtensionProvisioningError", "Exit code 1."));
    let run = try_apply(choose(&mut tf));
    (tf, run)
}

#[test]
#[ignore = "needs azurerm"]
fn azurerm_alone_loses_these_creates() {
    let (tf, _) = apply_with_faults(Workspace::without_exec);
    let parents = ["azurerm_network_interface.it", "azurerm_network_security_group.it", "azurerm_virtual_network.it"];
    assert_eq!(tf.instances().into_keys().filter(|it| !it.ends_with(".twin")).collect::<Vec<_>>(), parents);
}

#[test]
#[ignore = "needs azurerm"]
fn a_create_that_works_succeeds_and_one_that_fails_is_in_state_with_its_error() {
    let (mut tf, run) = apply_with_faults(Workspace::with_exec);
    assert_eq!(run.errors.len(), LEFT_BEHIND.len(), "{run}");
    for (kind, label, word) in LEFT_BEHIND {
        run.assert_error_on(&format!("azurerm_{kind}.{label}"), &[word]);
    }
    for kind in TWINS {
        let [recovered, twin] = ["it", "twin"].map(|label| tf.instances()[&format!("azurerm_{kind}.{label}")].clone());
        let mut differing = differences("", &recovered, &twin);
        // Two resources differ in their names and IDs, which are never null.
        differing
            .retain(|line| !["name: \"", "id: \""].iter().any(|text| line.contains(text)) || line.contains("null"));
        assert_eq!(differing, [""; 0], "{kind}");
    }

    let plan = tf.without_exec().plan();
    let pending: Vec<_> = plan.pending().map(|change| change.address.clone()).collect();
    assert_eq!(pending, LEFT_BEHIND.map(|(kind, label, _)| format!("azurerm_{kind}.{label}")));
    assert!(pending.iter().all(|address| tf.is_tainted(address)));
}

#[test]
#[ignore = "needs azurerm"]
fn what_was_there_before_or_may_have_been_is_never_adopted() {
    let labels = ["there", "hidden", "racing", "unread"];
    let (azure, tf) = prepared(&labels.map(|label| resource("nat_gateway", label, "")));
    // `hidden` is shown only to azurerm's own check. `racing` appears after that, and is the reason for the refusal.
    for (name, reads) in [("there", 0), ("hidden", 1), ("racing", 2)] {
        let id = azure.id(&format!("Microsoft.Network/natGateways/{name}"));
        azure.put(&id, json!({"location": azure.prerequisites().location}));
        azure.on("GET", name).times(reads).answer(404, arm_error("ResourceNotFound", "Not found."));
    }
    azure.on("PUT", "racing").answer(409, arm_error("AnotherOperationInProgress", "Busy."));
    azure.on("GET", "unread").times(1).answer(403, arm_error("AuthorizationFailed", "Not yet."));
    azure.on("PUT", "unread").fail_operation(arm_error("Broken", "It failed."));

    let run = try_apply(&tf);
    for label in ["there", "hidden", "racing"] {
        run.assert_error_on(&format!("azurerm_nat_gateway.{label}"), &["already exists"]);
    }
    run.assert_error_on("azurerm_nat_gateway.racing", &["AnotherOperationInProgress"]);
    run.assert_error_on("azurerm_nat_gateway.unread", &["Broken"]);
    assert!(tf.instances().is_empty());
}

#[test]
#[ignore = "needs azurerm"]
fn ctrl_c_leaves_in_state_what_azure_may_have_made() {
    let kinds = ["nat_gateway", "user_assigned_identity", "virtual_machine_extension"];
    let (azure, tf) = prepared(&kinds.map(|kind| resource(kind, "it", "")));
    let unanswered = azure.on("PUT", "natGateways/*").stall();
    hide_after_put(&azure, "userAssignedIdentities/*", 0, usize::MAX);
    azure.on("PUT", "extensions/*").hold_operation();
    let apply = tf.start_apply();
    unanswered.wait_until_hit();
    azure.wait_for(1, "GET", "operations/*");
    wait_until("the identity is read again", || apply.log().contains("does not show the new resource yet"));

    apply.interrupt();
    let run = apply.wait();
    let addresses = kinds.map(|kind| format!("azurerm_{kind}.it"));
    for address in &addresses {
        run.assert_error_on(address, &["could not be read", "untaint"]);
        assert!(tf.is_tainted(address), "{address}");
    }
    assert_eq!(addresses.each_ref().map(|address| azure.find(&tf.id(address)).is_some()), [false, true, true]);
    tf.run(&["apply", "-refresh-only", "-auto-approve"]).assert_success();
    assert!(!tf.has(&addresses[0]) && tf.has(&addresses[2]));
}
