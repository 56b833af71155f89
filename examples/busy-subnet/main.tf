# Endpoints in one subnet need no depends_on, even while something else is updating that subnet.
#
#   terraform apply
#   terraform apply -var endpoint_count=4

resource "azfix_private_endpoint" "example" {
  count = var.endpoint_count

  name                = "events-${count.index}-${var.suffix}"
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

output "addresses" {
  value = azfix_private_endpoint.example[*].private_service_connection[0].private_ip_address
}
