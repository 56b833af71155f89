resource "azfix_api_management" "example" {
  name                = "gateway-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  publisher_name      = "Example"
  publisher_email     = "apis@example.com"
  sku_name            = "Developer_1"

  identity {
    type = "SystemAssigned"
  }

  protocols {
    http2_enabled = true
  }
}
