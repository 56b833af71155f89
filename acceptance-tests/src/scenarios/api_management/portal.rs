//! The developer portal's settings, and tenant access.

use serde_json::{Value, json};

use crate::Context;
use crate::declare::api_management;
use crate::harness::{Action, assert_holds};

scenarios! {
    each_setting_is_set_changed_and_reset_by_itself: Apim,
}

const SET: &str = r#"
    sign_in { enabled = true }
    tenant_access { enabled = true }
    sign_up {
      enabled = true
      terms_of_service {
        enabled          = true
        consent_required = true
        text             = "Be kind."
      }
    }
    delegation {
      subscriptions_enabled = true
      url                   = "https://example.com/one"
      validation_key        = "Zmlyc3Q="
    }
"#;

const CHANGED: &str = r#"
    sign_in { enabled = true }
    tenant_access { enabled = true }
    sign_up {
      enabled = true
      terms_of_service {
        enabled          = false
        consent_required = false
      }
    }
    delegation {
      user_registration_enabled = true
      url                       = "https://example.com/two"
      validation_key            = "c2Vjb25k"
    }
"#;

pub fn each_setting_is_set_changed_and_reset_by_itself(cx: &Context) {
    let (mut tf, service) = (cx.workspace(), api_management("portal"));
    tf.config(service.with(SET)).apply();
    let id = tf.id(&service);
    let secrets = |path: &str| cx.arm.send("POST", &format!("{id}/{path}/listSecrets"), Value::Null).1;
    let stored = || {
        let get = |path: &str| cx.arm.get(&format!("{id}/{path}"))["properties"].take();
        json!({
            "in": get("portalsettings/signin"), "up": get("portalsettings/signup"), "tenant": get("tenant/access"),
            "delegation": get("portalsettings/delegation"),
            "key": secrets("portalsettings/delegation")["validationKey"],
        })
    };
    let (on, off) = (json!({"enabled": true}), json!({"enabled": false}));
    let expected = json!({
        "in": on, "tenant": on, "key": "Zmlyc3Q=",
        "up": {"enabled": true, "termsOfService": {"enabled": true, "consentRequired": true, "text": "Be kind."}},
        "delegation": {"subscriptions": on, "userRegistration": off, "url": "https://example.com/one"},
    });
    assert_holds(&stored(), expected);
    let keys = secrets("tenant/access");
    let access =
        json!([{"tenant_id": keys["id"], "primary_key": keys["primaryKey"], "secondary_key": keys["secondaryKey"]}]);
    assert_holds(&tf.state(&service)["tenant_access"], access);

    let run = tf.config(service.with(CHANGED)).apply();
    run.writes.assert_are(&["PUT portalsettings/signup", "PUT portalsettings/delegation"]);
    let expected = json!({
        "key": "c2Vjb25k", "up": {"termsOfService": {"enabled": false, "consentRequired": false}},
        "delegation": {"subscriptions": off, "userRegistration": on, "url": "https://example.com/two"},
    });
    assert_holds(&stored(), expected);
    assert!(!stored().to_string().contains("Be kind."));

    cx.arm.put(&format!("{id}/portalsettings/signin"), json!({"properties": off}));
    assert_eq!(tf.plan().assert_only(&service, Action::Update).differences(), ["sign_in.0.enabled: false -> true"]);
    tf.apply().writes.assert_are(&["PUT portalsettings/signin"]);

    tf.config(service.with("")).apply().writes.matching("*", &id).assert_none();
    let delegation = json!({"subscriptions": off, "userRegistration": off});
    assert_holds(&stored(), json!({"in": off, "up": off, "tenant": off, "delegation": delegation}));
}
