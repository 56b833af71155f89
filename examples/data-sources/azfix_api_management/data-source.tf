data "azfix_api_management" "example" {
  name                = "gateway-${var.suffix}"
  resource_group_name = var.resource_group_name
}

output "gateway_url" {
  value = data.azfix_api_management.example.gateway_url
}
