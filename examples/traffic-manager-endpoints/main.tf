# An edit of a profile keeps its endpoints.
#
#   terraform apply
#   terraform apply -var probe_path=/ready

resource "azfix_traffic_manager_profile" "example" {
  name                   = "shop-${var.suffix}"
  resource_group_name    = var.resource_group_name
  traffic_routing_method = "Priority"

  dns_config {
    relative_name = "shop-${var.suffix}"
    ttl           = 60
  }

  monitor_config {
    protocol = "HTTPS"
    port     = 443
    path     = var.probe_path
  }
}

resource "azfix_traffic_manager_external_endpoint" "example" {
  for_each = { primary = 1, standby = 2 }

  name       = each.key
  profile_id = azfix_traffic_manager_profile.example.id
  target     = "${each.key}.example.com"
  priority   = each.value
}
