//! Private state: what azfix remembers about a resource beyond its attributes.

use std::collections::BTreeSet;

use serde_json::{Map, json};

use crate::arm::ProvisioningState;
use crate::schema::lens;
use crate::value::{Json, Value};

const KEY: &str = "azfix";

/// Stored as a JSON object with ours under one key. Other keys are kept, since azurerm reads them on the way back.
#[derive(Clone, Debug, Default)]
pub struct PrivateState {
    /// The blocks managed by choice that azfix has applied, as opposed to found.
    pub applied: BTreeSet<String>,
    /// The arguments of an update whose operation failed. Azure shows their new values while the resource is `Failed`.
    pub refused: BTreeSet<String>,
    /// The resource's etag when state last took in its linked parts.
    pub etag: Option<String>,
    /// Whether state holds certificates as they were planned, which Azure may not have been sent.
    pub has_unsent: bool,
    /// Whether azfix has read or written this state before. It has not after an import or a switch from azurerm.
    pub is_ours: bool,
    others: Map<String, Json>,
}

impl PrivateState {
    pub fn decode(bytes: &[u8]) -> Self {
        let mut others: Map<String, Json> = serde_json::from_slice(bytes).unwrap_or_default();
        let ours = others.remove(KEY).unwrap_or_default();
        let names = |key: &str| lens::items(&ours[key]).iter().filter_map(Json::as_str).map(str::to_owned).collect();
        let etag = ours["etag"].as_str().map(str::to_owned);
        let has_unsent = ours["unsent"] == true;
        Self {
            applied: names("applied"),
            refused: names("refused"),
            etag,
            has_unsent,
            is_ours: ours.is_object(),
            others,
        }
    }

    /// Keeps a refused change out of `state` while the resource is `Failed`, so that the next apply sends it again.
    pub(super) fn withhold_refused(&mut self, body: &Json, prior: &Value, state: &mut Value) {
        if ProvisioningState::of(body) != ProvisioningState::Failed {
            self.refused.clear();
        }
        self.refused.iter().for_each(|name| state.set(name, prior[name.as_str()].clone()));
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut all = self.others.clone();
        if self.is_ours {
            let mut ours = json!({"applied": self.applied, "refused": self.refused});
            if let Some(etag) = &self.etag {
                ours["etag"] = json!(etag);
            }
            if self.has_unsent {
                ours["unsent"] = json!(true);
            }
            all.insert(KEY.to_owned(), ours);
        }
        Json::Object(all).to_string().into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn azurerms_keys_are_kept() {
        let mut private = PrivateState::decode(br#"{"schema_version":"1"}"#);
        assert!(!private.is_ours);
        private.is_ours = true;
        private.applied.insert("sign_in".into());
        assert_eq!(private.encode(), br#"{"azfix":{"applied":["sign_in"],"refused":[]},"schema_version":"1"}"#);
        assert_eq!(PrivateState::decode(&private.encode()).applied, private.applied);
    }

    #[test]
    fn anything_else_is_empty() {
        for bytes in [b"".as_slice(), b"null", b"\xff"] {
            assert_eq!(PrivateState::decode(bytes).encode(), b"{}");
        }
    }
}
