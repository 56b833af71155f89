//! `api_management_custom_domain`: the service's host names as a resource of their own.

use azfix::value::Json;
use serde_json::json;

use crate::cases::DOMAIN;
use crate::cases::slices::hostname;
use crate::rig::{Subject, paused};

#[test]
fn a_second_custom_domain_on_one_service_is_not_offered_an_import_block() {
    let mut it = paused(Subject::created(DOMAIN));
    it.core = it.case.core();
    let said = paused(it.set(&json!({"gateway": [hostname("other.example.com")]})).apply());
    said.assert_error(&["has one custom domain"]);
    assert!(!said.errors.contains("import {"), "{said:?}");
    it.writes().assert_none();
}

#[test]
fn a_custom_domain_may_set_only_the_built_in_name() {
    let mut it = Subject::new(DOMAIN);
    let negotiates = "/properties/hostnameConfigurations/0/negotiateClientCertificate";
    let built_in = json!({"host_name": "subject.azure-api.net", "negotiate_client_certificate": true});
    paused(it.set(&json!({"gateway": [built_in]})).converge());
    assert_eq!(it.live(negotiates), true);
    paused(it.remove().converge());
    assert_eq!(it.live(negotiates), false);
}

#[test]
fn a_custom_domain_keeps_the_built_in_name_other_kinds_and_the_switches() {
    let mut it = Subject::new(DOMAIN);
    let names = json!([
        {"type": "Proxy", "hostName": "subject.azure-api.net", "negotiateClientCertificate": true},
        {"type": "ConfigurationApi", "hostName": "config.example.com", "certificateSource": "Managed"},
    ]);
    let switches = json!({"Some.Switch": "True"});
    it.azure.patch(&it.id, json!({"properties": {"hostnameConfigurations": names, "customProperties": switches}}));
    let before = it.live("/properties");

    let mut default = hostname("www.example.com");
    default["default_ssl_binding"] = json!(true);
    for config in [it.case.first.clone(), it.case.first_with(json!({"gateway": [default]})), Json::Null] {
        it.config = config;
        paused(it.converge());
        assert!(it.shown().contains(&"config.example.com".into()));
        assert_eq!(it.live("/properties/hostnameConfigurations/0/negotiateClientCertificate"), true);
    }
    assert_eq!(it.live("/properties"), before);
}
