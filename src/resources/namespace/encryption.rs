//! A namespace's `encryption`, in which each Key Vault key is an object of three members.

use serde_json::json;

use crate::schema::{Equivalence, Field, Lens, check, lens};
use crate::value::Json;

pub(super) const VAULT_KEYS: &str = "keyVaultProperties";
/// Where a key names the identity that reads it. Without one, that is the system-assigned identity.
pub(super) const READER: &str = "identity/userAssignedIdentity";

const KEY_MEMBERS: [&str; 3] = ["keyVaultUri", "keyName", "keyVersion"];

/// From a namespace to its `encryption`, which counts only while it has a key.
pub(super) fn lens() -> Lens {
    Lens::from("properties/encryption").convert(
        |encryption| if lens::items(&encryption[VAULT_KEYS]).is_empty() { Json::Null } else { encryption },
        |mut encryption| {
            lens::put(&mut encryption, "keySource", json!("Microsoft.KeyVault"));
            encryption
        },
    )
}

/// Makes the field's value, or each of its items, the URL of a key.
pub(super) fn key_ids(field: Field) -> Field {
    let expects = "a URL of the form `https://VAULT/keys/NAME` with an optional `/VERSION`";
    field
        .quotable()
        .equivalence(Equivalence::By(|id| id.text().trim_end_matches('/').to_lowercase().into()))
        .check(check::string(expects, |id| split_key_id(id).is_some()))
}

/// Azure takes several keys. Any after the first are someone else's, and are kept.
pub(super) fn of_first_key(member: Lens) -> Lens {
    let reader = member.clone();
    Lens::new(
        move |encryption| reader.get(&encryption[VAULT_KEYS][0]),
        move |encryption, value| {
            let mut keys = lens::items(&encryption[VAULT_KEYS]).to_vec();
            keys.resize(keys.len().max(1), json!({}));
            keys.iter_mut().take(1).for_each(|first| member.set(first, value.clone()));
            lens::put(encryption, VAULT_KEYS, keys.into());
        },
    )
}

/// Has a key read by this user-assigned identity or, with null, by the system-assigned one.
pub(super) fn set_reader(key: &mut Json, identity: Json) {
    lens::take(key, "identity");
    if !identity.is_null() {
        lens::put(key, READER, identity);
    }
}

/// From a key to its URL.
pub(super) fn key_id() -> Lens {
    Lens::new(read_key_id, write_key_id)
}

/// The vault's URL, the key's name, and its version or `""`.
fn split_key_id(id: &str) -> Option<[&str; 3]> {
    let (vault, key) = id.trim_end_matches('/').split_once("/keys/")?;
    let (name, version) = key.split_once('/').unwrap_or((key, ""));
    (vault.starts_with("https://") && !name.is_empty() && !version.contains('/')).then_some([vault, name, version])
}

fn read_key_id(key: &Json) -> Json {
    let [vault, name, version] = KEY_MEMBERS.map(|member| lens::text(key, member).trim_end_matches('/'));
    if name.is_empty() { Json::Null } else { json!(format!("{vault}/keys/{name}/{version}").trim_end_matches('/')) }
}

fn write_key_id(key: &mut Json, id: Json) {
    let parts = id.as_str().and_then(split_key_id).unwrap_or_default();
    KEY_MEMBERS.into_iter().zip(parts).for_each(|(member, text)| lens::put(key, member, json!(text)));
}
