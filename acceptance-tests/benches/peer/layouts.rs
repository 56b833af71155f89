//! Common layouts of a network, created under `exec` and under azurerm alone.

use std::time::Duration;

use acceptance_tests::declare::private_endpoint;
use serde_json::json;

use crate::contender::{Contender, Contenders, Timed};
use crate::table::{Table, Target, Unit};

type Layout = fn(&Contender) -> String;

pub fn creates(contenders: &Contenders, table: &mut Table) {
    let layouts: [(&str, Layout); 2] = [
        ("Under `exec`: create 8 subnets, each with an association and an endpoint", subnets_with_endpoints),
        ("Under `exec`: peer 3 spokes with a hub, at both ends", spokes),
    ];
    // One run each, since nearly all of the time is waiting.
    for (work, layout) in layouts {
        let [azurerm, azfix] = contenders.without_and_with_exec().map(|it| create(it, layout).time.as_secs_f64());
        table.compare(work, Unit::Seconds, [azurerm, azfix], Target::AtMost(azurerm * 1.1));

        let [_, strict] = contenders.without_and_with_exec();
        strict.azure.take_one_write_at_a_time(&strict.azure.prerequisites().virtual_network_id);
        let Timed { time, writes, .. } = create(strict, layout);
        table.add("- if the network takes one write at a time", Unit::Seconds, None, time.as_secs_f64(), Target::None);
        table.add("- writes then, refused ones included", Unit::Count, None, writes as f64, Target::None);
    }
}

fn create(mut contender: Contender, layout: Layout) -> Timed {
    let configuration = layout(&contender);
    contender.tf.config(configuration);
    let (latency, operation_time) = (Duration::from_millis(80), Duration::from_secs(1));
    contender.azure.behave(|it| (it.latency, it.operation_time, it.retry_after) = (latency, operation_time, Some(1)));
    contender.time(&["apply", "-auto-approve"])
}

/// Written out as eight calls of a module are, since with `count` each endpoint would wait for every subnet.
fn subnets_with_endpoints(contender: &Contender) -> String {
    let module = |n: usize| {
        let group = plant(contender, &format!("Microsoft.Network/networkSecurityGroups/group{n}"));
        let target = plant(contender, &format!("Microsoft.Storage/storageAccounts/target{n}"));
        let endpoint = private_endpoint(format!("module{n}"))
            .and(format!("subnet_id = azurerm_subnet.module{n}.id"))
            .target(&format!("{target:?}"), "blob");
        format!(
            r#"resource "azurerm_subnet" "module{n}" {{
                 name                 = "module{n}"
                 resource_group_name  = var.resource_group_name
                 virtual_network_name = basename(var.virtual_network_id)
                 address_prefixes     = ["10.0.1{n}.0/24"]
               }}
               resource "azurerm_subnet_network_security_group_association" "module{n}" {{
                 subnet_id                 = azurerm_subnet.module{n}.id
                 network_security_group_id = "{group}"
               }}
               {endpoint}
            "#
        )
    };
    (0..8).map(module).collect::<String>().replace("azfix_", "azurerm_")
}

fn spokes(contender: &Contender) -> String {
    let hub = &contender.azure.prerequisites().virtual_network_id;
    let peering = |label: String, from: &str, to: &str| {
        format!(
            r#"resource "azurerm_virtual_network_peering" "{label}" {{
                 name                      = "{label}"
                 resource_group_name       = var.resource_group_name
                 virtual_network_name      = basename("{from}")
                 remote_virtual_network_id = "{to}"
               }}
            "#
        )
    };
    let both_ends = |n: usize| {
        let spoke = plant(contender, &format!("Microsoft.Network/virtualNetworks/spoke{n}"));
        peering(format!("to_spoke{n}"), hub, &spoke) + &peering(format!("from_spoke{n}"), &spoke, hub)
    };
    (0..3).map(both_ends).collect()
}

/// Makes an object that the layout refers to, and gives its ID.
fn plant(Contender { azure, .. }: &Contender, path: &str) -> String {
    let id = azure.id(path);
    azure.put(&id, json!({"location": azure.prerequisites().location, "properties": {}}));
    id
}
