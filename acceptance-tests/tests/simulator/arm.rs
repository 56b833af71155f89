use acceptance_tests::Simulator;
use acceptance_tests::harness::Arm;
use acceptance_tests::simulator::{TENANT_ID, TagsApiReply, arm_error};
use serde_json::{Value, json};

use super::outcome;

fn zone() -> Value {
    json!({"location": "global"})
}

#[test]
fn paths_ignore_case_and_are_percent_decoded() {
    let azure = Simulator::start();
    let subnet = &azure.prerequisites().subnet_id;
    assert_eq!(azure.arm().get(&subnet.to_uppercase().replace('-', "%2D"))["id"], **subnet);
}

#[test]
fn tokens_expire_and_a_reader_cannot_write_or_list_keys() {
    let azure = Simulator::start();
    let (target, token) = (&azure.prerequisites().target_id, azure.issue_token(TENANT_ID));
    let arm = Arm::new(&format!("https://{}", azure.host()), Some(azure.ca_file()), move || token.clone()).unwrap();
    arm.get(target);
    azure.expire_tokens();
    assert_eq!(arm.send("GET", target, Value::Null).1["error"]["code"], "ExpiredAuthenticationToken");

    let keys = format!("{target}/authorizationRules/RootManageSharedAccessKey/listKeys");
    assert_eq!(outcome(&azure, "POST", &keys, Value::Null), "200");
    azure.reader_only(true);
    assert_eq!(outcome(&azure, "POST", &keys, Value::Null), "403 AuthorizationFailed");
    assert_eq!(outcome(&azure, "DELETE", target, Value::Null), "403 AuthorizationFailed");
}

#[test]
fn an_unregistered_provider_refuses_until_it_is_registered() {
    let azure = Simulator::start();
    let id = azure.id("Microsoft.Network/privateDnsZones/example.com");
    azure.unregister("Microsoft.Network");
    assert_eq!(outcome(&azure, "PUT", &id, zone()), "409 MissingSubscriptionRegistration");
    let register = format!("{}/providers/Microsoft.Network/register", id.split("/resourceGroups").next().unwrap());
    assert_eq!(outcome(&azure, "POST", &register, Value::Null), "200");
    assert_eq!(outcome(&azure, "PUT", &id, zone()), "201");
}

#[test]
fn lists_are_paged_and_may_begin_with_an_empty_page() {
    let azure = Simulator::start_with(|it| (it.page_size, it.empty_first_page) = (1, true));
    assert_eq!(azure.arm().list(&azure.id("Microsoft.EventHub/namespaces")).len(), 2);
    assert_eq!(azure.requests().len(), 3);
}

#[test]
fn deleting_a_group_deletes_what_is_in_it() {
    let azure = Simulator::start();
    azure.arm().delete(&azure.prerequisites().resource_group_id);
    assert_eq!(outcome(&azure, "GET", &azure.prerequisites().subnet_id, Value::Null), "404 ResourceGroupNotFound");
    azure.put(&azure.prerequisites().resource_group_id, json!({"location": "westeurope"}));
    assert_eq!(azure.find(&azure.prerequisites().subnet_id), None);
}

#[test]
fn the_tags_api_calls_the_resource_provider_and_wraps_its_errors() {
    let azure = Simulator::start();
    let target = &azure.prerequisites().target_id;
    let tags = format!("{target}/providers/Microsoft.Resources/tags/default");
    let merge = |tags: Value| json!({"operation": "Merge", "properties": {"tags": tags}});
    assert_eq!(outcome(&azure, "PATCH", &tags, merge(json!({"a": "1", "b": "1"}))), "200");
    assert_eq!(outcome(&azure, "PATCH", &tags, merge(json!({"A": "2"}))), "429 ProviderError");

    azure.behave(|it| it.tags_api_reply = TagsApiReply::AcceptedButPollFails);
    let error = azure.arm().write("PATCH", &tags, &merge(json!({"A": "2"}))).unwrap_err();
    assert!(error.to_string().contains("InvalidResourceType"), "{error}");
    assert_eq!(azure.get(target)["tags"], json!({"A": "2", "b": "1"}));
}

#[test]
fn a_fault_strikes_only_its_turn() {
    let azure = Simulator::start();
    let fault = azure.on("GET", "subnets/*").nth(2).answer(503, arm_error("Busy", "Try later."));
    let get = || outcome(&azure, "GET", &azure.prerequisites().subnet_id, Value::Null);
    assert_eq!([get(), get(), get()], ["200", "503 Busy", "200"]);
    assert_eq!(fault.hits(), 1);
}

#[test]
fn a_write_is_performed_although_its_reply_is_lost() {
    let azure = Simulator::start();
    let [first, second] = ["a.com", "b.com"].map(|name| azure.id(&format!("Microsoft.Network/privateDnsZones/{name}")));
    azure.on("PUT", &first).lose_reply();
    azure.on("PUT", &second).drop_connection();
    assert_eq!(outcome(&azure, "PUT", &first, zone()), "504 GatewayTimeout");
    assert!(azure.arm().write("PUT", &second, &zone()).is_err());
    assert!(azure.find(&first).is_some() && azure.find(&second).is_some());
}

#[test]
fn a_stalled_request_is_performed_only_on_release() {
    let azure = Simulator::start();
    let id = azure.id("Microsoft.Network/privateDnsZones/example.com");
    let stall = azure.on("PUT", &id).stall();
    std::thread::scope(|scope| {
        scope.spawn(|| azure.arm().put(&id, zone()));
        stall.wait_until_hit();
        let meanwhile = azure.find(&id);
        stall.release();
        assert_eq!(meanwhile, None);
    });
    assert!(azure.find(&id).is_some());
}
