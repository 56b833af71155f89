//! azurerm's `features` and `enhanced_validation` blocks, so that its provider block is accepted as it stands.

use crate::schema::{Field, block, bool, string};
use crate::value::{Diagnostic, Value};

/// What has no effect here, because it concerns resources that azfix does not have.
pub const NO_EFFECT: &str = "Accepted for azurerm's sake. It has no effect.";

const OVERWRITE: &str = "skip_import_check_on_create_and_allow_overwriting_existing_resources";

const OTHER_FEATURES: &[(&str, &[&str])] = &[
    ("app_configuration", &["purge_soft_delete_on_destroy", "recover_soft_deleted"]),
    ("application_insights", &["disable_generated_rule"]),
    ("cognitive_account", &["purge_soft_delete_on_destroy"]),
    ("databricks_workspace", &["force_delete"]),
    (
        "key_vault",
        &[
            "purge_soft_delete_on_destroy",
            "purge_soft_deleted_certificates_on_destroy",
            "purge_soft_deleted_hardware_security_module_keys_on_destroy",
            "purge_soft_deleted_hardware_security_modules_on_destroy",
            "purge_soft_deleted_keys_on_destroy",
            "purge_soft_deleted_secrets_on_destroy",
            "recover_soft_deleted_certificates",
            "recover_soft_deleted_hardware_security_module_keys",
            "recover_soft_deleted_key_vaults",
            "recover_soft_deleted_keys",
            "recover_soft_deleted_secrets",
        ],
    ),
    ("log_analytics_workspace", &["permanently_delete_on_destroy"]),
    ("machine_learning", &["purge_soft_deleted_workspace_on_destroy"]),
    ("managed_disk", &["expand_without_downtime"]),
    ("netapp", &["delete_backups_on_backup_vault_destroy", "prevent_volume_destruction"]),
    ("postgresql_flexible_server", &["restart_server_on_configuration_value_change"]),
    (
        "recovery_service",
        &[
            "purge_protected_items_from_vault_on_destroy",
            "vm_backup_stop_protection_and_retain_data_on_destroy",
            "vm_backup_suspend_protection_and_retain_data_on_destroy",
        ],
    ),
    ("recovery_services_vaults", &["recover_soft_deleted_backup_protected_vm"]),
    ("resource_group", &["prevent_deletion_if_contains_resources"]),
    ("servicebus", &["auto_delete_subscription_default_rule"]),
    ("storage", &["data_plane_available"]),
    ("subscription", &["prevent_cancellation_on_destroy"]),
    ("template_deployment", &["delete_nested_items_during_deletion"]),
    (
        "virtual_machine",
        &[
            "delete_os_disk_on_deletion",
            "detach_implicit_data_disk_on_deletion",
            "graceful_shutdown",
            "skip_shutdown_and_force_delete",
        ],
    ),
    (
        "virtual_machine_scale_set",
        &["force_delete", "reimage_on_manual_upgrade", "roll_instances_when_required", "scale_to_zero_before_deletion"],
    ),
];

pub(super) fn blocks() -> [Field; 2] {
    let switches = |names: &[&'static str]| names.iter().map(|name| bool(name, NO_EFFECT)).collect::<Vec<_>>();
    let mut validation = switches(&["locations", "resource_providers", "preflight_enabled"]);
    validation.push(string("preflight_location_fallback", NO_EFFECT));
    let enhanced_validation = block("enhanced_validation", NO_EFFECT, validation);

    let api_management = [
        bool("purge_soft_delete_on_destroy", "Purges a service after deleting it, which frees its name.").default(true),
        bool("recover_soft_deleted", "Restores a soft-deleted service of the same name instead of failing.")
            .default(true),
    ];
    let mut features =
        vec![block("api_management", "Soft delete of API Management.", api_management), enhanced_validation.clone()];
    features.extend(OTHER_FEATURES.iter().map(|(name, names)| block(name, NO_EFFECT, switches(names))));
    features.extend(switches(&["persist_id_on_create_before_polling_for_completion"]));
    features.push(bool(OVERWRITE, "Not obeyed, with a warning: a create never overwrites what exists."));
    [
        block("features", "azurerm's block, which is optional here. Only `api_management` has an effect.", features),
        enhanced_validation,
    ]
}

/// azurerm obeys this switch in azfix's types too. Adopting an object would let a later destroy delete someone else's.
pub fn overwriting_warning(block: &Value) -> Option<Diagnostic> {
    let detail = format!(
        "The provider block sets `features.{OVERWRITE}`, which azfix does not obey. If a resource exists already, its \
         create fails: import it instead."
    );
    let is_on = block.get("features")[0].get(OVERWRITE).is_true();
    is_on.then(|| Diagnostic::warning("azfix does not overwrite an existing resource", detail))
}
