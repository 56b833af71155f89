variable "key_id" {
  description = "A key that the identity may get, wrap and unwrap with, in a vault with purge protection."
  type        = string
}

resource "azfix_eventhub_namespace" "encrypted" {
  name                = "encrypted-hubs-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  sku                 = "Premium"

  identity {
    type         = "UserAssigned"
    identity_ids = [var.identity_id]
  }
}

resource "azfix_eventhub_namespace_customer_managed_key" "example" {
  eventhub_namespace_id     = azfix_eventhub_namespace.encrypted.id
  key_vault_key_ids         = [var.key_id]
  user_assigned_identity_id = var.identity_id
}
