resource "azfix_servicebus_namespace" "example" {
  name                = "orders-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  sku                 = "Standard"

  identity {
    type = "SystemAssigned"
  }

  tags = {
    team = "checkout"
  }
}
