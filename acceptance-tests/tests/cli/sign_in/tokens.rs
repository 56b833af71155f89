//! The token cache: sharing, renewal and auxiliary tenants.

use acceptance_tests::simulator::{OTHER_TENANT_ID, TENANT_ID};
use acceptance_tests::{Requests, Simulator};
use base64::prelude::*;
use serde_json::{Value, json};

use super::stubs::{AzureCli, Server};
use super::{read, signed_in, without_credentials};

fn tenant_of(header: &str) -> Value {
    let claims = header.strip_prefix("Bearer ").and_then(|token| token.split('.').nth(1)).expect("a bearer token");
    serde_json::from_slice::<Value>(&BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap()).unwrap()["tid"].take()
}

#[test]
fn parallel_requests_share_one_token_and_one_renewal() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    tf.config("data \"azfix_traffic_manager_geographical_location\" \"it\" {\ncount = 10\nname = \"World\"\n}");
    azure.on("GET", "trafficManagerGeographicHierarchies/default").times(1).expire_tokens();

    let requests = tf.try_plan().assert_success().requests;
    assert!(requests.iter().any(|request| request.status == 401), "{requests}");
    assert_eq!(requests.matching("POST", "v2.0/token").len(), 2, "{requests}");
}

/// Applies while the token expires during the create's operation, and gives what was sent from then on.
fn expire_during_create(azure: &Simulator, tf: &mut acceptance_tests::Workspace, meanwhile: impl FnOnce()) -> Requests {
    let hold = azure.on("PUT", "privateEndpoints/*").hold_operation();
    let apply = tf.example("busy-subnet").var("endpoint_count", 1).start_apply();
    hold.wait_until_hit();
    meanwhile();
    let before = azure.requests().len();
    azure.expire_tokens();
    hold.release();
    apply.wait().assert_success().writes.assert_are(&["PUT privateEndpoints/*"]);
    Requests(azure.requests()[before..].into())
}

#[test]
fn a_token_that_expires_during_an_operation_is_renewed_from_a_new_request_for_an_assertion() {
    let azure = Simulator::start();
    let first = azure.on("GET", "oidc").answer(200, json!({"value": "stale"}));
    azure.on("GET", "oidc").answer(200, json!({"value": "fresh"}));
    let mut tf = without_credentials(&azure);
    tf.env("ARM_USE_OIDC", "true").env("ARM_OIDC_REQUEST_TOKEN", "job");
    tf.env("ARM_OIDC_REQUEST_URL", format!("https://{}/oidc", azure.host()));
    let renewal = expire_during_create(&azure, &mut tf, || first.release()).only("POST", "v2.0/token");
    assert_eq!(renewal.body["client_assertion"], "fresh");
}

#[test]
fn a_token_file_is_read_again_for_a_renewal() {
    let azure = Simulator::start();
    let mut tf = without_credentials(&azure);
    let file = tf.file("token", "stale").provider("use_oidc = true\noidc_token_file_path = \"token\"").path("token");
    let sent = expire_during_create(&azure, &mut tf, || std::fs::write(file, "fresh").unwrap());
    assert_eq!(sent.only("POST", "v2.0/token").body["client_assertion"], "fresh");
}

#[test]
fn a_token_at_the_end_of_its_life_is_renewed_before_azure_refuses_it() {
    let azure = Simulator::start();
    let identity = Server::managed_identity(&azure, 0);
    let mut tf = without_credentials(&azure);
    signed_in(tf.provider(&format!("use_msi = true\nmsi_endpoint = {:?}", identity.url)));
    assert_eq!(identity.take_requests().len(), 2, "one to sign in and one for the read");
}

#[test]
fn auxiliary_tenants_get_tokens_of_their_own() {
    let azure = Simulator::start();
    let az = AzureCli::logged_in(&azure);
    let (mut by_secret, mut by_cli) = (azure.workspace(), without_credentials(&azure));
    by_secret.config(super::ONE_READ).env("ARM_AUXILIARY_TENANT_IDS", format!("{OTHER_TENANT_ID};{TENANT_ID}"));
    by_cli.env("PATH", az.folder()).provider(&format!("auxiliary_tenant_ids = {:?}", [OTHER_TENANT_ID, TENANT_ID]));
    for tf in [by_secret, by_cli] {
        let request = read(&signed_in(&tf));
        assert_eq!(tenant_of(request.header("authorization").unwrap()), TENANT_ID);
        let auxiliary = request.header("x-ms-authorization-auxiliary").unwrap().split(',');
        assert_eq!(auxiliary.map(|it| tenant_of(it.trim())).collect::<Vec<_>>(), [OTHER_TENANT_ID, TENANT_ID]);
    }
}
