//! The locks that a forwarded write takes, so that it and azfix's own writes take turns.

use crate::engine::locks::{Lock, LockKey};
use crate::id::ResourceType;
use crate::value::Value;

const NETWORK: ResourceType = ResourceType { namespace: "Microsoft.Network", levels: &["virtualNetworks"] };
const EVENT_HUBS: ResourceType = ResourceType { namespace: "Microsoft.EventHub", levels: &["namespaces"] };

/// How a resource names the object that it locks.
#[derive(Clone, Copy)]
enum Argument {
    /// By its ID, or the ID of something in it.
    Id(&'static str),
    /// By its name, in the group `resource_group_name`.
    Name(&'static str),
}

fn locked_by(type_name: &str) -> Option<(ResourceType, &'static [Argument])> {
    use Argument::{Id, Name};
    Some(match type_name.strip_prefix("azurerm_")? {
        "virtual_network" => (NETWORK, &[Name("name")]),
        "virtual_network_dns_servers" => (NETWORK, &[Id("virtual_network_id")]),
        "virtual_network_peering" => (NETWORK, &[Name("virtual_network_name"), Id("remote_virtual_network_id")]),
        "subnet" => (NETWORK, &[Name("virtual_network_name")]),
        "subnet_nat_gateway_association"
        | "subnet_network_security_group_association"
        | "subnet_route_table_association" => (NETWORK, &[Id("subnet_id")]),
        "eventhub_authorization_rule" | "eventhub_namespace_authorization_rule" => {
            (EVENT_HUBS, &[Name("namespace_name")])
        }
        "eventhub_namespace_disaster_recovery_config" => {
            (EVENT_HUBS, &[Name("namespace_name"), Id("partner_namespace_id")])
        }
        "eventhub_namespace_schema_group" => (EVENT_HUBS, &[Id("namespace_id")]),
        // These two are forwarded only under `--except`.
        "eventhub_namespace" => (EVENT_HUBS, &[Name("name")]),
        "eventhub_namespace_customer_managed_key" => (EVENT_HUBS, &[Id("eventhub_namespace_id")]),
        _ => return None,
    })
}

/// `states` are the prior and the planned state, of which one may be null. `subscription` is the provider block's, and
/// is awaited only for a new resource that names its object.
pub(super) async fn of(
    type_name: &str,
    states: &[Value; 2],
    subscription: impl Future<Output = Option<String>>,
) -> Vec<Lock> {
    let Some((kind, arguments)) = locked_by(type_name) else { return Vec::new() };
    let subscription = match states[0].get("id").text().split('/').nth(2) {
        Some(own) => Some(own.to_owned()),
        None if arguments.iter().any(|argument| matches!(argument, Argument::Name(_))) => subscription.await,
        None => None,
    };
    let key = if kind == NETWORK { LockKey::Network } else { LockKey::Object };
    ids(kind, arguments, states, subscription.as_deref()).into_iter().map(key).map(Lock::exclusive).collect()
}

/// In lower case, each once.
fn ids(kind: ResourceType, arguments: &[Argument], states: &[Value], subscription: Option<&str>) -> Vec<String> {
    let id = |state: &Value, argument: Argument| match argument {
        Argument::Id(name) => {
            // An outermost resource's ID is the first eight segments.
            let segments: Vec<_> = state.get(name).as_str()?.split('/').take(9).collect();
            Some(segments.join("/"))
        }
        Argument::Name(name) => {
            let (group, name) = (state.get("resource_group_name").as_str()?, state.get(name).as_str()?);
            let ResourceType { namespace, levels } = kind;
            let scope = format!("/subscriptions/{}/resourceGroups/{group}", subscription?);
            Some(format!("{scope}/providers/{namespace}/{}/{name}", levels.concat()))
        }
    };
    let all = states.iter().flat_map(|state| arguments.iter().filter_map(move |&argument| id(state, argument)));
    let distinct: std::collections::BTreeSet<_> = all.map(|id| id.to_lowercase()).collect();
    distinct.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const GROUP: &str = "/subscriptions/s/resourcegroups/g/providers";

    fn locked(type_name: &str, arguments: &[(&str, &str)]) -> Vec<String> {
        let (kind, names) = locked_by(type_name).unwrap();
        let given = arguments.iter().chain(&[("resource_group_name", "G")]);
        let state = Value::object(given.map(|&(name, text)| (name, text.into())));
        let of = |states| ids(kind, names, states, Some("s"));
        let (create, delete) = ([Value::Null, state.clone()], [state, Value::Null]);
        assert_eq!(of(&create), of(&delete));
        of(&create)
    }

    #[test]
    fn whatever_writes_to_a_network_locks_it() {
        let network = format!("{GROUP}/microsoft.network/virtualnetworks/hub");
        let subnet = format!("{network}/subnets/a").to_uppercase();
        for (type_name, argument) in [
            ("azurerm_virtual_network", ("name", "Hub")),
            ("azurerm_virtual_network_dns_servers", ("virtual_network_id", &network)),
            ("azurerm_subnet", ("virtual_network_name", "Hub")),
            ("azurerm_subnet_nat_gateway_association", ("subnet_id", &subnet)),
            ("azurerm_subnet_network_security_group_association", ("subnet_id", &subnet)),
            ("azurerm_subnet_route_table_association", ("subnet_id", &subnet)),
        ] {
            assert_eq!(locked(type_name, &[argument]), [&*network], "{type_name}");
        }
        let remote = network.replace("/s/", "/t/");
        let peering = [("virtual_network_name", "hub"), ("remote_virtual_network_id", &remote)];
        assert_eq!(locked("azurerm_virtual_network_peering", &peering), [&*network, &remote]);
    }

    #[test]
    fn a_pairing_locks_both_namespaces() {
        let [own, partner] = ["a", "b"].map(|name| format!("{GROUP}/microsoft.eventhub/namespaces/{name}"));
        let pairing = [("namespace_name", "A"), ("partner_namespace_id", &partner)];
        assert_eq!(locked("azurerm_eventhub_namespace_disaster_recovery_config", &pairing), [&*own, &partner]);
    }
}
