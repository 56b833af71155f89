//! The certificate authorities that a gateway trusts.

use acceptance_tests::declare::{api_management, block};
use acceptance_tests::harness::{Certificate, assert_holds};
use acceptance_tests::{Simulator, Workspace};
use serde_json::{Value, json};

const SERVICE: &str = "azfix_api_management.apis";

fn authority(store: &str, content: &str, password: Option<&str>) -> String {
    let members = format!(
        "store_name = {store:?}\nencoded_certificate = {content:?}\ncertificate_password = {}",
        json!(password)
    );
    block("certificate", &[&members])
}

/// Asserts the store and the certificate of each authority, in Azure in any order and in state in this one.
#[track_caller]
fn assert_trusted(azure: &Simulator, tf: &Workspace, expected: &[(&str, &Certificate)]) {
    let stored = azure.get(&tf.id(SERVICE))["properties"]["certificates"].as_array().cloned().unwrap_or_default();
    assert_eq!(stored.len(), expected.len(), "{stored:?}");
    let in_state = expected.iter().map(|(store, certificate)| {
        let found = stored
            .iter()
            .find(|it| it["storeName"] == *store && it["certificate"]["thumbprint"] == certificate.thumbprint);
        let mut details =
            found.unwrap_or_else(|| panic!("{store} lacks a certificate in {stored:?}"))["certificate"].clone();
        details["store_name"] = json!(store);
        details
    });
    assert_holds(&tf.state(SERVICE)["certificate"], in_state.collect());
}

#[test]
fn certificates_are_set_changed_and_removed_and_never_mixed_up() {
    let azure = Simulator::start();
    let (mut tf, service) = (azure.workspace(), api_management("apis"));
    let [root, issuer] = ["root.example.com", "issuer.example.com"].map(|host| Certificate::new(host, "password"));
    let (of_root, of_issuer) =
        (authority("Root", &root.cer, None), authority("CertificateAuthority", &issuer.pfx, Some("password")));
    tf.config(service.with(&[of_root.as_str(), &of_issuer].concat())).apply();
    assert_trusted(&azure, &tf, &[("Root", &root), ("CertificateAuthority", &issuer)]);
    let id = tf.id(SERVICE);

    azure.edit(&id, |it| it["properties"]["certificates"].as_array_mut().expect("a list").reverse());
    tf.assert_settled();
    tf.config(service.with(&of_issuer)).apply();
    assert_trusted(&azure, &tf, &[("CertificateAuthority", &issuer)]);

    let before = tf.state(SERVICE);
    tf.config(service.with(&authority("Root", &root.pfx, Some("wrong")))).try_apply().assert_error(&["PFX"]);
    assert_eq!(tf.state(SERVICE), before);

    tf.config(service.with(&authority("Root", &issuer.pfx, Some("password")))).apply();
    assert_trusted(&azure, &tf, &[("Root", &issuer)]);

    // Someone swaps the trusted authority in the portal.
    azure.patch(&id, json!({"properties": {"certificates": [{"storeName": "Root", "encodedCertificate": root.cer}]}}));
    tf.apply();
    assert_trusted(&azure, &tf, &[("Root", &issuer)]);

    tf.config(service.with("")).apply();
    assert_eq!(azure.get(&id)["properties"]["certificates"], Value::Null);
}
