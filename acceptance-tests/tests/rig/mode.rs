//! Who answers Terraform's calls.

use azfix::engine::{Outcome, PrivateState};
use azfix::front::{Private, Served, Shown};
use azfix::mapping::Scope;
use azfix::provider::{Answer, PlannedChange};
use azfix::schema::Resource;
use azfix::value::Value;

use super::Core;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    /// azfix as a provider of its own.
    #[default]
    Own,
    /// azfix under `exec`, in front of an azurerm that has azfix's own schema.
    Exec,
    /// A stand-in for azurerm. It does what `exec` does, but hands private state on unread.
    Azurerm,
}

impl Core {
    pub(super) async fn call_read(&self, private: &[u8]) -> Answer<Outcome> {
        let calls = &self.provider.calls;
        if self.mode == Mode::Own {
            return calls.read(self.resource, &self.state, PrivateState::decode(private), Scope::Managed).await;
        }
        let shown = Box::pin(self.served().read(calls, &self.state, self.opened(private))).await?;
        Ok(self.outcome(shown, private))
    }

    pub(super) fn call_plan(&self, prior: &Value, config: &Value, private: &[u8]) -> PlannedChange {
        let calls = &self.provider.calls;
        if self.mode == Mode::Own {
            return calls.plan(self.resource, prior, config, PrivateState::decode(private)).unwrap();
        }
        let shown = self.served().plan(calls, prior, config, self.opened(private)).unwrap();
        let replace = shown.replace.clone();
        let Outcome { state: planned, private, diagnostics } = self.outcome(shown, private);
        PlannedChange { planned, replace, private, diagnostics }
    }

    pub(super) async fn call_apply(&self, planned: &Value, config: &Value, private: &[u8]) -> Answer<Outcome> {
        let (calls, values) = (&self.provider.calls, [&self.state, planned, config]);
        if self.mode == Mode::Own {
            return Box::pin(calls.apply(self.resource, "azfix_type", values, PrivateState::decode(private))).await;
        }
        let shown = Box::pin(self.served().apply(calls, &values.map(Value::clone), self.opened(private))).await?;
        Ok(self.outcome(shown, if self.state.is_null() { &[] } else { private }))
    }

    fn served(&self) -> Served<Resource> {
        let (type_name, shown) = (format!("azurerm_{}", self.resource.name), self.resource.ty());
        Served { own: self.resource, type_name, shown, optional_and_computed: [].into(), has_identity: false }
    }

    fn opened(&self, private: &[u8]) -> Private {
        let is_import = self.state.entries().all(|(name, value)| name == "id" || value.is_empty());
        let private = Private::decode(self.resource, if self.mode == Mode::Azurerm { &[] } else { private });
        Private { is_import: is_import && !self.state.is_null(), ..private }
    }

    fn outcome(&self, shown: Shown, given: &[u8]) -> Outcome {
        let own = shown.private.encode(self.resource, &shown.value);
        let private = PrivateState::decode(if self.mode == Mode::Azurerm { given } else { &own });
        Outcome { state: shown.value, private, diagnostics: shown.diagnostics }
    }
}
