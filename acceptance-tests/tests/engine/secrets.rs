//! A server that quotes the request in its error gets no secret into a diagnostic or the log.

use std::sync::{Arc, LazyLock, Mutex};

use acceptance_tests::harness::Certificate;
use acceptance_tests::simulator::{Policy, arm_error};
use azfix::value::Value;
use http::{Request, Response};
use serde_json::json;
use tokio_util::bytes::Bytes;

use crate::cases::{APIM, Case, DOMAIN};
use crate::rig::{Provider, Subject, assert_warns, log, paused};

/// JSON spells this in another way than it is typed.
const PASSWORD: &str = r#"open "sesame\"#;
static CERTIFICATE: LazyLock<Certificate> = LazyLock::new(|| Certificate::new("api.example.com", PASSWORD));

type Quotation = (u16, fn(&str) -> String);

/// As ARM would, for good and for now, and as a proxy would.
const QUOTATIONS: [Quotation; 3] = [
    (400, |quote| arm_error("BadRequest", quote).to_string()),
    (429, |quote| json!({"error": {"code": "Busy", "details": [{"message": quote}]}}).to_string()),
    (502, |quote| format!("<html>{quote}</html>")),
];

/// Its token, the secrets in its body, and its URL.
fn quote(request: &Request<Bytes>) -> String {
    let body = String::from_utf8_lossy(request.body());
    let is_secret =
        |member: &&str| ["validationKey", "Password", "encodedCertificate"].iter().any(|it| member.contains(it));
    let members: String = body.split_inclusive(',').filter(is_secret).collect();
    format!("{} {members} {}", request.headers()["authorization"].to_str().unwrap(), request.uri())
}

fn secrets_in(request: &Request<Bytes>) -> Vec<String> {
    let token = request.headers()["authorization"].to_str().unwrap().trim_start_matches("Bearer ");
    let query = url::form_urlencoded::parse(request.uri().query().unwrap().as_bytes());
    let mut secrets = vec![token.to_owned()];
    for (name, value) in query {
        if name == "c" || name == "s" {
            secrets.push(value.into());
        }
    }
    secrets
}

/// Has request `position` of an update quoted back. Says whether the quote was shown, if there is such a request.
fn check(kind: &str, position: usize, (status, wrap): Quotation) -> Option<bool> {
    let case = Case::new(kind);
    let mut second = case.second();
    let list = if kind == DOMAIN { "/developer_portal/0" } else { "/hostname_configuration/0/proxy/0" };
    if let Some(host) = second.pointer_mut(list) {
        (host["certificate"], host["certificate_password"]) = (json!(CERTIFICATE.pfx), json!(PASSWORD));
    }
    let (azure, seen) = (case.azure.clone(), Arc::new(Mutex::new(Vec::new())));
    let noted = seen.clone();
    let server = move |request: Request<Bytes>| {
        let mut seen = seen.lock().unwrap();
        seen.push(secrets_in(&request));
        if seen.len() != position + 1 {
            return azure.answer(request);
        }

        Response::builder().status(status).body(wrap(&quote(&request))).ok()
    };
    paused(async {
        let mut core = case.created().await;
        let (prior, config) = (core.state.clone(), case.config(&second));
        core.provider = Provider::through(&case.azure, server);
        log::take();
        let said = core.apply(&config).await;

        let shown = [said.errors, said.warnings, log::take()].concat();
        let held = |state: &Value| {
            case.resource
                .fields
                .iter()
                .flat_map(|field| field.texts(state, |it| it.sensitive && it.name != "tags_all"))
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let seen = noted.lock().unwrap();
        for secret in [seen.concat(), held(&prior), held(&config), held(&core.state), vec!["sesame".into()]].concat() {
            // The end of a long secret may have been cut off.
            let start: String = secret.chars().take(40).collect();
            assert!(secret.is_empty() || !shown.contains(&start), "{start} is in:\n{shown}");
        }
        (seen.len() > position).then(|| shown.contains("[redacted]"))
    })
}

#[test]
fn no_request_of_an_update_can_be_quoted_to_show_a_secret() {
    for kind in ["private_endpoint", "servicebus_namespace", "api_management", DOMAIN] {
        for quotation in QUOTATIONS {
            let shown = (0..).map_while(|position| check(kind, position, quotation)).filter(|&is_shown| is_shown);
            assert!(shown.count() > 3, "{kind}");
        }
    }
}

#[test]
fn a_key_that_only_azure_has_is_repeated_and_not_shown() {
    let case = Case::new("api_management");
    paused(async {
        let mut core = case.created().await;
        let key = core.state["delegation"][0]["validation_key"].text().to_owned();
        // An update has to repeat the key, and reads it for that, if neither state nor the configuration has it.
        let mut delegation = core.state["delegation"][0].clone();
        delegation.set("validation_key", Value::Null);
        core.state.set("delegation", Value::List(vec![delegation]));
        case.azure
            .on("PUT", "portalsettings/delegation")
            .times(1)
            .answer(400, arm_error("BadRequest", &format!("Bad: {key}.")));

        let changes = json!({"delegation": [{"subscriptions_enabled": true, "url": "https://other.example.com/"}]});
        let config = case.config(&case.first_with(changes));
        core.clone().apply(&config).await.assert_error(&["Bad: [redacted]."]);
        core.apply(&config).await.assert_success();
        let writes = case.azure.requests().matching("PUT", "portalsettings/delegation");
        assert_eq!(writes.last().unwrap().body["properties"]["validationKey"], key);
    });
}

#[test]
fn no_diagnostic_quotes_a_configured_text() {
    const TEXT: &str = "hunter2-text";
    let mut it = Subject::new(APIM);
    it.azure.assign("*", Policy::set_tag("team", "policy"));
    it.azure.assign("*", Policy::set_property("publisherName", "Policy"));
    let created = paused(it.set(&json!({"tags": {"team": TEXT, "stage": TEXT}, "publisher_name": TEXT})).apply());
    assert_warns(&created, "publisher_name");
    assert_warns(&created, "\"team\"");

    let quoting = arm_error("InvalidValue", &format!("The tag's value '{TEXT}' is not allowed."));
    it.azure.on("PATCH", "*").answer(400, quoting);
    let refused = paused(it.apply());
    refused.assert_error(&["is not allowed"]);

    let invalid = paused(it.set(&json!({"publisher_email": format!("{TEXT} {TEXT}")})).apply());
    invalid.assert_error(&["publisher_email"]);
    let all = format!("{:?}{}", [created, refused, invalid], crate::rig::log::take());
    assert!(!all.contains(TEXT), "{all}");
}
