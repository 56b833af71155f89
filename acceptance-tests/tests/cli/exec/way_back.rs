//! What a plan under `exec` says of the same plan without it.

use acceptance_tests::declare::{event_hubs, private_endpoint, service_bus};
use acceptance_tests::harness::{Action, Tool};

use crate::exec::support::{address, declare, initialized, simulator};

#[test]
#[ignore = "needs azurerm"]
fn a_plan_warns_where_azurerm_alone_would_replace_or_refuse() {
    for cli in [Tool::TERRAFORM_1_15, Tool::OPENTOFU_1_11] {
        let (azure, hubs) = (simulator(), event_hubs("hubs"));
        let bus = service_bus("bus").and("sku = \"Premium\"\ncapacity = 2");
        let mut tf = initialized(&azure, cli, &[&bus.and("premium_messaging_partitions = 2"), &hubs]);
        tf.apply_leaving_a_diff().assert_no_warnings();

        let respelled = hubs.and("resource_group_name = upper(var.resource_group_name)").tags("a = 1");
        let ours = declare(&mut tf, &[&bus, &respelled]).plan();
        ours.assert_only(&address(&hubs), Action::Update);
        let theirs = tf.without_exec().plan();
        for (resource, argument) in [(&bus, "premium_messaging_partitions"), (&hubs, "resource_group_name")] {
            assert_eq!(theirs.assert_action(&address(resource), Action::Replace).replace_paths, [argument]);
            ours.run
                .assert_warning_on(&address(resource), &[&format!("would replace this resource, for `{argument}`")]);
        }

        // azfix replaces the namespace too, so there is nothing to warn of.
        let renamed = bus.and("name = \"renamed\"");
        let no_message = private_endpoint("db").manual();
        let run = declare(tf.with_exec(), &[&renamed, &hubs, &no_message]).try_plan().assert_success();
        run.assert_warning_on(&address(&no_message), &["azurerm alone would refuse", "request_message"]);
        assert_eq!(run.warnings.len(), 1, "{run}");
    }
}
