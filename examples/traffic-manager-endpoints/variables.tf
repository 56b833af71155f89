variable "resource_group_name" {
  description = "An existing resource group."
  type        = string
}

variable "suffix" {
  description = "Lower-case letters and digits that make names unique."
  type        = string
}

variable "probe_path" {
  description = "The path that health probes ask for."
  type        = string
  default     = "/health"
}
