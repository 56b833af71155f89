//! Choosing the way to sign in, with azurerm's precedence. The first way whose inputs are present is the only one
//! tried, so a failure is never hidden by a fallback to another identity.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use super::inputs::Inputs;
use crate::arm::auth::{Certificate, CliAccount, Credential, ManagedIdentity, OidcRequest, Proof};
use crate::arm::files;
use crate::value::Diagnostic;

type Checked<T> = Result<T, Diagnostic>;

/// The way to sign in, and the subscription to create resources in.
pub(super) async fn choose(inputs: &Inputs<'_>) -> Checked<(Credential, String)> {
    let client_id = agreed(
        with_file(inputs, "client_id", "client_id_file_path")?,
        inputs.aks("AZURE_CLIENT_ID"),
        "client_id",
        "AZURE_CLIENT_ID",
    )?;
    let tenant = agreed(owned(inputs, "tenant_id"), inputs.aks("AZURE_TENANT_ID"), "tenant_id", "AZURE_TENANT_ID")?;

    // A way that is passed over has none of its files opened, so that a leftover setting does no harm.
    if let (Some(tenant), Some(client_id)) = (tenant.clone(), client_id.clone())
        && let Some(proof) = proof(inputs)?
    {
        return with_subscription(inputs, Credential::Application { tenant, client_id, proof });
    }
    if inputs.flag("use_msi") {
        let endpoint = inputs.text("msi_endpoint").and_then(|url| url.parse().ok());
        let api_version = owned(inputs, "msi_api_version").unwrap_or_default();
        let identity = ManagedIdentity { endpoint, api_version, client_id };
        return with_subscription(inputs, Credential::ManagedIdentity(identity));
    }
    if inputs.flag("use_cli") {
        let (subscription, account) = match owned(inputs, "subscription_id") {
            Some(subscription) => (subscription.clone(), CliAccount::Subscription(subscription)),
            None => CliAccount::of_default_subscription(tenant.as_deref()).await.map_err(failed)?,
        };
        return Ok((Credential::AzureCli(account), subscription));
    }
    Err(match proof(inputs)? {
        Some(_) => {
            inputs.missing(if tenant.is_none() { "tenant_id" } else { "client_id" }, "to sign in as an application")
        }
        None => Diagnostic::error(
            "No way to sign in to Azure",
            "`use_cli` is false, and there is no client certificate, client secret, OIDC token or request (with \
             `use_oidc`), or managed identity (`use_msi`). Give the provider one of them.",
        ),
    })
}

pub(super) fn failed(reason: impl ToString) -> Diagnostic {
    Diagnostic::error("Could not sign in to Azure", reason.to_string())
}

/// The Azure CLI's default says nothing of where another identity is meant to write.
fn with_subscription(inputs: &Inputs, credential: Credential) -> Checked<(Credential, String)> {
    let missing = || inputs.missing("subscription_id", "unless the Azure CLI is the way of signing in");
    Ok((credential, owned(inputs, "subscription_id").ok_or_else(missing)?))
}

fn proof(inputs: &Inputs) -> Checked<Option<Proof>> {
    if let Some(certificate) = certificate(inputs)? {
        return Ok(Some(Proof::Certificate(Box::new(certificate))));
    }
    if let Some(secret) = with_file(inputs, "client_secret", "client_secret_file_path")? {
        return Ok(Some(Proof::Secret(secret)));
    }
    if inputs.flag("use_oidc") || inputs.flag("use_aks_workload_identity") {
        return oidc(inputs);
    }
    Ok(None)
}

fn certificate(inputs: &Inputs) -> Checked<Option<Certificate>> {
    let (argument, subject, pfx) = match (inputs.text("client_certificate"), inputs.text("client_certificate_path")) {
        (Some(encoded), _) => {
            let decoded = BASE64.decode(encoded.split_whitespace().collect::<String>());
            (
                "client_certificate",
                "It",
                decoded.map_err(|_| "is not base64; give it the output of filebase64()".to_owned()),
            )
        }
        (None, Some(path)) => {
            ("client_certificate_path", path, std::fs::read(path).map_err(|error| format!("cannot be read: {error}")))
        }
        (None, None) => return Ok(None),
    };
    let password = inputs.text("client_certificate_password").unwrap_or_default();
    let opened = pfx.and_then(|pfx| Certificate::open(&pfx, password));
    opened.map(Some).map_err(|why| invalid(argument, format!("was to give a client certificate. {subject} {why}.")))
}

fn oidc(inputs: &Inputs) -> Checked<Option<Proof>> {
    let given = with_file(inputs, "oidc_token", "oidc_token_file_path")?;
    let aks_file = inputs.aks("AZURE_FEDERATED_TOKEN_FILE");
    let unreadable =
        |why| invalid("use_aks_workload_identity", format!("reads AZURE_FEDERATED_TOKEN_FILE, and {why}."));
    let from_aks = aks_file.as_ref().map(|path| files::read_value(Path::new(path)).map_err(unreadable)).transpose()?;
    if let Some(token) = agreed(given, from_aks, "oidc_token", "the file AZURE_FEDERATED_TOKEN_FILE")? {
        let file = owned(inputs, "oidc_token_file_path").or(aks_file).map(PathBuf::from);
        return Ok(Some(file.map_or(Proof::OidcToken(token), Proof::OidcFile)));
    }

    let (Some(url), Some(token)) = (inputs.text("oidc_request_url"), owned(inputs, "oidc_request_token")) else {
        return Ok(None);
    };
    let url = url.parse().map_err(|error| invalid("oidc_request_url", format!("must be a URL: {error}.")))?;
    let request = OidcRequest { url, token };
    Ok(Some(match owned(inputs, "ado_pipeline_service_connection_id") {
        Some(service_connection) => Proof::AzurePipelines { request, service_connection },
        None => Proof::GitHubActions(request),
    }))
}

/// An argument that may also come from a file.
fn with_file(inputs: &Inputs, argument: &'static str, file_argument: &'static str) -> Checked<Option<String>> {
    let read =
        |path| files::read_value(Path::new(path)).map_err(|why| invalid(file_argument, format!("is set, and {why}.")));
    let from_file = inputs.text(file_argument).map(read).transpose()?;
    agreed(owned(inputs, argument), from_file, argument, &format!("the file at `{file_argument}`"))
}

/// A value that has two sources, which must not contradict each other.
fn agreed(own: Option<String>, other: Option<String>, argument: &'static str, source: &str) -> Checked<Option<String>> {
    match (own, other) {
        (Some(own), Some(other)) if own.trim() != other => {
            Err(invalid(argument, format!("and {source} differ. Give only one of them, or make them agree.")))
        }
        (own, other) => Ok(other.or(own)),
    }
}

fn owned(inputs: &Inputs, name: &str) -> Option<String> {
    inputs.text(name).map(str::to_owned)
}

fn invalid(argument: &'static str, problem: String) -> Diagnostic {
    Diagnostic::error(format!("Invalid {argument}"), format!("`{argument}` {problem}"))
}
