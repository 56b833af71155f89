# A provider block for azurerm 4.74, with every feature that it has and every argument that is not about signing in.
provider "azurerm" {
  environment                     = "public"
  partner_id                      = "00000000-0000-4000-8000-000000000000"
  disable_terraform_partner_id    = true
  disable_correlation_request_id  = true
  storage_use_azuread             = true
  skip_provider_registration      = false
  resource_provider_registrations = "core"
  resource_providers_to_register  = ["Microsoft.Cache"]

  enhanced_validation {
    locations          = false
    resource_providers = false
  }

  features {
    api_management {
      purge_soft_delete_on_destroy = false
      recover_soft_deleted         = false
    }
    app_configuration {
      purge_soft_delete_on_destroy = false
      recover_soft_deleted         = false
    }
    application_insights { disable_generated_rule = false }
    cognitive_account { purge_soft_delete_on_destroy = false }
    databricks_workspace { force_delete = false }
    key_vault {
      purge_soft_delete_on_destroy                                = false
      purge_soft_deleted_certificates_on_destroy                  = false
      purge_soft_deleted_hardware_security_module_keys_on_destroy = false
      purge_soft_deleted_hardware_security_modules_on_destroy     = false
      purge_soft_deleted_keys_on_destroy                          = false
      purge_soft_deleted_secrets_on_destroy                       = false
      recover_soft_deleted_certificates                           = false
      recover_soft_deleted_hardware_security_module_keys          = false
      recover_soft_deleted_key_vaults                             = false
      recover_soft_deleted_keys                                   = false
      recover_soft_deleted_secrets                                = false
    }
    log_analytics_workspace { permanently_delete_on_destroy = false }
    machine_learning { purge_soft_deleted_workspace_on_destroy = false }
    managed_disk { expand_without_downtime = false }
    netapp {
      delete_backups_on_backup_vault_destroy = false
      prevent_volume_destruction             = false
    }
    postgresql_flexible_server { restart_server_on_configuration_value_change = false }
    recovery_service {
      purge_protected_items_from_vault_on_destroy             = false
      vm_backup_stop_protection_and_retain_data_on_destroy    = false
      vm_backup_suspend_protection_and_retain_data_on_destroy = false
    }
    recovery_services_vaults { recover_soft_deleted_backup_protected_vm = false }
    resource_group { prevent_deletion_if_contains_resources = false }
    storage { data_plane_available = false }
    subscription { prevent_cancellation_on_destroy = false }
    template_deployment { delete_nested_items_during_deletion = false }
    virtual_machine {
      delete_os_disk_on_deletion            = false
      detach_implicit_data_disk_on_deletion = false
      graceful_shutdown                     = false
      skip_shutdown_and_force_delete        = false
    }
    virtual_machine_scale_set {
      force_delete                  = false
      reimage_on_manual_upgrade     = false
      roll_instances_when_required  = false
      scale_to_zero_before_deletion = false
    }
  }
}
