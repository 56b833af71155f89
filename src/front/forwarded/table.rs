//! What azfix may do for each forwarded type. To add a type, add its row here and a resource to the `exec` tests'
//! `forwarded/estate.rs`, which hold the row to the real azurerm.
//!
//! Every ID is from the type's create function in azurerm 4.74, and `private_dns_zone_id` from 5.2's.
//! `#N` is an issue of azurerm.

use super::row::{Family, row};
use crate::schema::TagRoute;

/// Types with an ARM ID whose map of `tags` is something other than that ID's ARM tags.
pub const OTHER_TAGS: &[&str] = &[
    "azurerm_automation_watcher",
    "azurerm_dns_*_record",
    "azurerm_kubernetes_cluster_node_pool",
    "azurerm_log_analytics_query_pack_query",
    "azurerm_log_analytics_saved_search",
    "azurerm_palo_alto_local_rulestack_rule",
    "azurerm_private_dns_*_record",
];

const NETWORK_BUSY: &[&str] = &[
    "AnotherOperationInProgress",
    "CanceledAndSupersededDueToAnotherOperation",
    "ReferencedResourceNotProvisioned",
    "RetryableError",
    "RetryableErrorDueToAnotherOperation",
];

const SENT_ONCE: Family =
    Family { title: "", evidence: "", busy_codes: &[], tag_routes: &[], api_version: None, rows: &[] };

/// The type's own PATCH has a known API version. The Tags API is the only route that a Tag Contributor may take.
const UPDATE_TAGS: Family =
    Family { tag_routes: &[TagRoute::Patch, TagRoute::TagsApi], api_version: Some("2025-01-01"), ..SENT_ONCE };

