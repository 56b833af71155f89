//! azfix's side of a provider block. It signs in only once one of its types is used.

use std::sync::Arc;

use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

use super::reshape::{foreign_arguments, reshape};
use crate::arm::auth::CliAccount;
use crate::engine::locks::Locks;
use crate::provider::{self, Answer, Provider};
use crate::schema::object_type;
use crate::value::{Diagnostic, Value};

pub(crate) struct LazyProvider {
    /// Under azurerm's schema.
    block: Value,
    cli_version: String,
    provider: Provider,
    signed_in: OnceCell<Answer<()>>,
    default_subscription: OnceCell<Option<String>>,
}

impl LazyProvider {
    pub(crate) fn new(block: Value, cli_version: String, stop: CancellationToken, locks: Arc<Locks>) -> Arc<Self> {
        let (signed_in, default_subscription) = Default::default();
        let provider = Provider::sharing(stop, locks);
        let lazy = Arc::new(Self { block, cli_version, provider, signed_in, default_subscription });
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

    async fn sign_in(&self) -> Answer<()> {
        let configure = async || {
            // azurerm refreshes with an unknown setting as if it were not set, so azfix must not refuse to.
            let block = reshape(&self.block.without_unknowns(), &object_type(&provider::fields()), &Value::Null);
            Box::pin(self.provider.configure(&block, &self.cli_version)).await
        };
        self.signed_in.get_or_init(configure).await.clone()
    }

    /// The subscription that azurerm creates resources in, found without signing in.
    pub(crate) async fn subscription(&self) -> Option<String> {
        let ask_cli = async || CliAccount::of_default_subscription(None).await.ok().map(|(default, _)| default);
        match self.setting("subscription_id") {
            Some(given) => Some(given),
            None => self.default_subscription.get_or_init(ask_cli).await.clone(),
        }
    }

    fn setting(&self, argument: &str) -> Option<String> {
        let variable = std::env::var(format!("ARM_{}", argument.to_uppercase())).ok();
        let given = self.block.get(argument).as_str().map(str::to_owned);
        [given, variable].into_iter().flatten().find(|text| !text.is_empty())
    }
}

/// The settings of a newer azurerm that may bear on this type. A block in `features` is named for the types that it is
/// about, and azurerm acts on those of the others.
pub(super) fn foreign_settings(block: &Value, type_name: &str) -> Vec<String> {
    let is_about_others = |feature: &str| {
        let name = feature.split('.').next().unwrap_or(feature);
        !block.get("features")[0].get(name).items().is_empty() && !type_name.starts_with(&format!("azurerm_{name}"))
    };
    let mut foreign = foreign_arguments(block, &object_type(&provider::fields()));
    foreign.retain(|path| !path.strip_prefix("features.").is_some_and(is_about_others));
    // azfix has no enhanced validation that a setting could change.
    foreign.retain(|path| !path.starts_with("enhanced_validation."));
    foreign
}
