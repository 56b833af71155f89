terraform {
  required_providers {
    azfix = {
      source = "terraform.local/azfix/azfix"
    }
  }
}

provider "azfix" {}
