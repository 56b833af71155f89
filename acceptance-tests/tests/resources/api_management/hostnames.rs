//! API Management's host names: the built-in one, and the default binding that names on one certificate share.

use azfix::value::Json;
use serde_json::json;

use crate::cases::APIM;
use crate::rig::{Action, Subject, paused};

/// `a.example.com` and `b.example.com`, each with its secret in Key Vault and its `default_ssl_binding`.
fn proxies(a: (&str, Option<bool>), b: (&str, Option<bool>)) -> Json {
    let proxy = |label: &str, (secret, is_default): (&str, Option<bool>)| {
        json!({
            "host_name": format!("{label}.example.com"), "default_ssl_binding": is_default,
            "key_vault_certificate_id": format!("https://vault.example.com/secrets/{secret}"),
        })
    };
    let lists = json!({"proxy": [proxy("a", a), proxy("b", b)]});
    json!({"identity": [{"type": "SystemAssigned"}], "hostname_configuration": [lists]})
}

fn defaults(it: &Subject) -> [Json; 2] {
    [1, 2].map(|position| it.live(&format!("/properties/hostnameConfigurations/{position}/defaultSslBinding")))
}

#[test]
fn names_on_one_certificate_share_the_default_binding_with_no_diff() {
    for second in [None, Some(false), Some(true)] {
        paused(async {
            let mut it = Subject::new(APIM);
            it.set(&proxies(("one", Some(true)), ("one", second))).converge().await;
            assert_eq!(defaults(&it), [true, true]);
            it.import_with_generated_configuration().await;
        });
    }
}

#[test]
fn the_default_follows_its_certificate_when_the_names_part_and_meet() {
    paused(async {
        let mut it = Subject::new(APIM);
        let steps = [
            (("one", Some(true)), ("one", None), [true, true]),
            (("one", Some(true)), ("two", None), [true, false]),
            (("one", None), ("two", Some(true)), [false, true]),
            (("one", Some(true)), ("two", None), [true, false]),
            (("one", Some(true)), ("one", None), [true, true]),
        ];
        for (a, b, expected) in steps {
            it.set(&proxies(a, b)).converge().await;
            assert_eq!(defaults(&it), expected, "{a:?} {b:?}");
        }
        let rivals = proxies(("one", Some(true)), ("two", Some(true)));
        it.set(&rivals).plan().await.1.assert_error(&["default_ssl_binding", "only one"]);
    });
}

#[test]
fn an_import_keeps_the_built_in_name_beside_custom_ones() {
    paused(async {
        let mut it = Subject::created_with(APIM, &proxies(("one", Some(true)), ("two", None))).await;
        let without_built_in = it.config.clone();
        let declared = it.config["hostname_configuration"][0]["proxy"].as_array_mut().unwrap();
        declared.insert(0, json!({"host_name": "subject.azure-api.net"}));
        it.import().await;
        it.assert_plans(Action::Keep).await;

        it.set(&without_built_in).converge().await;
        it.writes().assert_none();
    });
}
