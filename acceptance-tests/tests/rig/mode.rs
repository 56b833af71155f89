//! Who answers Terraform's calls.

use azfix::engine::{Outcome, PrivateState};
use azfix::front::Served;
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
    /// The state that an import starts from, before its read.
    pub async fn call_import(&self, id: &str) -> Answer<Value> {
        self.provider.calls.import(self.resource, self.resource.parse_id(id).unwrap()).await
    }

    pub(super) async fn call_read(&self, private: &[u8]) -> Answer<Outcome> {
        let calls = &self.provider.calls;
        if self.mode == Mode::Own {
            return calls.read(self.resource, &self.state, PrivateState::decode(private), Scope::Managed).await;
        }
        let outcome = Box::pin(self.served().read(calls, &self.state, self.opened(private))).await?;
        Ok(Outcome { private: self.stored(&outcome.private, private), ..outcome })
    }

    pub(super) fn call_plan(&self, prior: &Value, config: &Value, private: &[u8]) -> PlannedChange {
        let calls = &self.provider.calls;
        if self.mode == Mode::Own {
            return calls.plan(self.resource, prior, config, PrivateState::decode(private)).unwrap();
        }
        let change = self.served().plan(calls, prior, config, self.opened(private)).unwrap();
        PlannedChange { private: self.stored(&change.private, private), ..change }
    }

    pub(super) async fn call_apply(&self, planned: &Value, config: &Value, private: &[u8]) -> Answer<Outcome> {
        let (calls, values) = (&self.provider.calls, [&self.state, planned, config]);
        if self.mode == Mode::Own {
            return Box::pin(calls.apply(self.resource, "azfix_type", values, PrivateState::decode(private))).await;
        }
        let outcome = Box::pin(self.served().apply(calls, &values.map(Value::clone), self.opened(private))).await?;
        Ok(Outcome {
            private: self.stored(&outcome.private, if self.state.is_null() { &[] } else { private }),
            ..outcome
        })
    }

    fn served(&self) -> Served<Resource> {
        let (type_name, shown) = (format!("azurerm_{}", self.resource.name), self.resource.ty());
        Served { own: self.resource, type_name, shown, optional_and_computed: [].into(), has_identity: false }
    }

    fn opened(&self, private: &[u8]) -> PrivateState {
        if !self.state.is_null() && self.state.entries().all(|(name, value)| name == "id" || value.is_empty()) {
            return self.served().private_of_import();
        }
        PrivateState::decode(if self.mode == Mode::Azurerm { &[] } else { private })
    }

    fn stored(&self, returned: &PrivateState, given: &[u8]) -> PrivateState {
        let own = returned.encode();
        PrivateState::decode(if self.mode == Mode::Azurerm { given } else { &own })
    }
}
