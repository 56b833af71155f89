//! `security`, `protocols` and `custom_properties`, which are all one map in Azure.

use serde_json::json;

use super::GATEWAY;
use crate::Context;
use crate::declare::{api_management, block};
use crate::harness::Action;

scenarios! {
    each_switch_reaches_its_own_key_under_either_name: Apim,
    a_switch_from_the_portal_survives_and_custom_properties_reach_it: Apim,
}

/// Each protocol as its argument spells it, and its key after `Security.`.
const PROTOCOLS: [(&str, &str); 6] = [
    ("frontend_ssl30", "Protocols.Ssl30"),
    ("frontend_tls10", "Protocols.Tls10"),
    ("frontend_tls11", "Protocols.Tls11"),
    ("backend_ssl30", "Backend.Protocols.Ssl30"),
    ("backend_tls10", "Backend.Protocols.Tls10"),
    ("backend_tls11", "Backend.Protocols.Tls11"),
];

const CIPHERS: [&str; 10] = [
    "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA",
    "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA",
    "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA",
    "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
    "TLS_RSA_WITH_AES_128_CBC_SHA",
    "TLS_RSA_WITH_AES_128_CBC_SHA256",
    "TLS_RSA_WITH_AES_128_GCM_SHA256",
    "TLS_RSA_WITH_AES_256_CBC_SHA",
    "TLS_RSA_WITH_AES_256_CBC_SHA256",
    "TLS_RSA_WITH_AES_256_GCM_SHA384",
];

const HTTP2: &str = "Protocols.Server.Http2";
const UNMODELLED: &str = "Security.Backend.Protocols.Tls13";

/// Every argument, by its azurerm 4 or its azurerm 5 name, with its key. HTTP/2 comes first.
fn switches(by_old_name: bool) -> Vec<(String, String)> {
    let name = |stem: &str| if by_old_name { format!("enable_{stem}") } else { format!("{stem}_enabled") };
    let cipher = |stem: &str, key: &str| (format!("{stem}_ciphers_enabled"), format!("Security.Ciphers.{key}"));
    let mut all = vec![(name("http2"), HTTP2.into()), cipher("triple_des", "TripleDes168")];
    all.extend(PROTOCOLS.map(|(stem, key)| (name(stem), format!("Security.{key}"))));
    all.extend(CIPHERS.map(|key| cipher(&key.to_lowercase().replace("aes_", "aes"), key)));
    all
}

/// The two blocks with the switches at the positions that `is_on` picks, and those switches' keys, sorted.
fn turning_on(by_old_name: bool, is_on: impl Fn(usize) -> bool) -> (String, Vec<String>) {
    let (mut protocols, mut security, mut keys) = (String::new(), String::new(), Vec::new());
    for (position, (name, key)) in switches(by_old_name).into_iter().enumerate().filter(|(n, _)| is_on(*n)) {
        *(if position == 0 { &mut protocols } else { &mut security }) += &format!("{name} = true\n");
        keys.push(key);
    }
    keys.sort();
    (block("protocols", &[&protocols]) + &block("security", &[&security]), keys)
}

/// The keys that are on in Azure, sorted.
fn turned_on(cx: &Context, id: &str) -> Vec<String> {
    let map = cx.arm.get(id)["properties"]["customProperties"].take();
    let mut keys = Vec::new();
    for (key, value) in map.as_object().into_iter().flatten() {
        if value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("true")) {
            keys.push(key.replace(&format!("{GATEWAY}."), ""));
        }
    }
    keys.sort();
    keys
}

pub fn each_switch_reaches_its_own_key_under_either_name(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("switches"));
    // Each switch is on in another set of these five rounds, so no two can be mistaken for each other.
    for bit in 0..5 {
        let (is_on, by_old_name) = (|position: usize| ((position + 1) >> bit) & 1 == 1, bit % 2 == 0);
        let (body, keys) = turning_on(by_old_name, is_on);
        tf.config(service.with(&body)).apply_leaving_a_diff();
        assert_eq!(turned_on(cx, &tf.id(&service)), keys);
        tf.config(service.with(&turning_on(!by_old_name, is_on).0)).assert_settled();
    }

    tf.config(service.with(&turning_on(false, |_| true).0)).apply();
    tf.config(service.with("")).apply().writes.assert_are(&["PATCH service/*"]);
    assert_eq!(turned_on(cx, &tf.id(&service)), [""; 0]);
}

pub fn a_switch_from_the_portal_survives_and_custom_properties_reach_it(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("foreign"));
    tf.config(service.with("security {}")).apply();
    let id = tf.id(&service);
    let turn_on = |key: &str| {
        let mut map = cx.arm.get(&id)["properties"]["customProperties"].take();
        map[format!("{GATEWAY}.{key}")] = json!("True");
        cx.arm.patch(&id, json!({"properties": {"customProperties": map}}));
    };
    turn_on(UNMODELLED);
    turn_on(HTTP2);
    tf.assert_settled();

    let security = "security { backend_tls11_enabled = true }\n";
    tf.config(service.with(security)).apply();
    assert_eq!(turned_on(cx, &id), [HTTP2, "Security.Backend.Protocols.Tls11", UNMODELLED]);

    turn_on("Security.Protocols.Tls10");
    let differences = tf.plan().assert_only(&service, Action::Update).differences();
    assert!(differences.contains(&"security.0.frontend_tls10_enabled: true -> false".into()), "{differences:?}");

    let custom = |value: &str| format!(r#"custom_properties = {{ "{GATEWAY}.{UNMODELLED}" = {value:?} }}"#);
    tf.config(service.with(&[security, &custom("false")].concat())).apply();
    assert_eq!(turned_on(cx, &id), [HTTP2, "Security.Backend.Protocols.Tls11"]);
    tf.config(service.with(&custom("True"))).apply();
    assert_eq!(turned_on(cx, &id), [HTTP2, UNMODELLED]);
    tf.config(service.with(&custom("true"))).assert_settled();
    tf.config(service.with("")).apply();
    assert_eq!(turned_on(cx, &id), [HTTP2]);
}
