resource "azfix_traffic_manager_profile" "example" {
  name                   = "website-${var.suffix}"
  resource_group_name    = var.resource_group_name
  traffic_routing_method = "Performance"

  dns_config {
    relative_name = "website-${var.suffix}"
    ttl           = 60
  }

  monitor_config {
    protocol = "HTTPS"
    port     = 443
    path     = "/health"
  }
}
