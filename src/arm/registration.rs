//! Registering a resource provider when Azure asks for it.

use std::collections::BTreeSet;

use parking_lot::Mutex;

use super::{Backoff, Client, Error, Request};
use crate::value::Diagnostic;

const API_VERSION: &str = "2022-09-01";

/// Which resource providers may be registered.
pub enum Registration {
    Any,
    /// Any, since the provider block does not say. It holds those that the user has not been told of yet.
    ByDefault(Mutex<BTreeSet<String>>),
    Only(Vec<String>),
}

impl Client {
    /// A warning for each resource provider that has been registered by default since the last call.
    pub fn take_registration_warnings(&self) -> Vec<Diagnostic> {
        let Registration::ByDefault(untold) = &self.shared.options.registration else { return Vec::new() };
        let detail = "Azure asked for the registration, and `resource_provider_registrations` is not set. azfix then \
                      registers, as azurerm 4 does and azurerm 5 does not. Set it to \"none\" to forbid that, or to \
                      \"legacy\" to allow it without this warning.";
        let warning = |name| Diagnostic::warning(format!("azfix has registered the resource provider {name}"), detail);
        std::mem::take(&mut *untold.lock()).into_iter().map(warning).collect()
    }

    /// Registers the resource provider that `request` is for, or gives `refusal` back if that is not allowed.
    pub(super) async fn register_for(&self, request: &Request, refusal: Error) -> Result<(), Error> {
        let after = |key: &str| request.path().split('/').skip_while(|step| !step.eq_ignore_ascii_case(key)).nth(1);
        let (Some(subscription), Some(namespace)) = (after("subscriptions"), after("providers")) else {
            return Err(refusal);
        };
        if let Registration::Only(allowed) = &self.shared.options.registration
            && !allowed.iter().any(|allowed| allowed.eq_ignore_ascii_case(namespace))
        {
            return Err(refusal);
        }

        let path = format!("/subscriptions/{subscription}/providers/{namespace}");
        let mut answer = self.send_signed_in(&Request::post(format!("{path}/register"), API_VERSION)).await?;
        if let Registration::ByDefault(untold) = &self.shared.options.registration {
            untold.lock().insert(namespace.to_owned());
        }
        let mut backoff = Backoff::polling();
        while answer.body["registrationState"] != "Registered" {
            let reason = format!("The resource provider {namespace} is being registered.");
            self.pause(&mut backoff, answer.retry_after(), reason).await;
            answer = self.send_signed_in(&Request::get(&path, API_VERSION)).await?;
        }
        Ok(())
    }
}
