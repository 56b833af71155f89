//! Private state under `exec`: the engine's, the front's own key, and what azurerm expects to find on the way back.

use serde_json::json;

use super::types::Served;
use crate::engine::PrivateState;
use crate::front::azurerm::SDK_TIMEOUTS;
use crate::schema::Operation::{Create, Delete, Read, Update};
use crate::schema::Resource;
use crate::value::{Json, Value};

const KEY: &str = "azfix_exec";

impl Served<Resource> {
    /// Readies private state for the engine. Gives the computed values that azurerm's schema has no place for.
    pub(super) fn open(&self, private: &mut PrivateState) -> Value {
        // The configuration is azurerm's own, so whatever azurerm has applied counts as applied.
        (private.is_ours, private.arrival) = (true, None);
        private.others.get(KEY).and_then(|own| Value::from_json(&own["hidden"], &self.own.ty())).unwrap_or_default()
    }

    /// Readies private state to be stored with `state`.
    pub(super) fn close(&self, private: &mut PrivateState, hidden: &Value, state: &Value) {
        let nanoseconds = |operation| {
            let allowed = self.own.time_allowed(state, operation);
            (operation.to_string(), u64::try_from(allowed.as_nanos()).unwrap_or_default())
        };
        let ty = self.own.ty();
        let is_timed = |(key, _): &(String, u64)| ty.attribute("timeouts").and_then(|it| it.attribute(key)).is_some();
        let allowed: Json = [Create, Read, Update, Delete].map(nanoseconds).into_iter().filter(is_timed).collect();
        private.others.extend([(SDK_TIMEOUTS.into(), allowed), (KEY.into(), json!({"hidden": hidden.to_json()}))]);
    }

    /// The private state of an import that has not been read yet.
    pub fn private_of_import(&self) -> PrivateState {
        let mut private = PrivateState::default();
        self.close(&mut private, &Value::Null, &Value::Null);
        private.others.insert(KEY.into(), json!({"import": true}));
        private
    }
}

pub(super) fn is_of_import(private: &PrivateState) -> bool {
    private.others.get(KEY).is_some_and(|own| own["import"] == true)
}
