data "azfix_traffic_manager_geographical_location" "example" {
  name = "Europe"
}

# The code is what an endpoint's geo_mappings takes.
output "code" {
  value = data.azfix_traffic_manager_geographical_location.example.id
}
