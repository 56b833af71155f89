//! A failed sign-in names the way and the cause, tries no other way, and shows no secret.

use acceptance_tests::declare::private_endpoint;
use acceptance_tests::harness::{Certificate, Run};
use acceptance_tests::simulator::{CLIENT_SECRET, TENANT_ID, arm_error};
use acceptance_tests::{Simulator, Workspace};
use base64::prelude::*;
use serde_json::json;

use super::stubs::{AzureCli, Server};
use super::{ONE_READ, without_credentials};

const SECRET: &str = "do-not-show";

#[track_caller]
fn fails(tf: &mut Workspace, provider: &str, words: &[&str]) -> Run {
    let run = tf.provider(provider).try_plan();
    let detail = run.assert_error(words).detail;
    assert!(run.errors.len() == 1 && !detail.contains("line 1 column"), "{run}");
    assert!(!run.log.contains(SECRET) && !run.errors[0].mentions(&[SECRET]), "the secret shows: {run}");
    run.requests.matching("*", "trafficManagerGeographicHierarchies/default").assert_none();
    run
}

#[test]
fn each_way_names_itself_and_its_cause_and_none_falls_back() {
    let azure = Simulator::start();
    let az = AzureCli::logged_in(&azure);
    let mut tf = without_credentials(&azure);
    tf.env("PATH", az.folder());

    let run = fails(&mut tf, &format!("client_secret = {SECRET:?}"), &["client secret", "AADSTS7000215"]);
    assert_eq!(run.requests.matching("POST", "v2.0/token").len(), 1, "a refusal is not worth a retry");

    let pfx = Certificate::new("azfix.test", SECRET).pfx;
    let certificate = format!("client_certificate = {pfx:?}\nclient_certificate_password = {SECRET:?}");
    fails(&mut tf, &format!("{certificate}\nclient_id = \"unknown\""), &["client certificate", "AADSTS700016"]);
    let oidc = format!("use_oidc = true\noidc_token = {SECRET:?}");
    fails(&mut tf, &format!("{oidc}\ntenant_id = \"unknown\""), &["OIDC token", "AADSTS90002"]);

    azure.on("GET", "oidc").answer(403, json!({"message": "The job lacks id-token: write"}));
    azure.on("POST", "oidc").answer(200, json!({"oidcToken": null}));
    let url = format!("https://{}/oidc", azure.host());
    let request = format!("use_oidc = true\noidc_request_url = {url:?}\noidc_request_token = {SECRET:?}");
    fails(&mut tf, &request, &["GitHub Actions", "403", "id-token: write"]);
    fails(
        &mut tf,
        &format!("{request}\nado_pipeline_service_connection_id = \"c\""),
        &["Azure Pipelines", "oidcToken"],
    );

    let identity = Server::answering(400, || json!({"error_description": "Identity not found"}));
    let managed = format!("use_msi = true\nmsi_endpoint = {:?}", identity.url);
    fails(&mut tf, &managed, &["managed identity", "Identity not found"]);
    assert_eq!(az.take_calls(), [""; 0]);
}

#[test]
fn the_azure_cli_is_missing_or_not_logged_in_or_not_allowed() {
    let azure = Simulator::start();
    let mut tf = without_credentials(&azure);
    fails(&mut tf, "", &["Azure CLI", "not found"]);
    let az = AzureCli::running("echo 'ERROR: The refresh token has expired.' >&2; exit 1");
    fails(tf.env("PATH", az.folder()), "", &["Azure CLI", "The refresh token has expired", "az login"]);
    fails(&mut tf, "use_cli = false", &["use_cli", "client secret"]);
    fails(tf.unset_env("ARM_SUBSCRIPTION_ID"), "", &["subscription_id", "The refresh token has expired"]);
}

