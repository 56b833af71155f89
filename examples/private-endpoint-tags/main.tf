# A tag edit sends tags only, so it works even when the cache has become geo-replicated.
#
#   terraform apply
#   terraform apply -var cost_center=platform

resource "azfix_private_endpoint" "example" {
  name                = "redis-${var.suffix}"
  location            = var.location
  resource_group_name = var.resource_group_name
  subnet_id           = var.subnet_id

  private_service_connection {
    name                           = "redis"
    private_connection_resource_id = var.redis_id
    subresource_names              = ["redisCache"]
    is_manual_connection           = false
  }

  tags = {
    cost_center = var.cost_center
  }
}
