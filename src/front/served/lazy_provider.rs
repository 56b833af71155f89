//! azfix's side of a provider block. It signs in only once one of its types is used.

use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{Mutex, OnceCell};
use tokio_util::sync::CancellationToken;

use super::reshape::{foreign_arguments, reshape};
use crate::arm::auth::CliAccount;
use crate::arm::{Client, Trace};
use crate::locks::Locks;
use crate::provider::{self, Answer, Provider};
use crate::schema::object_type;
use crate::value::{Diagnostic, Value};

pub(crate) struct LazyProvider {
    /// Under azurerm's schema.
    block: Value,
    default_registrations: &'static str,
    cli_version: String,
    provider: Provider,
    /// The last attempt, and when it ended.
    signed_in: Mutex<Option<(Instant, Answer<()>)>>,
    default_subscription: OnceCell<String>,
}

impl LazyProvider {
    pub(crate) fn new(
        block: Value,
        default_registrations: &'static str,
        cli_version: String,
        stop: CancellationToken,
        locks: Arc<Locks>,
    ) -> Arc<Self> {
        let (signed_in, default_subscription) = Default::default();
        let provider = Provider::under_exec(stop, locks);
        let lazy =
            Arc::new(Self { block, default_registrations, cli_version, provider, signed_in, default_subscription });
        // A CI system's OIDC token may last only minutes, and azfix's first call may come late in a long apply.
        if ["oidc_token", "oidc_token_file_path"].iter().any(|argument| lazy.setting(argument).is_some()) {
            let early = Arc::clone(&lazy);
            tokio::spawn(async move { early.sign_in().await });
        }
        lazy
    }

    /// The provider, for a call about this type.
    pub(super) async fn for_type(&self, type_name: &str) -> Answer<&Provider> {
        if let Some(argument) = foreign_settings(&self.block, type_name).first() {
            let detail = format!(
                "The provider block sets `{argument}`, which this azurerm has and azfix lacks. Remove it, or hand the \
                 type back with `exec --except {type_name}`."
            );
            return Err(Diagnostic::error(format!("azfix does not know {argument}"), detail).into());
        }
        self.sign_in().await?;
        Ok(&self.provider)
    }

    /// A client for azfix's own requests about a forwarded resource, if azfix can sign in.
    pub(crate) async fn arm(&self, id: &str, trace: &Trace) -> Option<Client> {
        self.sign_in().await.ok()?;
        self.provider.arm(id, trace.clone())
    }

    /// A failure is shared by the calls that have waited for it. The next call tries again.
    async fn sign_in(&self) -> Answer<()> {
        let asked = Instant::now();
        let mut last = self.signed_in.lock().await;
        if let Some((_, answer)) = last.as_ref().filter(|(ended, answer)| answer.is_ok() || *ended > asked) {
            return answer.clone();
        }
        let answer = Box::pin(self.provider.configure(&self.own_block(), &self.cli_version)).await;
        *last = Some((Instant::now(), answer.clone()));
        answer
    }

    /// The block under azfix's schema.
    fn own_block(&self) -> Value {
        // azurerm refreshes with an unknown setting as if it were not set, so azfix must not refuse to.
        let mut block = reshape(&self.block.without_unknowns(), &object_type(provider::fields()), &Value::Null);
        if self.setting("resource_provider_registrations").is_none() {
            block.set("resource_provider_registrations", self.default_registrations);
        }
        block
    }

    /// The subscription that azurerm creates resources in, found without signing in.
    pub(crate) async fn subscription(&self) -> Option<String> {
        let ask_cli = async || CliAccount::of_default_subscription(None).await.map(|(default, _)| default);
        match self.setting("subscription_id") {
            Some(given) => Some(given),
            None => self.default_subscription.get_or_try_init(ask_cli).await.ok().cloned(),
        }
    }

    /// For a create that has failed, if the block lets azurerm overwrite what exists.
    pub(super) fn overwriting_advice(&self, type_name: &str) -> Option<Diagnostic> {
        let warning = provider::overwriting_warning(&self.block)?;
        let detail = format!("{} To have azurerm overwrite it, use `exec --except {type_name}`.", warning.detail);
        Some(Diagnostic { detail, ..warning })
    }

    fn setting(&self, argument: &str) -> Option<String> {
        let variable = std::env::var(format!("ARM_{}", argument.to_uppercase())).ok();
        let given = self.block.get(argument).as_str().map(str::to_owned);
        [given, variable].into_iter().flatten().find(|text| !text.trim().is_empty())
    }
}

/// The settings of a newer azurerm that may bear on this type. A block in `features` is named for the types that it is
/// about, and azurerm acts on those of the others.
pub(super) fn foreign_settings(block: &Value, type_name: &str) -> Vec<String> {
    let is_about_others = |feature: &str| {
        let name = feature.split('.').next().unwrap_or(feature);
        !block.get("features")[0].get(name).items().is_empty() && !type_name.starts_with(&format!("azurerm_{name}"))
    };
    let mut foreign = foreign_arguments(block, &object_type(provider::fields()));
    foreign.retain(|path| !path.strip_prefix("features.").is_some_and(is_about_others));
    // azfix has no enhanced validation that a setting could change.
    foreign.retain(|path| !path.starts_with("enhanced_validation."));
    foreign
}
