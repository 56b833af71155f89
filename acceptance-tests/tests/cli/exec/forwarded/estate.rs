//! One resource for each row of the table of forwarded types.

use acceptance_tests::harness::{Run, Tool};
use acceptance_tests::{Simulator, Workspace};
use regex_lite::Regex;
use serde_json::json;

use crate::exec::support::{initialized, simulator};

/// Which of the usual arguments a type takes. Only those that send tags alone are given `tags`.
#[derive(Clone, Copy)]
enum Takes {
    /// `name`, `resource_group_name`, `location` and `tags`
    All,
    AllButTags,
    NameAndGroup,
    Name,
    Nothing,
}
use Takes::{All, AllButTags, Name, NameAndGroup, Nothing};

/// azurerm waits from 30 s to 20 minutes after it has made one of these, so they are imported.
pub const IMPORTED: [(&str, &str); 3] = [
    ("custom_ip_prefix", "customIPPrefixes/custom-ip-prefix"),
    ("route_server", "virtualHubs/route-server"),
    ("virtual_hub", "virtualHubs/virtual-hub"),
];

/// `;` ends a line, and `@x` is the resource of type `azurerm_x`.
#[rustfmt::skip]
const RESOURCES: &[(&str, Takes, &str)] = &[
    ("application_gateway", All, r#"sku {; name = "Standard_v2"; tier = "Standard_v2"; capacity = 1; }; backend_address_pool { name = "a" }; frontend_ip_configuration { name = "a" }; frontend_port {; name = "a"; port = 80; }; gateway_ip_configuration {; name = "a"; subnet_id = var.subnet_id; }; backend_http_settings {; name = "a"; port = 80; protocol = "Http"; cookie_based_affinity = "Disabled"; }; http_listener {; name = "a"; frontend_ip_configuration_name = "a"; frontend_port_name = "a"; protocol = "Http"; }; request_routing_rule {; name = "a"; rule_type = "Basic"; http_listener_name = "a"; priority = 1; }"#),
    ("application_security_group", All, ""),
    ("bastion_host", All, r#"sku = "Developer"; virtual_network_id = var.virtual_network_id"#),
    ("cognitive_deployment", Name, r#"cognitive_account_id = "${local.in}.CognitiveServices/accounts/a"; model {; format = "OpenAI"; name = "a"; }; sku { name = "Standard" }"#),
    ("custom_ip_prefix", All, r#"cidr = "198.18.0.0/24""#),
    ("databricks_workspace", AllButTags, r#"sku = "premium""#),
    ("dns_a_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; records = ["10.0.0.1"]"#),
    ("dns_aaaa_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; records = ["fd00::1"]"#),
    ("dns_caa_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; record {; flags = 0; tag = "issue"; value = "a.test"; }"#),
    ("dns_cname_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; record = "b.test""#),
    ("dns_mx_record", Nothing, r#"resource_group_name = var.resource_group_name; zone_name = "a.test"; ttl = 1; record {; preference = 1; exchange = "b.test"; }"#),
    ("dns_ns_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; records = ["b.test"]"#),
    ("dns_ptr_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; records = ["b.test"]"#),
    ("dns_srv_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; record {; priority = 1; weight = 1; port = 1; target = "b.test"; }"#),
    ("dns_txt_record", NameAndGroup, r#"zone_name = "a.test"; ttl = 1; record { value = "a" }"#),
    ("eventhub_authorization_rule", NameAndGroup, r#"namespace_name = basename(var.target_id); eventhub_name = "a"; send = true"#),
    ("eventhub_namespace", AllButTags, r#"sku = "Premium"; identity { type = "SystemAssigned" }"#),
    ("eventhub_namespace_authorization_rule", NameAndGroup, "namespace_name = basename(var.target_id); send = true"),
    ("eventhub_namespace_customer_managed_key", Nothing, r#"eventhub_namespace_id = "${local.in}.EventHub/namespaces/encrypted"; key_vault_key_ids = ["https://a.vault.example.com/keys/a"]"#),
    ("eventhub_namespace_disaster_recovery_config", NameAndGroup, "namespace_name = basename(var.target_id); partner_namespace_id = var.other_target_id"),
    ("eventhub_namespace_schema_group", Name, r#"namespace_id = var.target_id; schema_compatibility = "None"; schema_type = "Avro""#),
    ("express_route_circuit", All, r#"service_provider_name = "a"; peering_location = "a"; bandwidth_in_mbps = 50; sku {; tier = "Standard"; family = "MeteredData"; }"#),
    ("express_route_circuit_authorization", NameAndGroup, "express_route_circuit_name = @express_route_circuit.name"),
    ("express_route_circuit_peering", Nothing, r#"resource_group_name = var.resource_group_name; express_route_circuit_name = @express_route_circuit.name; peering_type = "AzurePrivatePeering"; vlan_id = 1"#),
    ("express_route_connection", Name, "express_route_gateway_id = @express_route_gateway.id; express_route_circuit_peering_id = @express_route_circuit_peering.id"),
    ("express_route_gateway", All, "virtual_hub_id = @virtual_hub.id; scale_units = 1"),
    ("express_route_port", All, r#"peering_location = "a"; bandwidth_in_gbps = 10; encapsulation = "Dot1Q""#),
    ("express_route_port_authorization", NameAndGroup, "express_route_port_name = @express_route_port.name"),
    ("federated_identity_credential", Name, r#"user_assigned_identity_id = @user_assigned_identity.id; audience = ["a"]; issuer = "https://a.test"; subject = "a""#),
    ("firewall", All, r#"sku_name = "AZFW_VNet"; sku_tier = "Standard"; ip_configuration {; name = "a"; subnet_id = "${var.virtual_network_id}/subnets/AzureFirewallSubnet"; public_ip_address_id = var.public_ip_id; }"#),
    ("firewall_application_rule_collection", NameAndGroup, r#"azure_firewall_name = @firewall.name; priority = 100; action = "Allow"; rule {; name = "a"; source_addresses = ["*"]; fqdn_tags = ["a"]; }"#),
    ("firewall_nat_rule_collection", NameAndGroup, r#"azure_firewall_name = @firewall.name; priority = 100; action = "Dnat"; rule {; name = "a"; source_addresses = ["*"]; destination_addresses = ["10.0.0.1"]; destination_ports = ["1"]; protocols = ["TCP"]; translated_address = "10.0.0.2"; translated_port = "1"; }"#),
    ("firewall_network_rule_collection", NameAndGroup, r#"azure_firewall_name = @firewall.name; priority = 100; action = "Allow"; rule {; name = "a"; source_addresses = ["*"]; destination_addresses = ["*"]; destination_ports = ["1"]; protocols = ["TCP"]; }"#),
    ("firewall_policy", AllButTags, ""),
    ("firewall_policy_rule_collection_group", Name, "firewall_policy_id = @firewall_policy.id; priority = 100"),
    ("ip_group", AllButTags, ""),
    ("lb", All, r#"frontend_ip_configuration { name = "a" }"#),
    ("local_network_gateway", All, r#"gateway_address = "198.18.0.1""#),
    ("managed_redis", AllButTags, r#"sku_name = "Balanced_B0"; default_database {}"#),
    ("nat_gateway", All, ""),
    ("nat_gateway_public_ip_association", Nothing, "nat_gateway_id = @nat_gateway.id; public_ip_address_id = @public_ip.id"),
    ("nat_gateway_public_ip_prefix_association", Nothing, "nat_gateway_id = @nat_gateway.id; public_ip_prefix_id = @public_ip_prefix.id"),
    ("network_connection_monitor", Name, r#"network_watcher_id = @network_watcher.id; location = var.location; tags = var.tags; endpoint {; name = "a"; address = "a.test"; }; endpoint {; name = "b"; address = "b.test"; }; test_configuration {; name = "a"; protocol = "Icmp"; }; test_group {; name = "a"; source_endpoints = ["a"]; destination_endpoints = ["b"]; test_configuration_names = ["a"]; }"#),
    ("network_ddos_protection_plan", All, ""),
    ("network_interface", All, r#"ip_configuration {; name = "a"; subnet_id = var.subnet_id; private_ip_address_allocation = "Dynamic"; }"#),
    ("network_interface_application_gateway_backend_address_pool_association", Nothing, r#"network_interface_id = @network_interface.id; ip_configuration_name = "a"; backend_address_pool_id = "${@application_gateway.id}/backendAddressPools/a""#),
    ("network_interface_application_security_group_association", Nothing, "network_interface_id = @network_interface.id; application_security_group_id = @application_security_group.id"),
    ("network_interface_backend_address_pool_association", Nothing, r#"network_interface_id = @network_interface.id; ip_configuration_name = "a"; backend_address_pool_id = "${@lb.id}/backendAddressPools/a""#),
    ("network_interface_nat_rule_association", Nothing, r#"network_interface_id = @network_interface.id; ip_configuration_name = "a"; nat_rule_id = "${@lb.id}/inboundNatRules/a""#),
    ("network_interface_security_group_association", Nothing, "network_interface_id = @network_interface.id; network_security_group_id = @network_security_group.id"),
    ("network_profile", All, r#"container_network_interface {; name = "a"; ip_configuration {; name = "a"; subnet_id = var.subnet_id; }; }"#),
    ("network_security_group", All, ""),
    ("network_security_rule", NameAndGroup, r#"network_security_group_name = @network_security_group.name; priority = 100; direction = "Inbound"; access = "Deny"; protocol = "*"; source_port_range = "*"; destination_port_range = "*"; source_address_prefix = "*"; destination_address_prefix = "*""#),
    ("network_watcher", All, ""),
    ("network_watcher_flow_log", All, r#"network_watcher_name = @network_watcher.name; target_resource_id = var.virtual_network_id; storage_account_id = "${local.in}.Storage/storageAccounts/a"; enabled = true; retention_policy {; enabled = true; days = 1; }"#),
    ("nginx_certificate", Name, r#"nginx_deployment_id = local.nginx; key_virtual_path = "/a"; certificate_virtual_path = "/b"; key_vault_secret_id = "https://a.vault.example.com/secrets/a""#),
    ("nginx_configuration", Nothing, r#"nginx_deployment_id = local.nginx; root_file = "/a"; config_file {; virtual_path = "/a"; content = "YQ=="; }"#),
    ("point_to_site_vpn_gateway", All, r#"virtual_hub_id = @virtual_hub.id; vpn_server_configuration_id = @vpn_server_configuration.id; scale_unit = 1; connection_configuration {; name = "a"; vpn_client_address_pool { address_prefixes = ["10.9.0.0/24"] }; }"#),
    ("portal_dashboard", AllButTags, "dashboard_properties = jsonencode({ lenses = {} })"),
    ("postgresql_flexible_server_active_directory_administrator", Nothing, r#"resource_group_name = var.resource_group_name; server_name = basename(local.postgresql); object_id = local.guid; tenant_id = local.guid; principal_name = "a"; principal_type = "User""#),
    ("postgresql_flexible_server_configuration", Name, r#"server_id = local.postgresql; value = "on""#),
    ("postgresql_flexible_server_database", Name, "server_id = local.postgresql"),
    ("postgresql_flexible_server_firewall_rule", Name, r#"server_id = local.postgresql; start_ip_address = "10.0.0.1"; end_ip_address = "10.0.0.1""#),
    ("private_dns_a_record", NameAndGroup, r#"zone_name = basename(var.dns_zone_id); ttl = 1; records = ["10.0.0.1"]"#),
    ("private_dns_aaaa_record", NameAndGroup, r#"zone_name = basename(var.dns_zone_id); ttl = 1; records = ["fd00::1"]"#),
    ("private_dns_cname_record", NameAndGroup, r#"zone_name = basename(var.dns_zone_id); ttl = 1; record = "b.test""#),
    ("private_dns_mx_record", NameAndGroup, r#"zone_name = basename(var.dns_zone_id); ttl = 1; record {; preference = 1; exchange = "b.test"; }"#),
    ("private_dns_ptr_record", NameAndGroup, r#"zone_name = basename(var.dns_zone_id); ttl = 1; records = ["b.test"]"#),
    ("private_dns_srv_record", NameAndGroup, r#"zone_name = basename(var.dns_zone_id); ttl = 1; record {; priority = 1; weight = 1; port = 1; target = "b.test"; }"#),
    ("private_dns_txt_record", NameAndGroup, r#"zone_name = basename(var.dns_zone_id); ttl = 1; record { value = "a" }"#),
    ("public_ip", All, r#"allocation_method = "Static""#),
    ("public_ip_prefix", All, ""),
    ("route", NameAndGroup, r#"route_table_name = @route_table.name; address_prefix = "10.9.0.0/24"; next_hop_type = "None""#),
    ("route_filter", All, ""),
    ("route_map", Name, "virtual_hub_id = @virtual_hub.id"),
    ("route_server", All, r#"sku = "Standard"; subnet_id = var.subnet_id; public_ip_address_id = var.public_ip_id"#),
    ("route_server_bgp_connection", Name, r#"route_server_id = @route_server.id; peer_asn = 1; peer_ip = "10.0.0.1""#),
    ("route_table", All, ""),
    ("service_plan", AllButTags, r#"os_type = "Linux"; sku_name = "B1""#),
    ("subnet", NameAndGroup, r#"virtual_network_name = @virtual_network.name; address_prefixes = ["10.1.0.0/24"]"#),
    ("subnet_nat_gateway_association", Nothing, "subnet_id = @subnet.id; nat_gateway_id = @nat_gateway.id"),
    ("subnet_network_security_group_association", Nothing, "subnet_id = @subnet.id; network_security_group_id = @network_security_group.id"),
    ("subnet_route_table_association", Nothing, "subnet_id = @subnet.id; route_table_id = @route_table.id"),
    ("subnet_service_endpoint_storage_policy", All, ""),
    ("user_assigned_identity", AllButTags, ""),
    ("virtual_hub", All, ""),
    ("virtual_hub_bgp_connection", Name, r#"virtual_hub_id = @virtual_hub.id; peer_asn = 1; peer_ip = "10.0.0.1""#),
    ("virtual_hub_connection", Name, "virtual_hub_id = @virtual_hub.id; remote_virtual_network_id = var.virtual_network_id"),
    ("virtual_hub_ip", Name, "virtual_hub_id = @virtual_hub.id; subnet_id = var.subnet_id; public_ip_address_id = var.public_ip_id"),
    ("virtual_hub_route_table", Name, "virtual_hub_id = @virtual_hub.id"),
    ("virtual_hub_route_table_route", Name, r#"route_table_id = @virtual_hub_route_table.id; destinations_type = "CIDR"; destinations = ["10.9.0.0/24"]; next_hop = @virtual_hub_connection.id"#),
    ("virtual_hub_routing_intent", Name, r#"virtual_hub_id = @virtual_hub.id; routing_policy {; name = "a"; destinations = ["Internet"]; next_hop = @firewall.id; }"#),
    ("virtual_hub_security_partner_provider", All, r#"security_provider_name = "IBoss""#),
    ("virtual_machine_extension", Name, r#"virtual_machine_id = "${local.in}.Compute/virtualMachines/a"; publisher = "a"; type = "a"; type_handler_version = "1.0""#),
    ("virtual_machine_scale_set_extension", Name, r#"virtual_machine_scale_set_id = "${local.in}.Compute/virtualMachineScaleSets/a"; publisher = "a"; type = "a"; type_handler_version = "1.0""#),
    ("virtual_network", All, r#"address_space = ["10.1.0.0/16"]"#),
    ("virtual_network_dns_servers", Nothing, r#"virtual_network_id = var.virtual_network_id; dns_servers = ["10.0.0.1"]"#),
    ("virtual_network_gateway", All, r#"type = "Vpn"; sku = "VpnGw1AZ"; ip_configuration {; subnet_id = "${var.virtual_network_id}/subnets/GatewaySubnet"; public_ip_address_id = var.public_ip_id; }"#),
    ("virtual_network_gateway_connection", All, r#"type = "IPsec"; virtual_network_gateway_id = @virtual_network_gateway.id; local_network_gateway_id = @local_network_gateway.id"#),
    ("virtual_network_gateway_nat_rule", NameAndGroup, r#"virtual_network_gateway_id = @virtual_network_gateway.id; external_mapping { address_space = "10.8.0.0/24" }; internal_mapping { address_space = "10.9.0.0/24" }"#),
    ("virtual_network_peering", NameAndGroup, "virtual_network_name = @virtual_network.name; remote_virtual_network_id = var.virtual_network_id"),
    ("virtual_wan", All, ""),
    ("vpn_gateway", All, "virtual_hub_id = @virtual_hub.id"),
    ("vpn_gateway_connection", Name, r#"vpn_gateway_id = @vpn_gateway.id; remote_vpn_site_id = @vpn_site.id; vpn_link {; name = "a"; vpn_site_link_id = "${@vpn_site.id}/vpnSiteLinks/a"; }"#),
    ("vpn_gateway_nat_rule", Name, r#"vpn_gateway_id = @vpn_gateway.id; external_mapping { address_space = "10.8.0.0/24" }; internal_mapping { address_space = "10.9.0.0/24" }"#),
    ("vpn_server_configuration", All, r#"vpn_authentication_types = ["AAD"]; azure_active_directory_authentication {; audience = "a"; issuer = "https://a.test"; tenant = "https://a.test"; }"#),
    ("vpn_site", All, "virtual_wan_id = @virtual_wan.id"),
];

const HEAD: &str = r#"
variable "tags" {
  type    = map(string)
  default = { team = "red", old = "yes" }
}
locals {
  in         = "${var.resource_group_id}/providers/Microsoft"
  nginx      = "${var.resource_group_id}/providers/Nginx.NginxPlus/nginxDeployments/a"
  postgresql = "${local.in}.DBforPostgreSQL/flexibleServers/server"
  guid       = "00000000-0000-4000-8000-000000000000"
}
"#;

/// Every row's resource, as `azurerm_TYPE.it`.
pub fn all() -> String {
    let resources: String = RESOURCES.iter().map(|(kind, ..)| resource(kind, "it", "")).collect();
    let import =
        |(kind, path)| format!("import {{\nto = azurerm_{kind}.it\nid = \"${{local.in}}.Network/{path}\"\n}}\n");
    resources + &IMPORTED.map(import).concat()
}

/// The row's resource with `more` arguments. Azure knows it by its `label`, or by its type if the label is `it`.
pub fn resource(kind: &str, label: &str, more: &str) -> String {
    let (_, takes, arguments) = RESOURCES.iter().find(|row| row.0 == kind).unwrap();
    let name = format!("name = {:?}", if label == "it" { kind } else { label }.replace('_', "-"));
    let group = "resource_group_name = var.resource_group_name";
    let usual = match takes {
        All => format!("{name}; {group}; location = var.location; tags = var.tags"),
        AllButTags => format!("{name}; {group}; location = var.location"),
        NameAndGroup => format!("{name}; {group}"),
        Name => name,
        Nothing => String::new(),
    };
    let arguments = Regex::new(r"@(\w+)").unwrap().replace_all(arguments, "azurerm_$1.it");
    format!("resource \"azurerm_{kind}\" \"{label}\" {{; {usual}; {arguments}; {more}; }};").replace(';', "\n")
}

/// A folder with these resources, whose commands run under `exec`, and a simulator with their parents.
pub fn prepared(resources: &[String]) -> (Simulator, Workspace) {
    let azure = simulator();
    plant(&azure);
    let mut tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&resources.concat()]);
    tf.file("head.tf", HEAD);
    (azure, tf)
}

/// With every resource at once, since azurerm waits long after some writes.
pub fn try_apply(tf: &Workspace) -> Run {
    tf.run(&["apply", "-json", "-auto-approve", "-parallelism=100"])
}

/// Makes what is imported, and the parents that have no row.
fn plant(azure: &Simulator) {
    let it = azure.prerequisites();
    let put =
        |path: &str, properties| azure.put(&azure.id(path), json!({"location": it.location, "properties": properties}));
    for parent in [
        "Microsoft.CognitiveServices/accounts/a",
        "Microsoft.Compute/virtualMachines/a",
        "Microsoft.Compute/virtualMachineScaleSets/a",
        "Microsoft.DBforPostgreSQL/flexibleServers/server",
        "Microsoft.DBforPostgreSQL/flexibleServers/server/configurations/postgresql-flexible-server-configuration",
        "Microsoft.Network/dnsZones/a.test",
        "Nginx.NginxPlus/nginxDeployments/a",
    ] {
        put(parent, json!({}));
    }
    let encrypted =
        json!({"location": it.location, "sku": {"name": "Premium"}, "identity": {"type": "SystemAssigned"}});
    azure.put(&azure.id("Microsoft.EventHub/namespaces/encrypted"), encrypted);
    put("Microsoft.Network/customIPPrefixes/custom-ip-prefix", json!({"cidr": "198.18.0.0/24"}));
    let hub = json!({"sku": "Standard", "hubRoutingPreference": "ExpressRoute", "allowBranchToBranchTraffic": false});
    put("Microsoft.Network/virtualHubs/route-server", hub);
    let addresses = json!({"subnet": {"id": it.subnet_id}, "publicIPAddress": {"id": it.public_ip_id}});
    put("Microsoft.Network/virtualHubs/route-server/ipConfigurations/ipConfig1", addresses);
    let scale = json!({"minCapacity": 2});
    put(
        "Microsoft.Network/virtualHubs/virtual-hub",
        json!({"hubRoutingPreference": "ExpressRoute", "virtualRouterAutoScaleConfiguration": scale}),
    );
}
