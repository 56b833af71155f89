//! Private state: what azfix remembers about a resource beyond its attributes.

use std::collections::BTreeSet;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Map;

use crate::mapping::Edit;
use crate::schema::Field;
use crate::value::{Json, Value};

const KEY: &str = "azfix";

/// Stored as a JSON object with ours under one key. Every member has a default, so what an older release wrote opens.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PrivateState {
    /// The blocks managed by choice that azfix has applied, as opposed to found.
    #[serde(deserialize_with = "or_default")]
    pub applied: BTreeSet<String>,
    /// The arguments of an update that was not seen to succeed. Azure may show their new values all the same.
    #[serde(deserialize_with = "or_default")]
    pub(crate) refused: BTreeSet<String>,
    /// The resource's etag when state last took in its linked sub-resources.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub(crate) etag: Option<String>,
    /// Whether state holds secrets that Azure may not have been sent, as an unfinished restore by 0.1 or 0.2 left it.
    #[serde(rename = "unsent", deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_unsent: bool,
    #[serde(rename = "unfinished", deserialize_with = "or_default", skip_serializing_if = "Pending::is_empty")]
    pub(crate) pending: Pending,
    /// The names that both `tags` and `default_tags` had when azfix last looked.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub(crate) shared_tags: Option<BTreeSet<String>>,
    /// The ID of a resource outside the provider's subscription, for the second plan of its replacement.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub(crate) foreign_id: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Option::is_none")]
    pub(crate) arrival: Option<Arrival>,
    /// Whether azfix was the last to write this state. It was not after an import or a switch from azurerm.
    #[serde(skip)]
    pub(crate) is_ours: bool,
    /// The keys beside ours. They are kept, since azurerm reads them on the way back.
    #[serde(skip)]
    pub(crate) others: Map<String, Json>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Pending {
    #[serde(deserialize_with = "or_default")]
    pub stage: Stage,
    /// The blocks and arguments that are still to be written: as declared, or as a create resets them.
    #[serde(deserialize_with = "or_default")]
    pub blocks: BTreeSet<String>,
    #[serde(rename = "steps", deserialize_with = "or_default")]
    pub tasks: BTreeSet<String>,
    /// Whether azfix's own error has tainted a resource that is costly to replace, and that may be healthy.
    #[serde(deserialize_with = "or_default", skip_serializing_if = "std::ops::Not::not")]
    pub tainted_on_doubt: bool,
}

/// What is known of the object itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// Its create, or its destroy, has not been seen to end.
    Provisioning,
    /// Its create or its destroy has left it `Failed`.
    Failed,
    /// It has been brought back with its content, and is still to be updated to the configuration.
    Restoring,
    /// It exists, and state has not been checked against it.
    Unconfirmed,
    #[default]
    Confirmed,
}

/// How new a resource is to azfix as a provider of its own. Its first plan deletes no child that it has come with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Arrival {
    /// Only the import has read it.
    Imported,
    /// It has been refreshed once since its import or the switch from azurerm.
    FirstPlan,
}

/// Reads one member by itself, so that a value which this release does not know costs only that member.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Json::deserialize(from)?).unwrap_or_default())
}

impl PrivateState {
    pub fn decode(bytes: &[u8]) -> Self {
        let mut others: Map<String, Json> = serde_json::from_slice(bytes).unwrap_or_default();
        let ours = others.remove(KEY).and_then(|ours| serde_json::from_value::<Self>(ours).ok());
        Self { is_ours: ours.is_some(), others, ..ours.unwrap_or_default() }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut all = self.others.clone();
        if self.is_ours || !self.pending.is_empty() || !self.refused.is_empty() {
            all.insert(KEY.to_owned(), serde_json::json!(self));
        }
        Json::Object(all).to_string().into_bytes()
    }

    /// Forgets what only held while azfix alone wrote the state. azurerm hands our key on without reading it.
    pub(crate) fn forget_ownership(&mut self) {
        (self.applied, self.etag, self.shared_tags) = Default::default();
        (self.is_ours, self.arrival) = (false, None);
    }

    /// Azure has taken the `planned` value of this field.
    pub(super) fn note_taken(&mut self, field: &Field, planned: &Value) {
        self.refused.retain(|name| name.split('.').next() != Some(field.name));
        if field.choice_to_manage().is_some() && planned.is_set() {
            self.applied.insert(field.name.to_owned());
        }
    }

    /// Records the field if the edit changes it. Of a map or a single block, it also records the members that change.
    pub(super) fn note_refused(&mut self, field: &Field, edit: &Edit) {
        let (mut prior, mut planned) = (&edit.prior[field.name], &edit.planned[field.name]);
        self.refused.extend((prior != planned).then(|| field.name.to_owned()));
        if let (Some(1), [before], [after]) = (field.nested().and_then(|it| it.max), prior.items(), planned.items()) {
            (prior, planned) = (before, after);
        }
        let changed = prior.entries().chain(planned.entries()).filter(|(key, _)| prior.get(key) != planned.get(key));
        self.refused.extend(changed.map(|(key, _)| format!("{}.{key}", field.name)));
    }

    /// Gives `state` the values that `source` has for what was refused. Where `refused` names members, such as
    /// `tags.team`, the rest of that attribute stays.
    pub(super) fn copy_refused(&self, source: &Value, state: &mut Value) {
        for name in self.refused.iter().filter(|name| !name.contains('.')) {
            let members = self.refused.iter().filter_map(|it| it.strip_prefix(name)?.strip_prefix('.'));
            let members: Vec<&str> = members.collect();
            let with_members = |own: &Value, source: &Value| {
                let kept = own.entries().filter(|(key, _)| !members.contains(key));
                let copied = source.entries().filter(|(key, _)| members.contains(key));
                Value::object(kept.chain(copied).map(|(key, value)| (key, value.clone())))
            };
            let copy = match (state.get(name), source.get(name)) {
                (_, whole) if members.is_empty() => whole.clone(),
                (own @ Value::Map(_), source) => with_members(own, source),
                (own, source) => match (own.items(), source.items()) {
                    ([own], [source]) => Value::List(vec![with_members(own, source)]),
                    _ => source.clone(),
                },
            };
            state.set(name, copy);
        }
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
    fn every_member_of_the_first_format_comes_back() {
        let first = br#"{"azfix":{"applied":["a"],"etag":"W/1","refused":["b"],"unsent":true}}"#;
        let private = PrivateState::decode(first);
        assert!(private.is_ours && private.has_unsent);
        assert_eq!(private.encode(), first);
    }

    #[test]
    fn anything_else_is_empty() {
        for bytes in [b"".as_slice(), b"null", b"\xff"] {
            assert_eq!(PrivateState::decode(bytes).encode(), b"{}");
        }
    }
}
