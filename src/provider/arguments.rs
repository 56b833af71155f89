//! The declaration of the provider block.

use std::sync::LazyLock;

use super::{features, variables};
use crate::arm::ENVIRONMENTS;
use crate::schema::{Field, Omitted, block, bool, check, list, map, set, string};

pub fn fields() -> &'static [Field] {
    static ALL: LazyLock<Vec<Field>> = LazyLock::new(|| {
        let described = azurerms().into_iter().map(variables::describe_azurerms);
        described.chain(own().into_iter().map(variables::describe_own)).chain(features::blocks()).collect()
    });
    &ALL
}

/// azurerm's arguments, apart from its blocks.
pub(super) fn azurerms() -> Vec<Field> {
    sign_in().into_iter().chain(requests()).collect()
}

/// Those that say where and how to sign in. Nothing can be sent until they are known.
pub(super) fn sign_in() -> Vec<Field> {
    let tenant = || check::matches("a tenant's ID or domain name", "[A-Za-z0-9][A-Za-z0-9.-]*");
    vec![
        string(
            "subscription_id",
            "The subscription to create resources in. When the Azure CLI signs in, its default if left out.",
        )
        .check(check::guid()),
        string("tenant_id", "The tenant to sign in to.").check(tenant()),
        list("auxiliary_tenant_ids", "Up to three more tenants to send tokens for.").check(tenant()),
        string("client_id", "The application or managed identity to sign in as."),
        string("client_id_file_path", "A file that holds `client_id`."),
        string("environment", format!("The cloud: one of `{}`.", ENVIRONMENTS.join("`, `"))).default("public"),
        string(
            "metadata_host",
            "The host, with an optional port, of a custom cloud's metadata service. It overrides `environment`.",
        ),
        string("client_certificate", "A PFX file, in base64.").sensitive(),
        string("client_certificate_path", "A PFX file."),
        string("client_certificate_password", "The PFX file's password.").sensitive(),
        string("client_secret", "The application's secret.").sensitive(),
        string("client_secret_file_path", "A file that holds `client_secret`."),
        bool("use_oidc", "Allows signing in with an OIDC token."),
        string("oidc_token", "An OIDC token.").sensitive(),
        string("oidc_token_file_path", "A file that holds an OIDC token. It is read again for each renewal."),
        string("oidc_request_url", "Where a CI job asks for an OIDC token."),
        string("oidc_request_token", "The bearer token for `oidc_request_url`.").sensitive(),
        string(
            "ado_pipeline_service_connection_id",
            "The Azure Pipelines service connection to get an OIDC token for.",
        ),
        bool("use_aks_workload_identity", "Signs in with the `AZURE_*` variables that AKS workload identity sets."),
        bool("use_msi", "Allows signing in as a managed identity."),
        string(
            "msi_endpoint",
            "Where to ask for a managed identity's token, instead of the instance metadata service.",
        )
        .check(check::http_url()),
        string("msi_api_version", "The API version for that request.").default("2018-02-01"),
        bool("use_cli", "Allows signing in through the Azure CLI.").default(true),
    ]
}

/// Those that only shape requests.
fn requests() -> Vec<Field> {
    vec![
        string(
            "resource_provider_registrations",
            "With any value but `none`, a resource provider is registered when Azure asks for it.",
        )
        .one_of(&["none", "legacy", "core", "extended", "all"])
        .default("legacy"),
        list("resource_providers_to_register", "Resource providers that may be registered even with `none`."),
        bool("skip_provider_registration", "The same as `resource_provider_registrations = \"none\"`."),
        string("partner_id", "A Microsoft partner's GUID, sent in the user agent.")
            .check(check::matches("a GUID", "(pid-)?[0-9A-Fa-f-]{36}(-partnercenter)?")),
        bool("disable_correlation_request_id", "Sends no `x-ms-correlation-request-id` header."),
        bool("disable_terraform_partner_id", "Has no effect: azfix sends no partner ID of its own."),
        bool("storage_use_azuread", "Has no effect."),
    ]
}

/// azfix's own arguments. Each switch and each list of strings among them gets an `AZFIX_*` variable.
pub fn own() -> Vec<Field> {
    vec![
        block(
            "default_tags",
            "Tags for every resource that has tags.",
            [map("tags", "A resource's own tag of the same name wins.")],
        ),
        block(
            "ignore_tags",
            "Tags that belong to someone else. They cause no diff and survive every write.",
            [
                set("keys", "Their names, in any letter case."),
                set("key_prefixes", "How their names begin, in any letter case.").check(check::not_blank()),
            ],
        ),
        bool(
            "explain",
            "With `true`, a plan says what each apply will send, and an apply says what it sent and waited for.",
        ),
        bool(
            "store_access_keys",
            "With `false`, the keys of namespaces and of API Management are never read, and are null in state.",
        )
        .default(true),
        bool(
            "refresh_by_lists",
            "With `true`, many private endpoints are refreshed from one list. With `false`, not even Traffic Manager \
             endpoints are refreshed from their profile.",
        )
        .when_omitted(Omitted::Kept),
        bool(
            "replace_on_unknown",
            "Whether an argument that cannot change in place and is merely unknown at plan gets a replacement. If \
             omitted, namespaces, API Management services and Traffic Manager profiles get an update, and the apply \
             stops with nothing destroyed if the value turns out to differ.",
        )
        .when_omitted(Omitted::Kept),
        list("additional_retryable_error_codes", "More Azure error codes to retry until the timeout.")
            .check(check::not_blank()),
        bool(
            "allow_traffic_manager_put",
            "Allows a GET and PUT of a Traffic Manager profile when a PATCH has failed to clear a value. An endpoint \
             that something else adds between the two requests is lost.",
        ),
        bool(
            "allow_traffic_manager_exchange",
            "Lets a Traffic Manager endpoint that needs a sibling's `priority` trade places with it at once. That \
             writes the sibling, even one that Terraform does not manage.",
        ),
    ]
}
