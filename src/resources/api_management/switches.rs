//! Protocols and ciphers. Azure keeps them all in one map, and resets every key that a write leaves out.

use std::collections::BTreeSet;

use super::tier::{self, DEDICATED};
use crate::schema::{Field, Lens, Removal, block, bool, lens, map};
use crate::value::{Diagnostics, Json, Value};

pub(super) const MAP: &str = "properties/customProperties";
const PREFIX: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.";

/// Each argument, its name before azurerm 5, and its key after [`PREFIX`].
const HTTP2: (&str, &str, &str) = ("http2_enabled", "enable_http2", "Protocols.Server.Http2");
const FRONTEND_SSL: (&str, &str, &str) =
    ("frontend_ssl30_enabled", "enable_frontend_ssl30", "Security.Protocols.Ssl30");
const PROTOCOLS: [(&str, &str, &str); 5] = [
    ("frontend_tls10_enabled", "enable_frontend_tls10", "Security.Protocols.Tls10"),
    ("frontend_tls11_enabled", "enable_frontend_tls11", "Security.Protocols.Tls11"),
    ("backend_ssl30_enabled", "enable_backend_ssl30", "Security.Backend.Protocols.Ssl30"),
    ("backend_tls10_enabled", "enable_backend_tls10", "Security.Backend.Protocols.Tls10"),
    ("backend_tls11_enabled", "enable_backend_tls11", "Security.Backend.Protocols.Tls11"),
];

/// Each argument, and its key after `Security.Ciphers.`.
const CIPHERS: [(&str, &str); 11] = [
    ("triple_des_ciphers_enabled", "TripleDes168"),
    ("tls_ecdhe_ecdsa_with_aes128_cbc_sha_ciphers_enabled", "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA"),
    ("tls_ecdhe_ecdsa_with_aes256_cbc_sha_ciphers_enabled", "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA"),
    ("tls_ecdhe_rsa_with_aes128_cbc_sha_ciphers_enabled", "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA"),
    ("tls_ecdhe_rsa_with_aes256_cbc_sha_ciphers_enabled", "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA"),
    ("tls_rsa_with_aes128_cbc_sha_ciphers_enabled", "TLS_RSA_WITH_AES_128_CBC_SHA"),
    ("tls_rsa_with_aes128_cbc_sha256_ciphers_enabled", "TLS_RSA_WITH_AES_128_CBC_SHA256"),
    ("tls_rsa_with_aes128_gcm_sha256_ciphers_enabled", "TLS_RSA_WITH_AES_128_GCM_SHA256"),
    ("tls_rsa_with_aes256_cbc_sha_ciphers_enabled", "TLS_RSA_WITH_AES_256_CBC_SHA"),
    ("tls_rsa_with_aes256_cbc_sha256_ciphers_enabled", "TLS_RSA_WITH_AES_256_CBC_SHA256"),
    ("tls_rsa_with_aes256_gcm_sha384_ciphers_enabled", "TLS_RSA_WITH_AES_256_GCM_SHA384"),
];

pub(super) fn fields() -> [Field; 3] {
    let renamed = |(name, former, key): (_, _, &str)| switch(name, key).formerly(former);
    let mut security: Vec<Field> = renamed(FRONTEND_SSL).map(|field| field.needs(DEDICATED)).into();
    security.extend(PROTOCOLS.into_iter().flat_map(renamed));
    security.extend(CIPHERS.map(|(name, cipher)| switch(name, &cipher_key(cipher)).needs(DEDICATED)));

    let switches = Lens::new(read, |service, map: Json| lens::put(service, MAP, map));
    let with_ciphers = Lens::new(read_with_ciphers, |service, map: Json| lens::put(service, MAP, map));
    let all_off = || Removal::Resets(Value::object::<&str>([]));
    [
        block(
            "security",
            "Old protocols and ciphers. A switch that this block has no argument for is left alone.",
            security,
        )
        .at(with_ciphers)
        .by_choice(all_off())
        .default_when(is_unchosen)
        .reset_at_create()
        .secure_when(false),
        block("protocols", "HTTP versions.", renamed(HTTP2)).at(switches).by_choice(all_off()),
        map(
            "custom_properties",
            "Switches that have no argument, by their full key in Azure. Only the keys named here are managed, and \
             removing one returns it to Azure's default.",
        )
        .at(MAP)
        .named_entries_only()
        .ignore_case(),
    ]
}

/// The map is null until a new service is ready, and the blocks are there all the same.
fn read(service: &Json) -> Json {
    lens::get(service, MAP).as_object().cloned().unwrap_or_default().into()
}

/// A cipher suite that the map lacks is on. Only the classic tiers let it be turned off.
fn read_with_ciphers(service: &Json) -> Json {
    let mut map = read(service);
    if tier::is_classic_in_azure(service) {
        for (_, suite) in suites() {
            let key = format!("{PREFIX}{}", cipher_key(suite));
            if lens::get(&map, &key).is_null() {
                lens::put(&mut map, &key, "True".into());
            }
        }
    }
    map
}

fn suites() -> impl Iterator<Item = (&'static str, &'static str)> {
    CIPHERS.into_iter().filter(|(_, key)| key.starts_with("TLS_"))
}

/// Whether `security` is as azurerm leaves it, with everything off, or as Azure does, with the cipher suites on.
fn is_unchosen(security: &Value) -> bool {
    let on: BTreeSet<&str> = security.entries().filter(|(_, switch)| switch.is_true()).map(|(name, _)| name).collect();
    on.is_empty() || on == suites().map(|(name, _)| name).collect()
}

fn switch(name: &'static str, key: &str) -> Field {
    bool(name, format!("Turns on `{key}`.")).at(lens::words(&format!("{PREFIX}{key}"), "True", "False"))
}

fn cipher_key(cipher: &str) -> String {
    format!("Security.Ciphers.{cipher}")
}

/// Each switch that has an argument: the argument's block and name, and the switch's key.
fn arguments() -> impl Iterator<Item = (&'static str, &'static str, String)> {
    let protocols = PROTOCOLS.into_iter().chain([HTTP2, FRONTEND_SSL]).map(|(name, _, key)| (name, key.to_owned()));
    let all = protocols.chain(CIPHERS.map(|(name, cipher)| (name, cipher_key(cipher))));
    all.map(|(name, key)| (if name == HTTP2.0 { "protocols" } else { "security" }, name, format!("{PREFIX}{key}")))
}

fn is_custom_property(service: &Value, key: &str) -> bool {
    service.get("custom_properties").entries().any(|(given, _)| given.eq_ignore_ascii_case(key))
}

/// Whether this value of a service manages the switch, so that a plan shows any change to it.
pub(super) fn is_managed(service: &Value, key: &str) -> bool {
    is_custom_property(service, key)
        || arguments().any(|(block, _, own)| own.eq_ignore_ascii_case(key) && service.get(block).is_set())
}

/// Refuses a second way to set a switch, which could contradict the first.
pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    for (block, name, key) in arguments().filter(|(.., key)| is_custom_property(config, key)) {
        diagnostics.error(
            "custom_properties",
            format!("has the key {key:?}, which has an argument. Set `{name}` in the `{block}` block instead."),
        );
    }
}
