# What the scenarios and examples expect to find, made by azurerm in one resource group. The output `prerequisites`
# has the fields of `Prerequisites` in src/prerequisites.rs.

locals {
  location = azurerm_resource_group.this.location
  group    = azurerm_resource_group.this.name
}

resource "azurerm_resource_group" "this" {
  name     = var.resource_group_name
  location = var.location
  tags     = var.tags
}

resource "azurerm_virtual_network" "this" {
  name                = "network"
  location            = local.location
  resource_group_name = local.group
  address_space       = ["10.0.0.0/16"]
}

resource "azurerm_subnet" "this" {
  for_each = { endpoints = 1, other-endpoints = 2, apim = 3, other-apim = 4 }

  name                 = each.key
  resource_group_name  = local.group
  virtual_network_name = azurerm_virtual_network.this.name
  address_prefixes     = ["10.0.${each.value}.0/24"]
}

# API Management refuses a subnet without a security group, and its control plane and load balancer must get in. The
# default rules let out all that it needs.
resource "azurerm_network_security_group" "apim" {
  name                = "apim"
  location            = local.location
  resource_group_name = local.group

  dynamic "security_rule" {
    for_each = {
      ApiManagement     = { priority = 100, port = "3443" }
      AzureLoadBalancer = { priority = 110, port = "6390" }
    }

    content {
      name                       = security_rule.key
      priority                   = security_rule.value.priority
      direction                  = "Inbound"
      access                     = "Allow"
      protocol                   = "Tcp"
      source_address_prefix      = security_rule.key
      source_port_range          = "*"
      destination_address_prefix = "VirtualNetwork"
      destination_port_range     = security_rule.value.port
    }
  }
}

resource "azurerm_subnet_network_security_group_association" "apim" {
  for_each = toset(["apim", "other-apim"])

  subnet_id                 = azurerm_subnet.this[each.key].id
  network_security_group_id = azurerm_network_security_group.apim.id
}

resource "azurerm_private_dns_zone" "this" {
  for_each = toset(["servicebus", "redis.cache"])

  name                = "privatelink.${each.key}.windows.net"
  resource_group_name = local.group
}

resource "azurerm_eventhub_namespace" "this" {
  for_each = toset(["target", "other-target"])

  name                = "${each.key}-${var.suffix}"
  location            = local.location
  resource_group_name = local.group
  sku                 = "Standard"
}

resource "azurerm_public_ip" "this" {
  for_each = toset(["address", "other-address"])

  name                = "${each.key}-${var.suffix}"
  location            = local.location
  resource_group_name = local.group
  allocation_method   = "Static"
  domain_name_label   = "${each.key}-${var.suffix}"
}

resource "azurerm_user_assigned_identity" "this" {
  name                = "identity"
  location            = local.location
  resource_group_name = local.group
}

resource "azurerm_redis_cache" "this" {
  for_each = var.redis ? { cache = local.location, secondary-cache = "northeurope" } : {}

  name                = "${each.key}-${var.suffix}"
  location            = each.value
  resource_group_name = local.group
  sku_name            = "Premium"
  family              = "P"
  capacity            = 1
}

output "prerequisites" {
  value = {
    resource_group_id    = azurerm_resource_group.this.id
    resource_group_name  = local.group
    location             = local.location
    suffix               = var.suffix
    virtual_network_id   = azurerm_virtual_network.this.id
    subnet_id            = azurerm_subnet.this["endpoints"].id
    other_subnet_id      = azurerm_subnet.this["other-endpoints"].id
    apim_subnet_id       = azurerm_subnet.this["apim"].id
    other_apim_subnet_id = azurerm_subnet.this["other-apim"].id
    dns_zone_id          = azurerm_private_dns_zone.this["servicebus"].id
    other_dns_zone_id    = azurerm_private_dns_zone.this["redis.cache"].id
    target_id            = azurerm_eventhub_namespace.this["target"].id
    other_target_id      = azurerm_eventhub_namespace.this["other-target"].id
    redis_id             = var.redis ? azurerm_redis_cache.this["cache"].id : ""
    secondary_redis_id   = var.redis ? azurerm_redis_cache.this["secondary-cache"].id : ""
    public_ip_id         = azurerm_public_ip.this["address"].id
    other_public_ip_id   = azurerm_public_ip.this["other-address"].id
    identity_id          = azurerm_user_assigned_identity.this.id
  }
}

variable "tags" {
  description = "The resource group's tags."
  type        = map(string)
  default     = {}
}

variable "redis" {
  description = "Whether to make two Premium Redis caches, which are slow and costly."
  type        = bool
  default     = false
}
