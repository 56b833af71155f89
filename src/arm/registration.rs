//! Registering a resource provider when Azure asks for it.

use super::{Backoff, Client, Error, Request};

const API_VERSION: &str = "2022-09-01";

/// Which resource providers may be registered.
pub enum Registration {
    Any,
    Only(Vec<String>),
}

impl Client {
    /// Registers the resource provider that `request` is for, or gives `refusal` back if that is not allowed.
    pub(super) async fn register_for(&self, request: &Request, refusal: Error) -> Result<(), Error> {
        let after = |key: &str| request.path().split('/').skip_while(|step| !step.eq_ignore_ascii_case(key)).nth(1);
        let (Some(subscription), Some(namespace)) = (after("subscriptions"), after("providers")) else {
            return Err(refusal);
        };
        if let Registration::Only(allowed) = &self.options().registration
            && !allowed.iter().any(|allowed| allowed.eq_ignore_ascii_case(namespace))
        {
            return Err(refusal);
        }

        let path = format!("/subscriptions/{subscription}/providers/{namespace}");
        let mut answer = self.send_signed_in(&Request::post(format!("{path}/register"), API_VERSION)).await?;
        let mut backoff = Backoff::polling();
        while answer.body["registrationState"] != "Registered" {
            let reason = format!("The resource provider {namespace} is being registered.");
            self.pause(&mut backoff, answer.retry_after(), reason).await;
            answer = self.send_signed_in(&Request::get(&path, API_VERSION)).await?;
        }
        Ok(())
    }
}
