//! The links in Azure's answers: each page is followed, and no token goes to another server.

use std::fs;

use acceptance_tests::declare::private_endpoint;
use acceptance_tests::{Simulator, Workspace};
use serde_json::{Value, json};

use crate::support::assert_succeeded;

#[test]
fn a_list_is_read_past_an_empty_page() {
    let azure = Simulator::start_with(|it| (it.empty_first_page, it.page_size) = (true, 1));
    let endpoint = private_endpoint("db").in_dns("dns");
    let mut tf = azure.workspace();
    tf.declare([&endpoint]).apply();

    let pages = tf.assert_settled().requests.matching("GET", "privateDnsZoneGroups");
    assert_eq!(pages.iter().map(|page| page.parameter("$skiptoken")).collect::<Vec<_>>(), [None, Some("0==".into())]);
}

/// A second server, which the workspace trusts, so that only the provider's own check keeps requests from it.
fn trusted_bystander(azure: &Simulator, tf: &mut Workspace) -> Simulator {
    let bystander = Simulator::start_empty();
    let authorities = [azure, &bystander].map(|server| fs::read_to_string(server.ca_file()).unwrap());
    let bundle = tf.file("authorities.pem", &authorities.concat()).path("authorities.pem");
    tf.env("SSL_CERT_FILE", bundle);
    bystander
}

#[test]
fn a_link_to_another_server_is_not_followed() {
    let azure = Simulator::start();
    let (mut tf, endpoint) = (azure.workspace(), private_endpoint("db").in_dns("dns"));
    let bystander = trusted_bystander(&azure, &mut tf);
    let link = format!("https://{}/subscriptions/s/next?api-version=1", bystander.host());

    let writes = azure.on("PUT|DELETE", "*").header("azure-asyncoperation", &link).header("location", &link).amend();
    tf.declare([&endpoint]).apply();
    assert_succeeded(&azure, &endpoint.id(azure.prerequisites()));

    azure.on("GET", "privateDnsZoneGroups").times(1).answer(200, json!({"value": [], "nextLink": link}));
    tf.try_plan().assert_error(&["DNS zone group", "another host"]);
    azure.on("GET", "privateEndpoints/*").times(1).header("location", &link).answer(307, Value::Null);
    tf.try_plan().assert_error(&["307"]);

    tf.destroy();
    assert_eq!(writes.hits(), 4);
    bystander.requests().assert_none();
}
