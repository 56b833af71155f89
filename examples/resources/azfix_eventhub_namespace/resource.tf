resource "azfix_eventhub_namespace" "example" {
  name                     = "ingest-${var.suffix}"
  location                 = var.location
  resource_group_name      = var.resource_group_name
  sku                      = "Standard"
  zone_redundant           = true
  auto_inflate_enabled     = true
  maximum_throughput_units = 4

  network_rulesets {
    default_action = "Deny"

    ip_rule {
      ip_mask = "203.0.113.0/24"
    }
  }
}
