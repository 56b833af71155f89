//! The provider block: from its arguments and the `ARM_*` variables to a configured engine.

mod arguments;
mod features;
mod inputs;
mod sign_in;

pub use arguments::fields;
pub use features::NO_EFFECT;
use inputs::Inputs;
use tokio_util::sync::CancellationToken;

use crate::arm::auth::{self, Credential, SignIn, Tokens};
use crate::arm::{self, Client, Cloud, Registration, http};
use crate::engine::{Engine, Settings};
use crate::plan;
use crate::schema::tags::{self, Policy};
use crate::value::{Diagnostic, Diagnostics, Path, Value};

/// A provider after `ConfigureProvider`.
pub struct Configured {
    pub tags: Policy,
    /// `None` during a plan in which the sign-in settings are not known yet.
    pub engine: Option<Engine>,
}

/// Checks the block by itself, without the environment and without credentials.
pub fn validate(config: &Value) -> Diagnostics {
    let mut diagnostics = plan::validate(&fields(), config);
    let path = Path::from("default_tags").index(0).attribute("tags");
    tags::validate(&config["default_tags"][0]["tags"], &path, &mut diagnostics);
    diagnostics
}

/// Signs in, so that a failure is reported once and at the start.
pub async fn configure(config: &Value, cli_version: &str, stop: CancellationToken) -> Result<Configured, Diagnostics> {
    validate(config).into_result()?;
    let settings = settings(config);
    let tags = settings.tags.clone();
    if arguments::connection().iter().any(|field| config[field.name].has_unknown()) {
        return Ok(Configured { tags, engine: None });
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
    tokens.headers(None).await.map_err(failed)?;

    let may_register =
        inputs.text("resource_provider_registrations").is_none_or(|set| !set.eq_ignore_ascii_case("none"));
    let client = Client::new(arm::Options {
        transport: Box::new(http),
        arm: cloud.arm,
        tokens,
        correlation_id: (!inputs.flag("disable_correlation_request_id")).then(|| uuid::Uuid::new_v4().to_string()),
        registration: match may_register && !inputs.flag("skip_provider_registration") {
            true => Registration::Any,
            false => Registration::Only(inputs.list("resource_providers_to_register")),
        },
        busy_codes: strings(&config["additional_retryable_error_codes"]),
    });
    Ok(Configured { tags, engine: Some(Engine::new(client, subscription, settings, stop)) })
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

fn settings(config: &Value) -> Settings {
    let ignored = &config["ignore_tags"][0];
    let api_management = &config["features"][0]["api_management"][0];
    let unless_off = |flag: &Value| flag.as_bool().unwrap_or(true);
    Settings {
        tags: Policy {
            defaults: config["default_tags"][0]["tags"].clone(),
            ignored_keys: strings(&ignored["keys"]),
            ignored_prefixes: strings(&ignored["key_prefixes"]),
            ignored_unknown: ignored.has_unknown(),
        },
        // Keys are not read on a guess.
        store_access_keys: unless_off(&config["store_access_keys"]) && !config["store_access_keys"].is_unknown(),
        allow_put: config["allow_traffic_manager_put"].is_true(),
        recover_soft_deleted: unless_off(&api_management["recover_soft_deleted"]),
        purge_on_destroy: unless_off(&api_management["purge_soft_delete_on_destroy"]),
    }
}

fn strings(list: &Value) -> Vec<String> {
    list.items().iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
