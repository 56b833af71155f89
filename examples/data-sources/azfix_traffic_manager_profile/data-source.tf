data "azfix_traffic_manager_profile" "example" {
  name                = "website-${var.suffix}"
  resource_group_name = var.resource_group_name
}

output "fqdn" {
  value = data.azfix_traffic_manager_profile.example.fqdn
}
