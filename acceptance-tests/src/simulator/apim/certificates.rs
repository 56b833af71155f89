//! Hostnames and CA certificates. A GET describes a certificate but never returns its bytes or its password.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use base64::prelude::*;
use p12_keystore::{Certificate, KeyStore, Pkcs12ImportPolicy};
use serde_json::{Value, json};

use crate::simulator::json::{items, overlay, same, text};
use crate::simulator::reply::{Answer, Reply, refuse_if};

const EXPIRY: &str = "2036-01-02T03:04:05+00:00";

/// The list always begins with the built-in gateway name, asked for or not.
pub fn hostnames(service: &Value, live: &Value) -> Answer<Value> {
    let built_in = json!(format!("{}.azure-api.net", text(&service["name"]).to_lowercase()));
    let (own, custom): (Vec<_>, Vec<_>) =
        items(&service["properties"]["hostnameConfigurations"]).iter().partition(|it| same(&it["hostName"], &built_in));
    let mut first = entry(&json!({
        "type": "Proxy", "hostName": built_in, "certificateSource": "BuiltIn",
        "defaultSslBinding": custom.iter().all(|it| it["defaultSslBinding"] != true),
    }));
    first["negotiateClientCertificate"] = json!(own.iter().any(|it| it["negotiateClientCertificate"] == true));
    let rest =
        custom.into_iter().map(|sent| hostname(sent, service, items(&live["properties"]["hostnameConfigurations"])));
    let mut all: Vec<Value> = std::iter::once(Ok(first)).chain(rest).collect::<Answer<_>>()?;
    share_default_binding(&mut all)?;
    Ok(all.into())
}

/// Recorded: gateway names on one certificate all report the default binding, though only one was sent so. That two
/// default certificates are refused is assumed.
fn share_default_binding(all: &mut [Value]) -> Answer<()> {
    let Some(default) = all.iter().find(|it| it["defaultSslBinding"] == true) else { return Ok(()) };
    let thumbprint = default["certificate"]["thumbprint"].clone();
    for hostname in all.iter_mut().filter(|it| it["type"] == "Proxy") {
        let shares = hostname["certificate"]["thumbprint"] == thumbprint;
        let is_rival = hostname["defaultSslBinding"] == true && !shares;
        refuse_if(is_rival, "InvalidParameters", "Only one certificate can be the default SSL binding.")?;
        hostname["defaultSslBinding"] = json!(shares);
    }
    Ok(())
}

fn entry(sent: &Value) -> Value {
    let mut entry = json!({
        "keyVaultId": null, "negotiateClientCertificate": false, "certificate": null, "defaultSslBinding": false,
        "identityClientId": null, "certificateStatus": null,
    });
    overlay(&mut entry, sent);
    without_secrets(entry)
}

fn without_secrets(mut entry: Value) -> Value {
    entry["encodedCertificate"] = Value::Null;
    entry["certificatePassword"] = Value::Null;
    entry
}

fn hostname(sent: &Value, service: &Value, live: &[Value]) -> Answer<Value> {
    let (mut stored, host) = (entry(sent), text(&sent["hostName"]));
    let (source, certificate) = match text(&sent["keyVaultId"]) {
        "" if sent["certificateSource"] == "Managed" => ("Managed", describe(host.as_bytes(), &format!("CN={host}"))),
        "" => ("Custom", certificate(sent, live)?),
        secret => {
            let message = "A certificate in Key Vault needs a managed identity on the service.";
            refuse_if(service["identity"].is_null(), "InvalidOperation", message)?;
            ("KeyVault", describe(secret.as_bytes(), &format!("CN={host}")))
        }
    };
    overlay(&mut stored, &json!({"certificateSource": source, "certificate": certificate}));
    Ok(stored)
}

pub fn authorities(service: &Value, live: &Value) -> Answer<Value> {
    let stored = |sent: &Value| {
        let certificate = certificate(sent, items(&live["properties"]["certificates"]))?;
        Ok(without_secrets(json!({"storeName": sent["storeName"], "certificate": certificate})))
    };
    match items(&service["properties"]["certificates"]) {
        [] => Ok(Value::Null),
        sent => sent.iter().map(stored).collect(),
    }
}

/// From the bytes sent or, as the specification allows, from the thumbprint of one that was uploaded before.
fn certificate(sent: &Value, live: &[Value]) -> Answer<Value> {
    let invalid = |message| Reply::error(400, "InvalidParameters", message);
    let encoded = text(&sent["encodedCertificate"]);
    if encoded.is_empty() {
        let mut uploaded = live.iter().map(|entry| &entry["certificate"]).filter(|it| !it.is_null());
        let found = uploaded.find(|it| same(&it["thumbprint"], &sent["certificate"]["thumbprint"]));
        return found
            .cloned()
            .ok_or_else(|| invalid("A certificate is needed: its bytes, or an uploaded one's thumbprint."));
    }
    let found = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| open(&bytes, text(&sent["certificatePassword"])));
    let found = found
        .ok_or_else(|| invalid("The certificate is not base64 of a PFX or CER file, or the password is wrong."))?;
    Ok(describe(found.as_der(), found.subject()))
}

fn open(bytes: &[u8], password: &str) -> Option<Certificate> {
    if let Ok(store) = KeyStore::from_pkcs12(bytes, password, Pkcs12ImportPolicy::default()) {
        return store.private_key_chain()?.1.certs().first().cloned();
    }
    let pem: String = String::from_utf8_lossy(bytes).lines().filter(|line| !line.starts_with("-----")).collect();
    Certificate::from_der(&BASE64_STANDARD.decode(pem).unwrap_or_else(|_| bytes.into())).ok()
}

fn describe(der: &[u8], subject: &str) -> Value {
    let thumbprint: String =
        digest(&SHA1_FOR_LEGACY_USE_ONLY, der).as_ref().iter().map(|byte| format!("{byte:02X}")).collect();
    json!({"expiry": EXPIRY, "thumbprint": thumbprint, "subject": subject})
}
