variable "security_group_id" {
  type = string
}

resource "azfix_private_endpoint" "guarded" {
  name                = "guarded-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  subnet_id           = var.subnet_id

  private_service_connection {
    name                           = "events"
    private_connection_resource_id = var.target_id
    subresource_names              = ["namespace"]
    is_manual_connection           = false
  }
}

resource "azfix_private_endpoint_application_security_group_association" "example" {
  private_endpoint_id           = azfix_private_endpoint.guarded.id
  application_security_group_id = var.security_group_id
}
