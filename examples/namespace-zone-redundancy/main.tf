# Azure makes a Premium namespace zone redundant wherever the region has zones. That flag never causes a diff or a
# replacement, and other edits still work.
#
#   terraform apply
#   terraform apply -var capacity=2

resource "azfix_eventhub_namespace" "example" {
  name                = "telemetry-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  sku                 = "Premium"
  capacity            = var.capacity
}
