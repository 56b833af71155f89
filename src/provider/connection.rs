//! From the provider block and the `ARM_*` variables to a signed-in connection.

use super::inputs::Inputs;
use super::{arguments, sign_in, strings};
use crate::arm::auth::{self, Credential, SignIn, Tokens};
use crate::arm::{self, Cloud, Registration, http};
use crate::value::{Diagnostic, Diagnostics, Value};

/// How to reach ARM, and the subscription to create resources in.
pub struct Connection {
    pub options: arm::Options,
    pub subscription: String,
}

/// Signs in. `None` while the sign-in arguments are not all known.
pub(super) async fn connect(config: &Value, cli_version: &str) -> Result<Option<Connection>, Diagnostics> {
    if arguments::connection().iter().any(|field| config[field.name].has_unknown()) {
        return Ok(None);
    }

    let inputs = Inputs::resolve(config, &|name| std::env::var(name).ok())?;
    let credential = sign_in::credential(&inputs)?;
    let failed = |detail: String| Diagnostic::error("Could not sign in to Azure", detail);
    let http = http::client(&user_agent(&inputs, cli_version)).map_err(failed)?;
    let cloud = cloud(&inputs, &http).await?;
    let subscription = match (inputs.text("subscription_id"), &credential) {
        (Some(subscription), _) => subscription.to_owned(),
        (None, _) if inputs.flag("use_cli") => auth::default_subscription().await.map_err(failed)?,
        (None, _) => return Err(inputs.missing("subscription_id", "when `use_cli` is false").into()),
    };

    // A managed identity lives in one tenant and can get no token for another.
    let has_one_tenant = matches!(credential, Credential::ManagedIdentity(_));
    let auxiliary_tenants = if has_one_tenant { Vec::new() } else { inputs.list("auxiliary_tenant_ids") };
    let tokens = Tokens::new(SignIn { http: http.clone(), cloud: cloud.clone(), credential }, auxiliary_tenants);
    tokens.headers(None).await.map_err(|error| failed(error.to_string()))?;

    let may_register =
        inputs.text("resource_provider_registrations").is_none_or(|set| !set.eq_ignore_ascii_case("none"));
    let options = arm::Options {
        transport: Box::new(http),
        arm: cloud.arm,
        tokens,
        correlation_id: (!inputs.flag("disable_correlation_request_id")).then(|| uuid::Uuid::new_v4().to_string()),
        registration: match may_register && !inputs.flag("skip_provider_registration") {
            true => Registration::Any,
            false => Registration::Only(inputs.list("resource_providers_to_register")),
        },
        busy_codes: strings(&config["additional_retryable_error_codes"]),
    };
    Ok(Some(Connection { options, subscription }))
}

async fn cloud(inputs: &Inputs, http: &reqwest::Client) -> Result<Cloud, Diagnostic> {
    if let Some(host) = inputs.text("metadata_host") {
        let failed = |why| {
            Diagnostic::error("Could not read the cloud's metadata", format!("`metadata_host` is {host:?}: {why}"))
        };
        return Cloud::discover(http, host).await.map_err(failed);
    }
    let environment = inputs.text("environment").unwrap_or("public");
    Cloud::named(environment).ok_or_else(|| {
        let known = arm::ENVIRONMENTS.join("\", \"");
        let detail = format!(
            "`environment` (ARM_ENVIRONMENT) is {environment:?}. Use one of \"{known}\", or set `metadata_host`."
        );
        Diagnostic::error("Invalid environment", detail).at("environment")
    })
}

fn user_agent(inputs: &Inputs, cli_version: &str) -> String {
    let cli_version: String = cli_version.chars().filter(char::is_ascii_graphic).collect();
    let partner = inputs.text("partner_id").map(|id| format!(" pid-{}", id.trim_start_matches("pid-")));
    format!("Terraform/{cli_version} terraform-provider-azfix/{}{}", crate::VERSION, partner.unwrap_or_default())
}
