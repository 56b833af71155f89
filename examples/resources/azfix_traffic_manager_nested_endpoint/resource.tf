resource "azfix_traffic_manager_profile" "world" {
  name                   = "world-${var.suffix}"
  resource_group_name    = var.resource_group_name
  traffic_routing_method = "Geographic"

  dns_config {
    relative_name = "world-${var.suffix}"
    ttl           = 60
  }

  monitor_config {
    protocol = "HTTPS"
    port     = 443
    path     = "/health"
  }
}

resource "azfix_traffic_manager_profile" "europe" {
  name                   = "europe-${var.suffix}"
  resource_group_name    = var.resource_group_name
  traffic_routing_method = "Weighted"

  dns_config {
    relative_name = "europe-${var.suffix}"
    ttl           = 60
  }

  monitor_config {
    protocol = "HTTPS"
    port     = 443
    path     = "/health"
  }
}

resource "azfix_traffic_manager_nested_endpoint" "example" {
  name                    = "europe"
  profile_id              = azfix_traffic_manager_profile.world.id
  target_resource_id      = azfix_traffic_manager_profile.europe.id
  minimum_child_endpoints = 1
  geo_mappings            = ["GEO-EU"]
}
