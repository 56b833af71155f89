data "azfix_private_endpoint_connection" "example" {
  name                = "events-${var.suffix}"
  resource_group_name = var.resource_group_name
}

output "private_ip_address" {
  value = data.azfix_private_endpoint_connection.example.private_service_connection[0].private_ip_address
}
