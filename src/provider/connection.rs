//! From the provider block and the `ARM_*` variables to a signed-in connection.

use reqwest::header::HeaderValue;

use super::inputs::Inputs;
use super::variables::Environment;
use super::{arguments, sign_in, strings};
use crate::arm::auth::{Credential, SignIn, Tokens};
use crate::arm::{self, Cloud, Registration, http};
use crate::value::{Diagnostic, Diagnostics, Value};

/// How to reach ARM, and the subscription to create resources in.
pub struct Connection {
    pub options: arm::Options,
    pub subscription: String,
}

/// Signs in. `None` while the sign-in arguments are not all known.
pub(super) async fn connect(config: &Value, cli_version: &str) -> Result<Option<Connection>, Diagnostics> {
    if arguments::sign_in().iter().any(|field| config[field.name].has_unknown()) {
        return Ok(None);
    }

    let inputs = Inputs::resolve(config, Environment::PROCESS)?;
    let correlation_id = correlation_id(&inputs)?;
    let (credential, subscription) = sign_in::choose(&inputs).await?;
    let http = http::client(&user_agent(&inputs, cli_version)).map_err(sign_in::failed)?;
    let cloud = cloud(&inputs, &http).await?;

    // A managed identity lives in one tenant and can get no token for another.
    let has_one_tenant = matches!(credential, Credential::ManagedIdentity(_));
    let auxiliary_tenants = if has_one_tenant { Vec::new() } else { inputs.list("auxiliary_tenant_ids") };
    let tokens = Tokens::new(SignIn { http: http.clone(), cloud: cloud.clone(), credential }, auxiliary_tenants);
    tokens.headers(None).await.map_err(sign_in::failed)?;

    let options = arm::Options {
        transport: Box::new(http),
        arm: cloud.arm,
        tokens,
        correlation_id,
        registration: registration(config, &inputs),
        busy_codes: strings(&config["additional_retryable_error_codes"]),
        jitter_seed: None,
    };
    Ok(Some(Connection { options, subscription }))
}

fn correlation_id(inputs: &Inputs) -> Result<Option<String>, Diagnostic> {
    const VARIABLE: &str = "ARM_CORRELATION_REQUEST_ID";
    match inputs.variable(VARIABLE) {
        _ if inputs.flag("disable_correlation_request_id") => Ok(None),
        Some(id) if !id.is_ascii() || HeaderValue::from_str(&id).is_err() => {
            let detail = format!("{VARIABLE} is {id:?}, which cannot be sent as a header. Make it a GUID.");
            Err(Diagnostic::error(format!("Invalid {VARIABLE}"), detail))
        }
        given => Ok(Some(given.unwrap_or_else(|| uuid::Uuid::new_v4().to_string()))),
    }
}

fn registration(config: &Value, inputs: &Inputs) -> Registration {
    const SET: &str = "resource_provider_registrations";
    let is_off =
        inputs.flag("skip_provider_registration") || inputs.text(SET).is_some_and(|it| it.eq_ignore_ascii_case("none"));
    // Nothing is registered on a guess.
    if is_off || !inputs.is_known("skip_provider_registration") || !inputs.is_known(SET) {
        Registration::Only(inputs.list("resource_providers_to_register"))
    } else if config[SET].is_empty() && inputs.variable("ARM_RESOURCE_PROVIDER_REGISTRATIONS").is_none() {
        Registration::ByDefault(Default::default())
    } else {
        Registration::Any
    }
}

async fn cloud(inputs: &Inputs<'_>, http: &reqwest::Client) -> Result<Cloud, Diagnostic> {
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
