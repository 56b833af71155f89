//! What the Azure CLI is asked, and when its default subscription counts.

use acceptance_tests::declare::profile;
use acceptance_tests::simulator::{
    CLIENT_SECRET, OTHER_SUBSCRIPTION_ID, OTHER_TENANT_ID, SUBSCRIPTION_ID, TENANT_ID, arm_error,
};
use acceptance_tests::{Simulator, Workspace};
use serde_json::json;

use super::stubs::{AzureCli, Server};
use super::{signed_in, without_credentials};

fn without_subscription(azure: &Simulator, az: &AzureCli) -> Workspace {
    let mut tf = without_credentials(azure);
    tf.env("PATH", az.folder()).unset_env("ARM_SUBSCRIPTION_ID");
    tf
}

fn token_call(azure: &Simulator, account: &str) -> String {
    format!("account get-access-token --scope https://{}/.default {account} --output json", azure.host())
}

#[test]
fn it_is_told_the_subscription_and_then_not_the_tenant() {
    let azure = Simulator::start();
    let az = AzureCli::logged_in(&azure);
    signed_in(without_subscription(&azure, &az).env("ARM_SUBSCRIPTION_ID", OTHER_SUBSCRIPTION_ID));
    assert_eq!(az.take_calls(), [token_call(&azure, &format!("--subscription {OTHER_SUBSCRIPTION_ID}"))]);
}

#[test]
fn its_default_subscription_is_asked_for_once_and_named_at_each_renewal() {
    let azure = Simulator::start();
    let az = AzureCli::logged_in(&azure);
    let (mut tf, profile) = (without_subscription(&azure, &az), profile("shop"));
    tf.declare([&profile]).plan();
    az.take_calls();

    azure.on("PUT", "trafficManagerProfiles/*").times(1).answer(401, arm_error("ExpiredAuthenticationToken", ""));
    tf.run(&["apply", "-json", "saved.tfplan"]).assert_success();
    let token = token_call(&azure, &format!("--subscription {SUBSCRIPTION_ID}"));
    assert_eq!(az.take_calls(), ["account show --output json", &token, &token]);
    assert!(tf.id(&profile).contains(SUBSCRIPTION_ID));
}

#[test]
fn tenant_id_beats_the_tenant_of_its_default_except_where_it_refuses_a_tenant() {
    let azure = Simulator::start();
    let (by_tenant, by_subscription) = (format!("--tenant {TENANT_ID}"), format!("--subscription {SUBSCRIPTION_ID}"));
    let cases = [
        (json!({"name": "me@example.com", "type": "user"}), &by_tenant),
        (json!({"name": "me@example.com", "type": "user", "cloudShellID": true}), &by_subscription),
        (json!({"name": "systemAssignedIdentity", "type": "servicePrincipal"}), &by_subscription),
        (json!({"name": "userAssignedIdentity", "type": "servicePrincipal"}), &by_subscription),
    ];
    for (user, account) in cases {
        let az = AzureCli::showing(&azure, &json!({"id": SUBSCRIPTION_ID, "tenantId": OTHER_TENANT_ID, "user": user}));
        signed_in(&without_subscription(&azure, &az));
        assert_eq!(az.take_calls()[1..], [token_call(&azure, account)], "{user}");
    }
}

#[test]
fn no_other_way_takes_its_default_subscription() {
    let azure = Simulator::start();
    let (az, identity) = (AzureCli::logged_in(&azure), Server::managed_identity(&azure, 3600));
    let mut tf = without_subscription(&azure, &az);
    let ways =
        [format!("client_secret = {CLIENT_SECRET:?}"), format!("use_msi = true\nmsi_endpoint = {:?}", identity.url)];
    for way in ways {
        let run = tf.provider(&way).try_plan();
        run.assert_error(&["subscription_id", "ARM_SUBSCRIPTION_ID"]);
        run.requests.assert_none();
    }
    assert_eq!(az.take_calls(), [""; 0]);
}

#[test]
fn an_older_one_that_states_no_expiry_in_seconds_will_do() {
    let azure = Simulator::start();
    let answer = json!({"accessToken": azure.issue_token(TENANT_ID), "expiresOn": "2100-01-01 00:00:00.000000"});
    let az = AzureCli::running(&format!("echo '{answer}'"));
    signed_in(without_credentials(&azure).env("PATH", az.folder()));
    assert_eq!(az.take_calls().len(), 1);
}
