use acceptance_tests::Simulator;
use acceptance_tests::harness::Certificate;
use serde_json::{Value, json};

use super::outcome;

/// Creates an internal Developer service, and gives its ID and the body that made it.
fn service(azure: &Simulator) -> (String, Value) {
    let id = azure.id("Microsoft.ApiManagement/service/apis");
    let properties = json!({
        "publisherName": "Example", "publisherEmail": "apis@example.com", "virtualNetworkType": "Internal",
        "virtualNetworkConfiguration": {"subnetResourceId": azure.prerequisites().apim_subnet_id},
    });
    let body = json!({"location": "westeurope", "sku": {"name": "Developer", "capacity": 1}, "properties": properties});
    azure.arm().put(&id, body.clone());
    (id, body)
}

#[test]
fn a_move_shows_the_old_address_until_it_ends_and_blocks_the_old_subnet_after() {
    let azure = Simulator::start();
    let ((id, _), it) = (service(&azure), azure.prerequisites());
    let network = json!({"virtualNetworkConfiguration": {"subnetResourceId": it.other_apim_subnet_id}});
    let hold = azure.on("PATCH", &id).hold_operation();
    assert_eq!(outcome(&azure, "PATCH", &id, json!({"properties": network})), "202");
    assert_eq!(outcome(&azure, "PATCH", &id, json!({"tags": {}})), "409 ServiceLocked");
    let stale = &azure.get(&id)["properties"];
    assert_eq!([&stale["provisioningState"], &stale["targetProvisioningState"]], ["Succeeded", "Updating"]);
    assert_eq!(stale["privateIPAddresses"], json!(["10.0.3.4"]));
    hold.release();
    azure.patch(&id, json!({"tags": {"a": "b"}}));
    assert_eq!(azure.get(&id)["properties"]["privateIPAddresses"], json!(["10.0.4.4"]));

    assert_eq!(outcome(&azure, "DELETE", &it.apim_subnet_id, Value::Null), "400 InUseSubnetCannotBeDeleted");
    azure.free_left_subnets();
    assert_eq!(outcome(&azure, "DELETE", &it.apim_subnet_id, Value::Null), "200");
}

#[test]
fn a_patch_of_custom_properties_resets_those_that_it_leaves_out() {
    let azure = Simulator::start();
    let (id, _) = service(&azure);
    let http2 = "Microsoft.WindowsAzure.ApiManagement.Gateway.Protocols.Server.Http2";
    azure.patch(&id, json!({"properties": {"customProperties": {http2: "True"}}}));
    azure.patch(&id, json!({"properties": {"publisherName": "Other"}}));
    assert_eq!(azure.get(&id)["properties"]["customProperties"][http2], "True");
    azure.patch(&id, json!({"properties": {"customProperties": {"other": "True"}}}));
    assert_eq!(azure.get(&id)["properties"]["customProperties"][http2], "False");
}

#[test]
fn a_certificate_is_opened_and_described_but_never_returned() {
    let azure = Simulator::start();
    let ((id, _), certificate) = (service(&azure), Certificate::new("api.example.com", "right"));
    let body = |password: &str| {
        let hostname = json!({
            "type": "Proxy", "hostName": "api.example.com", "encodedCertificate": certificate.pfx,
            "certificatePassword": password,
        });
        let root = json!({"storeName": "Root", "encodedCertificate": certificate.cer});
        json!({"properties": {"hostnameConfigurations": [hostname], "certificates": [root]}})
    };
    assert_eq!(outcome(&azure, "PATCH", &id, body("wrong")), "400 InvalidParameters");
    azure.patch(&id, body("right"));
    azure.patch(&id, json!({"properties": {"publisherName": "Other"}}));
    let properties = &azure.get(&id)["properties"];
    assert_eq!(properties["hostnameConfigurations"][0]["certificateSource"], "BuiltIn");
    for stored in [&properties["hostnameConfigurations"][1], &properties["certificates"][0]] {
        assert_eq!(stored["certificate"]["thumbprint"], certificate.thumbprint);
        assert_eq!(stored["certificate"]["subject"], "CN=api.example.com");
        assert_eq!(stored["encodedCertificate"], Value::Null);
    }
}

#[test]
fn a_deleted_service_holds_its_name_until_it_is_restored_or_purged() {
    let azure = Simulator::start();
    let (id, body) = service(&azure);
    azure.arm().delete(&id);
    assert_eq!(outcome(&azure, "PUT", &id, body.clone()), "409 ServiceAlreadyExistsInSoftDeletedState");
    azure
        .arm()
        .put(&id, json!({"location": "westeurope", "properties": {"restore": true, "publisherName": "Ignored"}}));
    assert_eq!(azure.get(&id)["properties"]["publisherName"], "Example");

    azure.arm().delete(&id);
    let subscription = id.split("/resourceGroups").next().unwrap();
    azure
        .arm()
        .delete(&format!("{subscription}/providers/Microsoft.ApiManagement/locations/westeurope/deletedservices/apis"));
    assert_eq!(outcome(&azure, "PUT", &id, body), "201");
}
