resource "azfix_traffic_manager_profile" "portal" {
  name                   = "portal-${var.suffix}"
  resource_group_name    = var.resource_group_name
  traffic_routing_method = "Weighted"

  dns_config {
    relative_name = "portal-${var.suffix}"
    ttl           = 60
  }

  monitor_config {
    protocol = "HTTPS"
    port     = 443
    path     = "/health"
  }
}

resource "azfix_traffic_manager_azure_endpoint" "example" {
  name               = "gateway"
  profile_id         = azfix_traffic_manager_profile.portal.id
  target_resource_id = var.public_ip_id
  weight             = 100
}
