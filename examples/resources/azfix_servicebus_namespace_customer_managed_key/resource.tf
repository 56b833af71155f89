variable "key_id" {
  description = "A key that the namespace's identity may get, wrap and unwrap with, in a vault with purge protection."
  type        = string
}

resource "azfix_servicebus_namespace" "encrypted" {
  name                = "encrypted-bus-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  sku                 = "Premium"

  identity {
    type = "SystemAssigned"
  }
}

resource "azfix_servicebus_namespace_customer_managed_key" "example" {
  namespace_id     = azfix_servicebus_namespace.encrypted.id
  key_vault_key_id = var.key_id
}
