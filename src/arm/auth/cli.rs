//! The Azure CLI's sign-in. `azure_identity` would start `az` through a shell, and `cmd` garbles its quoting.

use std::process::Stdio;
use std::time::Duration;

use serde_json::Value as Json;

use super::{SignInError, Token, scope};
use crate::arm::{Cloud, Secrets};

const ADVICE: &str = "Run `az login`, or give the provider other credentials.";
/// The names that `az login --identity` gives its user.
const MANAGED_IDENTITIES: [&str; 2] = ["systemAssignedIdentity", "userAssignedIdentity"];

/// Which of its sign-ins `az` is to use. It refuses to be told both a subscription and a tenant.
pub enum CliAccount {
    Subscription(String),
    Tenant(String),
}

impl CliAccount {
    /// The subscription that `az account set` chose, and the account for it. Naming that account at each renewal
    /// keeps a later `az account set` from changing who a running apply is.
    pub async fn of_default_subscription(tenant: Option<&str>) -> Result<(String, Self), String> {
        let failed = |why: &str| {
            let why = Secrets::default().mask(why, 600);
            format!("No `subscription_id` is set, and asking the Azure CLI for its default failed: {why}")
        };
        let shown = tokio::time::timeout(Duration::from_secs(30), az(&["account", "show"])).await;
        let shown = shown.map_err(|_| failed("`az` gave no answer in 30 seconds"))?;
        let shown = shown.map_err(|error| failed(&error.to_string()))?;
        let subscription = shown["id"].as_str().ok_or_else(|| failed("its answer has no `id`"))?;

        let user = &shown["user"];
        // `az` refuses `--tenant` in Cloud Shell and for a managed identity.
        let has_one_tenant = user["cloudShellID"] == true || MANAGED_IDENTITIES.iter().any(|&it| user["name"] == it);
        let own_tenant = shown["tenantId"].as_str().unwrap_or_default();
        let account = match tenant {
            // A default that is left over from another tenant must not win over `tenant_id`.
            Some(tenant) if !has_one_tenant && !tenant.eq_ignore_ascii_case(own_tenant) => Self::Tenant(tenant.into()),
            _ => Self::Subscription(subscription.into()),
        };
        Ok((subscription.into(), account))
    }

    pub(super) async fn fetch(&self, cloud: &Cloud) -> Result<Token, SignInError> {
        let (option, value) = match self {
            Self::Subscription(id) => ("--subscription", id),
            Self::Tenant(id) => ("--tenant", id),
        };
        let answer = az(&["account", "get-access-token", "--scope", &scope(cloud), option, value]).await?;
        Ok(Token::from_answer(&answer, "accessToken"))
    }
}

async fn az(arguments: &[&str]) -> Result<Json, SignInError> {
    let mut az = tokio::process::Command::new(if cfg!(windows) { "az.cmd" } else { "az" });
    az.args(arguments).args(["--output", "json"]).stdin(Stdio::null()).kill_on_drop(true);
    let output = az.output().await.map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => SignInError::Refused(format!("`az` was not found on PATH.\n\n{ADVICE}")),
        _ => SignInError::Unavailable(format!("`az` could not be started: {error}")),
    })?;
    if output.status.success() {
        let not_json = |_| SignInError::Unavailable("`az` printed something other than JSON".into());
        return serde_json::from_slice(&output.stdout).map_err(not_json);
    }

    let said = String::from_utf8_lossy(&output.stderr);
    let reason = format!("{}\n\n{ADVICE}", said.trim());
    // `az` exits with the same status when it has no network and when its sign-in has ended.
    let is_final = said.contains("AADSTS") || said.contains("az login");
    Err(if is_final { SignInError::Refused(reason) } else { SignInError::Unavailable(reason) })
}
