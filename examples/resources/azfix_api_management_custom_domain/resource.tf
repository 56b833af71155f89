variable "certificate" {
  description = "A PFX file in base64, and its password."
  type        = object({ pfx = string, password = string })
  sensitive   = true
}

resource "azfix_api_management" "branded" {
  name                = "branded-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  publisher_name      = "Example"
  publisher_email     = "apis@example.com"
  sku_name            = "Developer_1"
}

resource "azfix_api_management_custom_domain" "example" {
  api_management_id = azfix_api_management.branded.id

  gateway {
    host_name            = "api-${var.suffix}.example.com"
    certificate          = var.certificate.pfx
    certificate_password = var.certificate.password
  }
}
