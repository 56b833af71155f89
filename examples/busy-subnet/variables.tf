variable "resource_group_name" {
  description = "An existing resource group."
  type        = string
}

variable "location" {
  description = "The region of the resource group and of the network."
  type        = string
}

variable "suffix" {
  description = "Lower-case letters and digits that make names unique."
  type        = string
}

variable "subnet_id" {
  description = "A subnet for private endpoints."
  type        = string
}

variable "target_id" {
  description = "An Event Hubs namespace for the endpoints to reach."
  type        = string
}

variable "endpoint_count" {
  description = "How many endpoints to have."
  type        = number
  default     = 1
}