#[rustfmt::skip]
pub const FAMILIES: &[Family] = &[
    Family {
        title: "Children of a network resource",
        evidence: "Microsoft.Network refuses a child while its parent is being written, and azurerm does not try again \
                   (#3780, #8135, #12998).",
        busy_codes: NETWORK_BUSY,
        rows: &[
            row("express_route_circuit_authorization", "Network/expressRouteCircuits/{express_route_circuit_name}/authorizations/{name}"),
            row("express_route_circuit_peering", "Network/expressRouteCircuits/{express_route_circuit_name}/peerings/{peering_type}"),
            row("express_route_connection", "{express_route_gateway_id}/expressRouteConnections/{name}"),
            row("express_route_port_authorization", "Network/expressRoutePorts/{express_route_port_name}/authorizations/{name}"),
            row("firewall_application_rule_collection", "Network/azureFirewalls/{azure_firewall_name}/applicationRuleCollections/{name}").made_in_steps(),
            row("firewall_nat_rule_collection", "Network/azureFirewalls/{azure_firewall_name}/natRuleCollections/{name}").made_in_steps(),
            row("firewall_network_rule_collection", "Network/azureFirewalls/{azure_firewall_name}/networkRuleCollections/{name}").made_in_steps(),
            row("nat_gateway_public_ip_association", "{nat_gateway_id}|{public_ip_address_id}"),
            row("nat_gateway_public_ip_prefix_association", "{nat_gateway_id}|{public_ip_prefix_id}"),
            row("network_interface_application_gateway_backend_address_pool_association", "{network_interface_id}/ipConfigurations/{ip_configuration_name}|{backend_address_pool_id}"),
            row("network_interface_application_security_group_association", "{network_interface_id}|{application_security_group_id}"),
            row("network_interface_backend_address_pool_association", "{network_interface_id}/ipConfigurations/{ip_configuration_name}|{backend_address_pool_id}"),
            row("network_interface_nat_rule_association", "{network_interface_id}/ipConfigurations/{ip_configuration_name}|{nat_rule_id}"),
            row("network_interface_security_group_association", "{network_interface_id}|{network_security_group_id}"),
            row("network_security_rule", "Network/networkSecurityGroups/{network_security_group_name}/securityRules/{name}"),
            row("route", "Network/routeTables/{route_table_name}/routes/{name}"),
            row("route_map", "{virtual_hub_id}/routeMaps/{name}"),
            row("route_server_bgp_connection", "{route_server_id}/bgpConnections/{name}"),
            row("subnet", "Network/virtualNetworks/{virtual_network_name}/subnets/{name}"),
            row("subnet_nat_gateway_association", "{subnet_id}"),
            row("subnet_network_security_group_association", "{subnet_id}"),
            row("subnet_route_table_association", "{subnet_id}"),
            row("virtual_hub_bgp_connection", "{virtual_hub_id}/bgpConnections/{name}"),
            row("virtual_hub_connection", "{virtual_hub_id}/hubVirtualNetworkConnections/{name}").and_parent("remote_virtual_network_id"),
            row("virtual_hub_ip", "{virtual_hub_id}/ipConfigurations/{name}"),
            row("virtual_hub_route_table", "{virtual_hub_id}/hubRouteTables/{name}"),
            row("virtual_hub_route_table_route", "{route_table_id}/routes/{name}"),
            row("virtual_hub_routing_intent", "{virtual_hub_id}/routingIntent/{name}"),
            row("virtual_network_dns_servers", "{virtual_network_id}/dnsServers/default"),
            row("virtual_network_gateway_nat_rule", "{virtual_network_gateway_id}/natRules/{name}"),
            row("virtual_network_peering", "Network/virtualNetworks/{virtual_network_name}/virtualNetworkPeerings/{name}").and_parent("remote_virtual_network_id"),
            row("vpn_gateway_connection", "{vpn_gateway_id}/vpnConnections/{name}"),
            row("vpn_gateway_nat_rule", "{vpn_gateway_id}/natRules/{name}"),
        ],
        ..SENT_ONCE
    },
    Family {
        title: "Network resources",
        evidence: "Network's specification gives these types `UpdateTags`. azurerm's whole PUT needs `join` rights, or \
                   is refused (#3996, #26498, #32505). They meet the same busy codes as their children.",
        busy_codes: NETWORK_BUSY,
        rows: &[
            row("application_gateway", "Network/applicationGateways/{name}"),
            row("application_security_group", "Network/applicationSecurityGroups/{name}"),
            row("bastion_host", "Network/bastionHosts/{name}"),
            row("express_route_gateway", "Network/expressRouteGateways/{name}"),
            row("firewall", "Network/azureFirewalls/{name}"),
            row("lb", "Network/loadBalancers/{name}"),
            row("nat_gateway", "Network/natGateways/{name}"),
            row("network_connection_monitor", "{network_watcher_id}/connectionMonitors/{name}"),
            row("network_ddos_protection_plan", "Network/ddosProtectionPlans/{name}"),
            row("network_interface", "Network/networkInterfaces/{name}"),
            row("network_profile", "Network/networkProfiles/{name}"),
            row("network_security_group", "Network/networkSecurityGroups/{name}"),
            row("network_watcher", "Network/networkWatchers/{name}"),
            row("network_watcher_flow_log", "Network/networkWatchers/{network_watcher_name}/flowLogs/{name}"),
            row("point_to_site_vpn_gateway", "Network/p2sVpnGateways/{name}"),
            row("public_ip", "Network/publicIPAddresses/{name}"),
            row("public_ip_prefix", "Network/publicIPPrefixes/{name}"),
            row("route_filter", "Network/routeFilters/{name}"),
            row("route_table", "Network/routeTables/{name}"),
            row("subnet_service_endpoint_storage_policy", "Network/serviceEndpointPolicies/{name}"),
            row("virtual_hub", "Network/virtualHubs/{name}").made_in_steps(),
            row("virtual_hub_security_partner_provider", "Network/securityPartnerProviders/{name}"),
            row("virtual_network", "Network/virtualNetworks/{name}"),
            row("virtual_network_gateway", "Network/virtualNetworkGateways/{name}"),
            row("virtual_network_gateway_connection", "Network/connections/{name}").and_parent("virtual_network_gateway_id").made_in_steps(),
            row("virtual_wan", "Network/virtualWans/{name}"),
            row("vpn_gateway", "Network/vpnGateways/{name}"),
            row("vpn_server_configuration", "Network/vpnServerConfigurations/{name}"),
            row("vpn_site", "Network/vpnSites/{name}"),
        ],
        ..UPDATE_TAGS
    },
    Family {
        title: "Network resources that azurerm writes in steps",
        evidence: "These types have `UpdateTags` too, and a circuit gets two PUTs for a tag edit (#13368). azurerm \
                   writes each of them in several steps, so its write is never repeated.",
        rows: &[
            row("custom_ip_prefix", "Network/customIPPrefixes/{name}").made_in_steps(),
            row("express_route_circuit", "Network/expressRouteCircuits/{name}").made_in_steps(),
            row("express_route_port", "Network/expressRoutePorts/{name}").made_in_steps(),
            row("local_network_gateway", "Network/localNetworkGateways/{name}"),
            row("route_server", "Network/virtualHubs/{name}").made_in_steps(),
        ],
        ..UPDATE_TAGS
    },
    Family {
        title: "Firewall policies",
        evidence: "A firewall policy that is `Updating` refuses its rule collection groups, and a write of an IP group \
                   updates each policy that uses it (#15440, #19843, #27279). Microsoft documents that neither takes a \
                   PATCH.",
        busy_codes: &[
            "AnotherOperationInProgress",
            "FirewallPolicyRuleCollectionGroupUpdateNotAllowedWhenUpdatingOrDeleting",
            "FirewallPolicyUpdateNotAllowedWhenUpdatingOrDeleting",
        ],
        rows: &[
            row("firewall_policy", "Network/firewallPolicies/{name}"),
            row("firewall_policy_rule_collection_group", "{firewall_policy_id}/ruleCollectionGroups/{name}"),
            row("ip_group", "Network/ipGroups/{name}"),
        ],
        ..SENT_ONCE
    },
    Family {
        title: "PostgreSQL flexible servers",
        evidence: "A PostgreSQL flexible server takes one change at a time (#27332, #28298).",
        busy_codes: &["ServerBusy", "ServerIsBusy"],
        rows: &[
            row("postgresql_flexible_server_active_directory_administrator", "DBforPostgreSQL/flexibleServers/{server_name}/administrators/{object_id}"),
            row("postgresql_flexible_server_configuration", "{server_id}/configurations/{name}"),
            row("postgresql_flexible_server_database", "{server_id}/databases/{name}"),
            row("postgresql_flexible_server_firewall_rule", "{server_id}/firewallRules/{name}"),
        ],
        ..SENT_ONCE
    },
    Family {
        title: "Cognitive Services",
        evidence: "A Cognitive Services account takes one deployment at a time (#22607, #22939).",
        busy_codes: &["RequestConflict"],
        rows: &[row("cognitive_deployment", "{cognitive_account_id}/deployments/{name}")],
        ..SENT_ONCE
    },
    Family {
        title: "NGINX",
        evidence: "An NGINX deployment refuses its children while it is being written (#26635).",
        busy_codes: &["AnotherOperationInProgress"],
        rows: &[
            row("nginx_certificate", "{nginx_deployment_id}/certificates/{name}"),
            row("nginx_configuration", "{nginx_deployment_id}/configurations/default"),
        ],
        ..SENT_ONCE
    },
    Family {
        title: "Creates that are read too early",
        evidence: "The create works, the first read is a 404, and Terraform says \"present, but now absent\" (#31729, \
                   #32179, #32317, #33003). Subnets and the associations of a network interface have this fault too.",
        rows: &[
            row("dns_a_record", "Network/dnsZones/{zone_name}/A/{name}"),
            row("dns_aaaa_record", "Network/dnsZones/{zone_name}/AAAA/{name}"),
            row("dns_caa_record", "Network/dnsZones/{zone_name}/CAA/{name}"),
            row("dns_cname_record", "Network/dnsZones/{zone_name}/CNAME/{name}"),
            row("dns_mx_record", "Network/dnsZones/{zone_name}/MX/{name}"),
            row("dns_ns_record", "Network/dnsZones/{zone_name}/NS/{name}"),
            row("dns_ptr_record", "Network/dnsZones/{zone_name}/PTR/{name}"),
            row("dns_srv_record", "Network/dnsZones/{zone_name}/SRV/{name}"),
            row("dns_txt_record", "Network/dnsZones/{zone_name}/TXT/{name}"),
            row("federated_identity_credential", "{user_assigned_identity_id}/federatedIdentityCredentials/{name} or {parent_id}/federatedIdentityCredentials/{name}"),
            row("portal_dashboard", "Portal/dashboards/{name}"),
            row("private_dns_a_record", "{private_dns_zone_id}/A/{name} or Network/privateDnsZones/{zone_name}/A/{name}"),
            row("private_dns_aaaa_record", "{private_dns_zone_id}/AAAA/{name} or Network/privateDnsZones/{zone_name}/AAAA/{name}"),
            row("private_dns_cname_record", "{private_dns_zone_id}/CNAME/{name} or Network/privateDnsZones/{zone_name}/CNAME/{name}"),
            row("private_dns_mx_record", "{private_dns_zone_id}/MX/{name} or Network/privateDnsZones/{zone_name}/MX/{name}"),
            row("private_dns_ptr_record", "{private_dns_zone_id}/PTR/{name} or Network/privateDnsZones/{zone_name}/PTR/{name}"),
            row("private_dns_srv_record", "{private_dns_zone_id}/SRV/{name} or Network/privateDnsZones/{zone_name}/SRV/{name}"),
            row("private_dns_txt_record", "{private_dns_zone_id}/TXT/{name} or Network/privateDnsZones/{zone_name}/TXT/{name}"),
            row("user_assigned_identity", "ManagedIdentity/userAssignedIdentities/{name}"),
        ],
        ..SENT_ONCE
    },
    Family {
        title: "Service plans",
        evidence: "The same is reported of a service plan. There the 404 may also end azurerm's poll of the plan itself, \
                   and azfix then finishes that poll.",
        api_version: Some("2023-12-01"),
        rows: &[row("service_plan", "Web/serverFarms/{name}")],
        ..SENT_ONCE
    },
    Family {
        title: "Creates that fail and stay",
        evidence: "A create that fails stays in Azure, and not in state (#6980, #23118).",
        rows: &[
            row("databricks_workspace", "Databricks/workspaces/{name}"),
            row("managed_redis", "Cache/redisEnterprise/{name}"),
            row("virtual_machine_extension", "{virtual_machine_id}/extensions/{name}"),
            row("virtual_machine_scale_set_extension", "{virtual_machine_scale_set_id}/extensions/{name}"),
        ],
        ..SENT_ONCE
    },
    Family {
        title: "Event Hubs",
        evidence: "azurerm makes these types take turns with their Event Hubs namespace, by a lock that azfix's \
                   namespace cannot hold. The first two are forwarded only under `--except` or `--only`.",
        rows: &[
            row("eventhub_namespace", "EventHub/namespaces/{name}"),
            row("eventhub_namespace_customer_managed_key", "{eventhub_namespace_id}"),
            row("eventhub_authorization_rule", "EventHub/namespaces/{namespace_name}/eventhubs/{eventhub_name}/authorizationRules/{name}"),
            row("eventhub_namespace_authorization_rule", "EventHub/namespaces/{namespace_name}/authorizationRules/{name}"),
            row("eventhub_namespace_disaster_recovery_config", "EventHub/namespaces/{namespace_name}/disasterRecoveryConfigs/{name}").and_parent("partner_namespace_id").made_in_steps(),
            row("eventhub_namespace_schema_group", "{namespace_id}/schemaGroups/{name}"),
        ],
        ..SENT_ONCE
    },
];
