data "azfix_eventhub_namespace" "example" {
  name                = "ingest-${var.suffix}"
  resource_group_name = var.resource_group_name
}

output "throughput_units" {
  value = data.azfix_eventhub_namespace.example.capacity
}
