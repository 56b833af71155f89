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

variable "redis_id" {
  description = "A Premium Redis cache, which may be geo-replicated once the endpoint exists."
  type        = string
}

variable "cost_center" {
  description = "The tag to change."
  type        = string
  default     = "research"
}
