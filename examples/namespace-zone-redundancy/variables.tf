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

variable "capacity" {
  description = "Processing units."
  type        = number
  default     = 1
}
