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

variable "apim_subnet_id" {
  description = "The subnet that the service starts in."
  type        = string
}

variable "other_apim_subnet_id" {
  description = "The subnet that the service moves to."
  type        = string
}

variable "move" {
  description = "Whether the service is in the other subnet."
  type        = bool
  default     = false
}