#[test]
fn unusable_inputs_are_named_before_anything_is_sent() {
    let azure = Simulator::start();
    let mut tf = without_credentials(&azure);
    tf.file("secret", SECRET).file("client.pem", "-----BEGIN CERTIFICATE-----");
    let pfx = Certificate::new("azfix.test", "right").pfx;
    let locked = format!("client_certificate = {pfx:?}\nclient_certificate_password = {SECRET:?}");
    let cases: [(&str, &[&str]); 5] = [
        (&locked, &["client_certificate_password"]),
        (r#"client_certificate_path = "client.pem""#, &["client.pem", "PFX"]),
        (r#"client_secret_file_path = "absent""#, &["client_secret_file_path", "absent"]),
        ("client_secret = \"other\"\nclient_secret_file_path = \"secret\"", &["client_secret_file_path", "differ"]),
        (r#"auxiliary_tenant_ids = ["a", "b", "c", "d"]"#, &["auxiliary_tenant_ids", "three"]),
    ];
    for (provider, words) in cases {
        fails(&mut tf, provider, words).requests.assert_none();
    }
    fails(tf.env("ARM_USE_OIDC", "yes"), "", &["ARM_USE_OIDC", "true or false"]).requests.assert_none();
}

#[test]
fn an_answer_without_a_token_is_a_failure_and_a_passing_outage_is_not() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    azure.on("POST", "v2.0/token").times(1).answer(200, json!({"token_type": "Bearer", "expires_in": 3599}));
    fails(tf.config(ONE_READ), "", &["client secret", "no usable token"]);

    let outage = azure.on("POST", "v2.0/token").times(1).answer(503, json!("<html>Try again</html>"));
    super::signed_in(&tf);
    assert_eq!(outage.hits(), 1);
}

#[test]
fn a_ci_service_or_an_identity_endpoint_that_is_throttled_or_down_is_asked_again() {
    let azure = Simulator::start();
    let mut tf = without_credentials(&azure);
    let outages = [429, 502].map(|status| azure.on("GET", "oidc").times(1).answer(status, json!("<html>")));
    azure.on("GET", "oidc").answer(200, json!({"value": "jwt"}));
    let url = format!("https://{}/oidc", azure.host());
    super::signed_in(
        tf.provider(&format!("use_oidc = true\noidc_request_url = {url:?}\noidc_request_token = \"job\"")),
    );
    assert_eq!(outages.map(|outage| outage.hits()), [1, 1]);

    let identity = Server::recovering_identity(&azure, 3600, &[429, 500, 410]);
    super::signed_in(tf.provider(&format!("use_msi = true\nmsi_endpoint = {:?}", identity.url)));
    assert_eq!(identity.take_requests().len(), 4);
}

#[test]
fn a_server_with_an_untrusted_certificate_gets_no_secret() {
    let (azure, stranger) = (Simulator::start(), Simulator::start_empty());
    let mut tf = without_credentials(&azure);
    let secret = format!("client_secret = {CLIENT_SECRET:?}");
    let elsewhere = format!("{secret}\nmetadata_host = {:?}", stranger.host());
    fails(&mut tf, &elsewhere, &["metadata_host", "certificate"]);

    let [arm, login] = [&azure, &stranger].map(|it| format!("https://{}/", it.host()));
    let cloud = json!({"resourceManager": arm, "authentication": {"loginEndpoint": login}});
    azure.on("GET", "metadata/endpoints").answer(200, cloud);
    fails(&mut tf, &secret, &["client secret", "certificate"]);
    stranger.requests().assert_none();
}

/// Reported: a user who signed in without multi-factor authentication may read, and gets this answer to a write.
#[test]
fn a_challenge_for_mfa_is_not_retried_and_gets_the_line_that_answers_it() {
    let azure = Simulator::start();
    let (mut tf, endpoint) = (azure.workspace(), private_endpoint("db"));
    tf.declare([&endpoint]).apply_leaving_a_diff();

    let claims = BASE64_STANDARD.encode(r#"{"access_token":{"acrs":{"essential":true,"values":["p1"]}}}"#);
    let challenge = format!(r#"Bearer realm="", error="insufficient_claims", claims="{claims}""#);
    let refusal = arm_error("RequestDisallowedByAzure", "The caller has not been through MFA.");
    azure.on("PUT|PATCH", "*").header("www-authenticate", &challenge).answer(401, refusal);
    let run = tf.declare([endpoint.tags(r#"team = "data""#)]).try_apply();
    assert_eq!(run.writes.len(), 3, "each tag route is tried once: {run}");
    // Terraform folds a long line unless it is indented.
    run.assert_error(&[&format!("\n  az logout\n  az login --tenant \"{TENANT_ID}\" --claims-challenge \"{claims}\"")]);
}
