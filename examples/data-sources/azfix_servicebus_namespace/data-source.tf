data "azfix_servicebus_namespace" "example" {
  name                = "orders-${var.suffix}"
  resource_group_name = var.resource_group_name
}

output "endpoint" {
  value = data.azfix_servicebus_namespace.example.endpoint
}
