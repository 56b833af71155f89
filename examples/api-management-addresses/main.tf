# When the service moves to another subnet, its addresses are unknown in the plan, so whatever uses them gets the new
# ones in the same apply.
#
#   terraform apply
#   terraform apply -var move=true

locals {
  subnet_id = var.move ? var.other_apim_subnet_id : var.apim_subnet_id
}

resource "azfix_api_management" "example" {
  name                 = "apis-${var.suffix}"
  location             = var.location
  resource_group_name  = var.resource_group_name
  publisher_name       = "Example"
  publisher_email      = "apis@example.com"
  sku_name             = "Developer_1"
  virtual_network_type = "Internal"

  virtual_network_configuration {
    subnet_id = local.subnet_id
  }
}

# Stands in for the backend pool of an Application Gateway.
resource "terraform_data" "backend" {
  input = {
    subnet_id = local.subnet_id
    addresses = azfix_api_management.example.private_ip_addresses
  }
}

output "backend_addresses" {
  value = terraform_data.backend.output.addresses
}
