//! Private state under `exec`: the engine's, the front's own key, and what azurerm expects to find on the way back.

use serde_json::{Map, json};

use crate::engine::PrivateState;
use crate::front::azurerm::SDK_TIMEOUTS;
use crate::schema::Operation::{Create, Delete, Read, Update};
use crate::schema::{Resource, timeouts};
use crate::value::{Json, Value};

const KEY: &str = "azfix_exec";

#[derive(Default)]
pub struct Private {
    pub engine: PrivateState,
    /// The computed values that azurerm's schema has no place for, as of the last read.
    pub hidden: Value,
    /// Whether the state is that of an import which has not been read yet.
    pub is_import: bool,
}

impl Private {
    pub fn decode(resource: &Resource, bytes: &[u8]) -> Self {
        let all: Json = serde_json::from_slice(bytes).unwrap_or_default();
        let hidden = Value::from_json(&all[KEY]["hidden"], &resource.ty()).unwrap_or_default();
        // The configuration is azurerm's own, so whatever azurerm has applied counts as applied.
        let mut engine = PrivateState::decode(bytes);
        (engine.is_ours, engine.arrival) = (true, None);
        Self { engine, hidden, is_import: all[KEY]["import"] == true }
    }

    /// `state` is the state that it goes with.
    pub fn encode(&self, resource: &Resource, state: &Value) -> Vec<u8> {
        let mut all: Map<String, Json> = serde_json::from_slice(&self.engine.encode()).unwrap_or_default();
        let own = if self.is_import { json!({"import": true}) } else { json!({"hidden": self.hidden.to_json()}) };
        all.insert(KEY.to_owned(), own);
        let nanoseconds = |operation| {
            let default = if operation == Read { timeouts::READ } else { resource.timeout };
            let allowed = timeouts::allowed(state, operation, default);
            (operation.to_string(), u64::try_from(allowed.as_nanos()).unwrap_or_default())
        };
        let ty = resource.ty();
        let is_timed = |(key, _): &(String, u64)| ty.attribute("timeouts").and_then(|it| it.attribute(key)).is_some();
        let allowed = [Create, Read, Update, Delete].map(nanoseconds).into_iter().filter(is_timed);
        all.insert(SDK_TIMEOUTS.to_owned(), allowed.collect());
        Json::Object(all).to_string().into_bytes()
    }
}
