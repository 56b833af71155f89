//! Tags, and the provider's `default_tags` and `ignore_tags`.

use std::collections::BTreeMap;

use super::{Check, Field, Resource, map};
use crate::value::{Diagnostics, Json, Path, Value};

/// The most tags that Azure takes on one resource.
pub const LIMIT: usize = 50;

/// `tags` and `tags_all`. They have no lens: `plan::tags` and `mapping::tags` handle them for every resource.
/// `tags_all` is sensitive because Terraform hides a sensitive tag only where it is configured, and not in a copy.
pub fn fields() -> [Field; 2] {
    [
        map("tags", "Tags. Their names ignore case. A tag edit sends the tags and nothing else."),
        map("tags_all", "`tags` over the provider's `default_tags`, less its `ignore_tags`.").computed().sensitive(),
    ]
}

/// What the provider block says about tags.
#[derive(Clone, Default)]
pub struct Policy {
    /// A map, which may be unknown in part or in whole during plan.
    pub defaults: Value,
    pub ignored_keys: Vec<String>,
    pub ignored_prefixes: Vec<String>,
    /// Whether `ignore_tags` depends on a value that is not known until apply.
    pub ignored_unknown: bool,
    /// What the resource at hand demands of a name. See [`for_resource`](Self::for_resource).
    pub kept_names: Option<Check>,
}

impl Policy {
    /// The policy for one type. A tag that the type would drop is ignored, and is never sent.
    pub fn for_resource(&self, resource: &Resource) -> Self {
        Self { kept_names: resource.tag_names.clone(), ..self.clone() }
    }

    pub fn drops(&self, name: &str) -> bool {
        self.kept_names.as_ref().is_some_and(|check| !check.passes(&name.into()))
    }

    pub fn ignores(&self, name: &str) -> bool {
        if self.drops(name) {
            return true;
        }
        let name = name.to_lowercase();
        self.ignored_keys.iter().any(|key| key.to_lowercase() == name)
            || self.ignored_prefixes.iter().any(|prefix| name.starts_with(&prefix.to_lowercase()))
    }

    /// A resource's own tags over the defaults.
    pub fn merged(&self, own: &Value) -> Tags {
        Tags::from(&self.defaults).with(&Tags::from(own))
    }
}

/// A set of tags. Names ignore case and keep their spelling; values are exact.
#[derive(Clone, Debug, Default)]
pub struct Tags(BTreeMap<String, (String, String)>);

impl Tags {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&name.to_lowercase()).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.values().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tags of which `keep(name, value)` holds.
    pub fn filter(&self, keep: impl Fn(&str, &str) -> bool) -> Self {
        self.iter().filter(|(name, value)| keep(name, value)).collect()
    }

    /// These tags with `others` laid over them.
    pub fn with(&self, others: &Tags) -> Self {
        self.iter().chain(others.iter()).collect()
    }

    /// The tags that `others` lacks or has with another value.
    pub fn not_in(&self, others: &Tags) -> Self {
        self.filter(|name, value| others.get(name) != Some(value))
    }

    /// The same tags, with each name spelled as in `model` if it is there.
    pub fn spelled_like(&self, model: &Tags) -> Self {
        let spelled = self.0.iter().map(|(key, own)| (model.0.get(key).unwrap_or(own).0.as_str(), own.1.as_str()));
        spelled.collect()
    }

    /// The names, for a message. A value may be sensitive.
    pub fn names(&self) -> String {
        self.iter().map(|(name, _)| format!("{name:?}")).collect::<Vec<_>>().join(", ")
    }

    pub fn to_value(&self) -> Value {
        Value::object(self.iter().map(|(name, value)| (name, value.into())))
    }

    pub fn to_json(&self) -> Json {
        self.iter().collect()
    }
}

impl PartialEq for Tags {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.not_in(other).is_empty()
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Tags {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(tags: I) -> Self {
        Self(tags.into_iter().map(|(name, value)| (name.to_lowercase(), (name.into(), value.into()))).collect())
    }
}

/// A tag whose value is null counts as not given.
impl From<&Value> for Tags {
    fn from(map: &Value) -> Self {
        map.entries().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name, value.text())).collect()
    }
}

impl From<&Json> for Tags {
    fn from(map: &Json) -> Self {
        let entries = map.as_object().into_iter().flatten();
        entries.map(|(name, value)| (name.as_str(), value.as_str().unwrap_or_default())).collect()
    }
}

/// Refuses the tags that no Azure resource takes.
pub fn validate(tags: &Value, path: &Path, diagnostics: &mut Diagnostics) {
    let mut refuse = |problem: String| diagnostics.error(path.clone(), problem);
    let given: Vec<(&str, &Value)> = tags.entries().filter(|(_, value)| !value.is_null()).collect();
    if given.len() > LIMIT {
        refuse(format!("has {} tags, and Azure takes at most {LIMIT}. Remove some.", given.len()));
    }
    let mut seen = BTreeMap::new();
    for (name, value) in given {
        if !(1..=512).contains(&name.chars().count()) {
            refuse(format!("has the name {name:?}. A tag's name must be 1 to 512 characters long."));
        }
        // Azure's own `hidden-link:` tags have a resource ID in their name.
        if name.contains(['<', '>', '%', '&', '\\', '?', '/']) && !name.starts_with("hidden-") {
            refuse(format!("has the name {name:?}. A tag's name must not contain any of < > % & \\ ? /"));
        }
        if value.text().chars().count() > 256 {
            refuse(format!("has too long a value for {name:?}. A tag's value must be at most 256 characters long."));
        }
        if let Some(other) = seen.insert(name.to_lowercase(), name) {
            refuse(format!("has both {other:?} and {name:?}, which are one name to Azure. Keep one of them."));
        }
    }
}
