//! `azfix_eventhub_namespace_customer_managed_key` and `azfix_servicebus_namespace_customer_managed_key`.

use serde_json::json;

use super::encryption::{self, READER, VAULT_KEYS, key_id, key_ids, of_first_key, set_reader};
use crate::resources::identity::USER_ASSIGNED;
use crate::schema::{Deletion, Field, Lens, Omitted, Resource, Slice, Suffix, bool, lens, set, string};
use crate::value::{Diagnostics, Json, Value};

const KEYS: &str = "key_vault_key_ids";
const IDENTITY: &str = "user_assigned_identity_id";
const TWICE: &str = "infrastructure_encryption_enabled";

const STAYS: &str = "Azure cannot go back to its own keys, so azfix has written nothing, and the namespace goes on \
                     using the key. Keep the key and the namespace's access to it for as long as the namespace exists.";

pub(crate) fn event_hubs() -> Resource {
    let fields = vec![
        key_ids(set(KEYS, "The keys.")).required().at(all_keys()).protects(),
        string(IDENTITY, "The namespace's identity that reads the keys. If omitted, its system-assigned one.")
            .at(reader_of_all_keys())
            .id_of(USER_ASSIGNED),
    ];
    let mut resource = Resource {
        name: "eventhub_namespace_customer_managed_key",
        description: "Encrypts an Event Hubs namespace with your own keys. A destroy leaves them in use.",
        ..key_of(super::event_hubs::resource(), "eventhub_namespace_id", fields)
    };
    resource.validators.push(validate_keys);
    resource
}

pub(crate) fn service_bus() -> Resource {
    let key = string("key_vault_key_id", "The key, which the namespace's system-assigned identity reads.");
    let fields = vec![key_ids(key).required().at(of_first_key(key_id())).protects()];
    Resource {
        name: "servicebus_namespace_customer_managed_key",
        description: "Encrypts a Service Bus namespace with your own key. A destroy leaves it in use.",
        ..key_of(super::service_bus::resource(), "namespace_id", fields)
    }
}

/// `own` are fields that lie in the namespace's `encryption`.
fn key_of(host: Resource, host_argument: &'static str, own: Vec<Field>) -> Resource {
    let slice = Slice {
        host,
        host_argument,
        suffix: Suffix::Fixed(""),
        exists: |namespace, _| !encryption::lens().get(namespace).is_null(),
        is_built_in: |_| false,
        check_host: Some(check_identity),
        deletion: Deletion::Impossible(STAYS),
    };
    let twice =
        bool(TWICE, "Whether data is encrypted twice. Azure cannot turn it off. If omitted, `false` for a new key.")
            .at("requireInfrastructureEncryption")
            .when_omitted(Omitted::Kept)
            .secure_when(true);
    let fields = own.into_iter().chain([twice]).map(|field| field.within(encryption::lens()));
    Resource { noun: "customer-managed key", ..Resource::slice_of(slice, fields.collect()) }
}

fn keys(encryption: &Json) -> &[Json] {
    lens::items(&encryption[VAULT_KEYS])
}

/// The first identity that a key names, or null. The portal, too, has one identity for all keys.
fn reader(encryption: &Json) -> Json {
    let mut readers = keys(encryption).iter().map(|key| lens::get(key, READER));
    readers.find(|reader| !reader.is_null()).cloned().unwrap_or_default()
}

/// A key that stays is written back as it came, and a new one is read by the same identity as the others.
fn all_keys() -> Lens {
    let read = |encryption: &Json| keys(encryption).iter().map(|key| key_id().get(key)).collect();
    Lens::new(read, |encryption, ids| {
        let key = |id: &Json| {
            keys(encryption).iter().find(|key| key_id().get(key) == *id).cloned().unwrap_or_else(|| {
                let mut key = json!({});
                key_id().set(&mut key, id.clone());
                set_reader(&mut key, reader(encryption));
                key
            })
        };
        lens::put(encryption, VAULT_KEYS, lens::items(&ids).iter().map(key).collect());
    })
}

fn reader_of_all_keys() -> Lens {
    Lens::new(reader, |encryption, identity| {
        let mut keys = keys(encryption).to_vec();
        keys.iter_mut().for_each(|key| set_reader(key, identity.clone()));
        lens::put(encryption, VAULT_KEYS, keys.into());
    })
}

/// Azure may accept a key that it cannot read, and find that out only once the namespace is `Failed`.
fn check_identity(namespace: &Json, planned: &Value) -> Result<(), String> {
    // Service Bus has no argument for the identity, so a key that names one goes on doing so.
    let stored = reader(&encryption::lens().get(namespace));
    let reader = planned.get(IDENTITY).as_str().or(stored.as_str()).unwrap_or_default();
    if reader.is_empty() {
        let has_own = lens::text(namespace, "identity/type").to_lowercase().contains("system");
        let problem = "The namespace has no system-assigned identity to read the key with. Give it an `identity` \
                       block whose `type` includes SystemAssigned, and grant that identity access to the key.";
        return if has_own { Ok(()) } else { Err(problem.into()) };
    }
    let assigned = lens::get(namespace, "identity/userAssignedIdentities").as_object();
    if assigned.is_some_and(|ids| ids.keys().any(|id| id.eq_ignore_ascii_case(reader))) {
        return Ok(());
    }
    Err(format!("The namespace lacks the identity that is to read the key. Add {reader} to its `identity_ids`."))
}

fn validate_keys(config: &Value, diagnostics: &mut Diagnostics) {
    if config[KEYS].is_empty() && !config[KEYS].is_null() {
        diagnostics.error(KEYS, "is empty, and Azure cannot go back to its own keys. Name at least one key.");
    }
}
