resource "azfix_traffic_manager_profile" "failover" {
  name                   = "failover-${var.suffix}"
  resource_group_name    = var.resource_group_name
  traffic_routing_method = "Priority"

  dns_config {
    relative_name = "failover-${var.suffix}"
    ttl           = 60
  }

  monitor_config {
    protocol = "HTTPS"
    port     = 443
    path     = "/health"
  }
}

resource "azfix_traffic_manager_external_endpoint" "example" {
  name       = "primary"
  profile_id = azfix_traffic_manager_profile.failover.id
  target     = "primary.example.com"
  priority   = 1

  custom_header {
    name  = "host"
    value = "www.example.com"
  }
}
