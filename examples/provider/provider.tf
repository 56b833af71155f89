terraform {
  required_providers {
    azfix = {
      source = "terraform.local/azfix/azfix"
    }
  }
}

# Signs in as azurerm does: by the ARM_* variables, or else by the Azure CLI.
provider "azfix" {
  default_tags {
    tags = {
      managed_by = "terraform"
    }
  }

  ignore_tags {
    key_prefixes = ["policy-"]
  }
}
