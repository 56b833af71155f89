//! The Azure CLI's sign-in, through `azure_identity`.

use std::process::Stdio;
use std::time::Duration;

use azure_identity::{AzureCliCredential, AzureCliCredentialOptions};

use super::{SignInError, Token, entra};
use crate::arm::{Cloud, Secrets};

const ADVICE: &str = "Run `az login` with Azure CLI 2.54 or newer, or give the provider other credentials.";

pub async fn fetch(cloud: &Cloud, tenant: Option<&str>, subscription: Option<&str>) -> Result<Token, SignInError> {
    let options = AzureCliCredentialOptions {
        subscription: subscription.map(str::to_owned),
        // `az` refuses to be given both, and the subscription implies its tenant.
        tenant_id: tenant.filter(|_| subscription.is_none()).map(str::to_owned),
        executor: None,
    };
    let credential = AzureCliCredential::new(Some(options)).map_err(entra::explain)?;
    entra::token_from(&*credential, cloud).await.map_err(|error| {
        let why = error.to_string();
        // `az` exits with the same status when it has no network and when its sign-in has ended.
        let is_final = why.contains("AADSTS") || why.contains("az login");
        let why = format!("{why}\n\n{ADVICE}");
        if is_final { SignInError::Refused(why) } else { SignInError::Unavailable(why) }
    })
}

/// The subscription that `az account set` chose.
pub async fn default_subscription() -> Result<String, String> {
    let failed = |why: String| {
        format!("No `subscription_id` is set, and asking the Azure CLI for its default failed: {why}\n\n{ADVICE}")
    };
    let mut az = tokio::process::Command::new(if cfg!(windows) { "az.cmd" } else { "az" });
    az.args(["account", "show", "-o", "json"]).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(Duration::from_secs(30), az.output()).await;
    let output = output.map_err(|_| failed("`az` gave no answer in 30 seconds".into()))?;
    let output = output.map_err(|error| failed(format!("`az` could not be started: {error}")))?;

    let account: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let id = account["id"].as_str().filter(|_| output.status.success());
    id.map(str::to_owned).ok_or_else(|| failed(Secrets::default().mask(&String::from_utf8_lossy(&output.stderr), 400)))
}
