//! Custom host names. Azure never returns their certificates, and replaces the whole list on each write.

use acceptance_tests::declare::{api_management, block, identity};
use acceptance_tests::estate::CERTIFICATE;
use acceptance_tests::harness::{Action, Certificate, Tool, assert_holds};
use acceptance_tests::{Estate, Simulator, Workspace};
use serde_json::{Value, json};

const SERVICE: &str = "azfix_api_management.apis";
const SECRET: &str = "https://vault.example.com/secrets/gateway";

/// Each list, and its `type` in Azure.
const LISTS: [(&str, &str); 5] = [
    ("proxy", "Proxy"),
    ("developer_portal", "DeveloperPortal"),
    ("management", "Management"),
    ("portal", "Portal"),
    ("scm", "Scm"),
];

fn service(hostnames: &[&str]) -> String {
    api_management("apis").with(&(identity("UserAssigned") + &block("hostname_configuration", hostnames)))
}

fn hostname(list: &str, label: &str, extra: &str) -> String {
    block(list, &[&format!(r#"host_name = "{label}.example.com""#), extra])
}

fn uploaded(certificate: &Certificate) -> String {
    format!("certificate = {:?}\ncertificate_password = \"password\"\n", certificate.pfx)
}

fn all_stored(azure: &Simulator, tf: &Workspace) -> Vec<Value> {
    azure.get(&tf.id(SERVICE))["properties"]["hostnameConfigurations"].as_array().cloned().unwrap_or_default()
}

/// The stored entry of `{label}.example.com`, or null.
fn stored(azure: &Simulator, tf: &Workspace, label: &str) -> Value {
    all_stored(azure, tf).into_iter().find(|it| it["hostName"] == format!("{label}.example.com")).unwrap_or_default()
}

#[test]
fn each_member_of_each_list_is_set_changed_and_removed() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let certificate = Certificate::new("*.example.com", "password");
    let every_list = |extra: &str| service(&[&LISTS.map(|(list, _)| hostname(list, list, extra)).concat()]);
    let assert_each = |tf: &Workspace, in_azure: Value, in_state: Value| {
        for (list, kind) in LISTS {
            assert_eq!(stored(&azure, tf, list)["type"], kind);
            assert_holds(&stored(&azure, tf, list), in_azure.clone());
            assert_holds(&tf.state(SERVICE)["hostname_configuration"][0][list], json!([in_state]));
        }
    };

    tf.config(every_list(&(uploaded(&certificate) + "negotiate_client_certificate = true"))).apply();
    let details = stored(&azure, &tf, "proxy")["certificate"].take();
    assert_each(
        &tf,
        json!({"negotiateClientCertificate": true, "certificate": {"thumbprint": certificate.thumbprint}}),
        json!({
            "certificate_source": "Custom", "thumbprint": certificate.thumbprint,
            "subject": details["subject"], "expiry": details["expiry"],
        }),
    );

    let client = "c11e4700-0000-4000-8000-000000000009";
    let from_vault = |name: &str| format!("{name} = {SECRET:?}\nssl_keyvault_identity_client_id = {client:?}");
    tf.config(every_list(&from_vault("key_vault_id")) + &api_management("apis").data()).apply();
    assert_each(
        &tf,
        json!({"negotiateClientCertificate": false, "keyVaultId": SECRET, "identityClientId": client}),
        json!({"certificate_source": "KeyVault", "key_vault_id": SECRET, "key_vault_certificate_id": SECRET}),
    );
    let read = json!([{"host_name": "scm.example.com", "key_vault_id": SECRET, "key_vault_certificate_id": SECRET}]);
    assert_holds(&tf.state(&format!("data.{SERVICE}"))["hostname_configuration"][0]["scm"], read);
    tf.config(every_list(&from_vault("key_vault_certificate_id"))).assert_settled();

    tf.config(every_list(&uploaded(&certificate))).apply();
    assert_each(
        &tf,
        json!({"keyVaultId": null, "identityClientId": null}),
        json!({"thumbprint": certificate.thumbprint}),
    );

    tf.config(api_management("apis").with("")).apply();
    assert_holds(&json!(all_stored(&azure, &tf)), json!([{"certificateSource": "BuiltIn"}]));
}

#[test]
fn certificates_stay_with_their_host_names_through_reordering_and_rotation() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let [first, second] = ["a.example.com", "b.example.com"].map(|host| Certificate::new(host, "password"));
    let proxy = |label: &str, certificate, extra: &str| hostname("proxy", label, &(uploaded(certificate) + extra));
    let default = "default_ssl_binding = true";
    tf.config(service(&[&proxy("a", &first, default), &proxy("b", &second, "")])).apply();
    assert_eq!(["a", "b"].map(|it| stored(&azure, &tf, it)["defaultSslBinding"].take()), [true, false]);

    azure.edit(&tf.id(SERVICE), |it| {
        it["properties"]["hostnameConfigurations"].as_array_mut().expect("a list").reverse()
    });
    tf.config(service(&[&proxy("A", &first, default), &proxy("b", &second, "")])).assert_settled();
    tf.config(service(&[&proxy("b", &second, ""), &proxy("a", &first, default)])).apply().writes.assert_none();

    let plan = tf.config(service(&[&proxy("b", &second, default), &proxy("a", &second, "")])).plan();
    let change =
        plan.assert_only(SERVICE, Action::Update).assert_unknown("hostname_configuration.0.proxy.1.thumbprint");
    assert_eq!(change.assert_known("hostname_configuration.0.proxy.0.thumbprint"), &second.thumbprint);
    tf.apply();
    // They now share a certificate, and so the default binding.
    assert_holds(
        &stored(&azure, &tf, "a"),
        json!({"defaultSslBinding": true, "certificate": {"thumbprint": second.thumbprint}}),
    );
    assert_eq!(stored(&azure, &tf, "b")["defaultSslBinding"], true);
}

#[test]
fn a_kind_that_is_not_modelled_survives_and_a_declared_list_is_authoritative() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let bare = |extra: &str| api_management("apis").with(&(identity("UserAssigned") + extra));
    tf.config(bare("")).apply_leaving_a_diff();
    let certificate = Certificate::new("*.example.com", "password");
    let foreign = json!([
        {
            "type": "ConfigurationApi", "hostName": "config.example.com",
            "encodedCertificate": certificate.pfx, "certificatePassword": "password",
        },
        {"type": "Proxy", "hostName": "portal.example.com", "certificateSource": "Managed"},
    ]);
    azure.patch(&tf.id(SERVICE), json!({"properties": {"hostnameConfigurations": foreign}}));
    let before = all_stored(&azure, &tf);
    tf.assert_settled();
    tf.config(bare(r#"publisher_name = "Another""#)).apply();
    assert_eq!(all_stored(&azure, &tf), before);

    let own = hostname("proxy", "own", &format!("key_vault_certificate_id = {SECRET:?}"));
    for config in [service(&[&own]), bare("")] {
        tf.config(config).apply();
        assert_eq!([stored(&azure, &tf, "config"), stored(&azure, &tf, "portal")], [before[1].clone(), Value::Null]);
    }
}

#[test]
#[ignore = "needs azurerm; .ci/run runs it"]
fn a_host_name_whose_block_was_dropped_under_azurerm_stays() {
    let azure = Simulator::start_for_estate();
    let mut tf = azure.workspace();
    let certificate = format!("certificate = {:?}\ncertificate_password = \"example\"", CERTIFICATE.pfx);
    let proxy = block("proxy", &[r#"host_name = "api.example.com""#, &certificate]);
    let service = |hcl: &str| Estate::new(api_management("apis").with(hcl)).as_azurerm();
    tf.use_cli(Tool::TERRAFORM_1_15).use_azurerm(Tool::AZURERM_4);
    tf.estate(&service(&block("hostname_configuration", &[&proxy])).served_by_azfix()).apply_leaving_a_diff();

    tf.estate(&service("")).apply_leaving_a_diff().writes.assert_none();
    tf.estate(&service("").served_by_azfix()).apply().writes.assert_none();
}
