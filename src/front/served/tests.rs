//! Planning and validation in front of an azurerm that is older or newer than azfix. Its schema is made up here.

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::lazy_provider::{LazyProvider, foreign_settings};
use super::types::{Kind, Served};
use super::validation::own_findings;
use crate::engine::PrivateState;
use crate::front::azurerm::TypeSchema;
use crate::provider::{self, Provider};
use crate::resources;
use crate::schema::{Resource, blank};
use crate::value::{Json, Severity, Type, Value};

const PROFILE: &str = "azurerm_traffic_manager_profile";

/// azurerm's Traffic Manager profile, were it as `edit` makes it.
fn profile(edit: impl FnOnce(&mut Type)) -> Option<Served<Resource>> {
    served_as(PROFILE, edit)
}

fn served_as(type_name: &str, edit: impl FnOnce(&mut Type)) -> Option<Served<Resource>> {
    let own = resources::find(type_name).unwrap();
    let mut ty = own.ty();
    members(&mut ty).remove("tags_all");
    edit(&mut ty);
    let theirs = TypeSchema { version: 0, ty: Some(ty), optional_and_computed: [].into(), identity: None };
    Served::new(own, type_name, &own.fields, theirs)
}

fn members(ty: &mut Type) -> &mut std::collections::BTreeMap<&'static str, Type> {
    match ty {
        Type::Object(members) => members,
        Type::List(item) => members(item),
        _ => panic!("{ty:?} has no members"),
    }
}

/// One that has lost an argument, and gained one at the top and one in a block.
fn newer() -> Served<Resource> {
    let edit = |ty: &mut Type| {
        members(ty).remove("traffic_view_enabled");
        members(ty).insert("record_type", Type::String);
        members(members(ty).get_mut("dns_config").unwrap()).insert("signed", Type::Bool);
    };
    profile(edit).unwrap()
}

fn value(served: &Served<Resource>, more: Json) -> Value {
    let mut json = json!({
        "name": "web", "resource_group_name": "g", "traffic_routing_method": "Weighted",
        "dns_config": [{"relative_name": "web", "ttl": 60}],
        "monitor_config": [{"protocol": "TCP", "port": 443, "custom_header": []}],
    });
    json.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    Value::from_json(&json, &served.shown).unwrap()
}

fn planned(served: &Served<Resource>, prior: &Value, config: &Value) -> Value {
    planned_with(served, prior, config, PrivateState::default())
}

fn planned_with(served: &Served<Resource>, prior: &Value, config: &Value, private: PrivateState) -> Value {
    let provider = Provider::new(CancellationToken::new());
    provider.configure_with(&blank(provider::fields()), None);
    served.plan(&provider, prior, config, private).unwrap().planned
}

#[test]
fn an_edit_keeps_azurerms_nulls_and_the_values_that_only_it_has() {
    let served = newer();
    let dns = |ttl: i64| json!([{"relative_name": "web", "ttl": ttl, "signed": true}]);
    let state = |ttl| value(&served, json!({"id": "/x", "fqdn": "web", "record_type": "A", "dns_config": dns(ttl)}));
    assert_eq!(planned(&served, &state(60), &value(&served, json!({}))), state(60));
    let shorter = value(&served, json!({"dns_config": [{"relative_name": "web", "ttl": 5}]}));
    assert_eq!(planned(&served, &state(60), &shorter), state(5));
}

#[test]
fn a_new_resource_has_azurerms_keys_and_a_destroy_is_null() {
    let served = newer();
    let new = planned(&served, &Value::Null, &value(&served, json!({})));
    let Type::Object(expected) = &served.shown else { unreachable!() };
    assert!(new.entries().map(|(key, _)| key).eq(expected.keys().copied()), "{new}");
    assert_eq!((&new["id"], &new["record_type"]), (&Value::Unknown, &Value::Null));
    assert_eq!(planned(&served, &value(&served, json!({"id": "/x"})), &Value::Null), Value::Null);
}

#[test]
fn an_argument_that_azfix_lacks_is_refused_once_it_is_known_to_be_set() {
    let served = newer();
    let mut config = value(&served, json!({"dns_config": [{"relative_name": "web", "ttl": 60, "signed": false}]}));
    config.set("record_type", Value::Unknown);
    let findings: Vec<_> = own_findings(&Kind::Resource(served), PROFILE, &config).into_iter().collect();
    let [finding] = &findings[..] else { panic!("expected one of {findings:?}") };
    assert_eq!(finding.severity, Severity::Error);
    assert!(finding.detail.contains("`dns_config.signed`"), "{finding:?}");
    assert!(finding.detail.contains("--except azurerm_traffic_manager_profile"), "{finding:?}");
}

#[test]
fn a_type_whose_values_have_changed_their_kind_is_not_served() {
    assert!(profile(|ty| drop(members(ty).insert("max_return", Type::String))).is_none());
    assert!(profile(|ty| drop(members(ty).remove("dns_config"))).is_none());
    assert!(profile(|ty| drop(members(ty).remove("max_return"))).is_some());
}

#[test]
fn a_newer_setting_of_the_provider_counts_unless_it_is_about_other_types() {
    let one = |name: &str, member: Value| Value::List(vec![Value::object([(name, member)])]);
    let mut features = Value::object([("api_management", one("newer", true.into())), ("unset", Value::Null)]);
    features.set("cosmosdb", one("purge", true.into()));
    let mut block = Value::object([("features", Value::List(vec![features]))]);
    assert_eq!(foreign_settings(&block, "azurerm_api_management"), ["features.api_management.newer"]);
    assert_eq!(foreign_settings(&block, "azurerm_private_endpoint"), [""; 0]);
    block.set("use_passkey", true);
    assert_eq!(foreign_settings(&block, "azurerm_private_endpoint"), ["use_passkey"]);
}

#[test]
fn private_state_has_the_timeouts_that_azurerm_deletes_by() {
    let served = newer();
    let mut private = PrivateState::default();
    served.close(&mut private, &Value::Null, &value(&served, json!({"timeouts": {"delete": "2s"}})));
    let private: Json = serde_json::from_slice(&private.encode()).unwrap();
    let timeouts = &private["e2bfb730-ecaa-11e6-8f88-34363bc7c4c0"];
    assert_eq!([&timeouts["delete"], &timeouts["read"]], [2_000_000_000_u64, 300_000_000_000]);
}

#[test]
fn work_left_by_a_create_makes_a_diff_that_the_cli_can_see() {
    let served = served_as("azurerm_servicebus_namespace", |ty| drop(members(ty).remove("zone_redundant_reported")));
    let served = served.unwrap();
    let config = value(&served, json!({"location": "westeurope", "sku": "Basic"}));
    let prior = planned(&served, &Value::Null, &config).without_unknowns();
    assert_eq!(planned(&served, &prior, &config), prior);

    let private = PrivateState::decode(br#"{"azfix":{"unfinished":{"blocks":["network_rule_set"]}}}"#);
    let unfinished = planned_with(&served, &prior, &config, private);
    assert!(unfinished.entries().filter(|(_, value)| value.is_unknown()).map(|(name, _)| name).eq(["endpoint"]));
}

#[test]
fn a_block_that_lets_azurerm_overwrite_is_told_how_to_get_that() {
    const SWITCH: &str = "skip_import_check_on_create_and_allow_overwriting_existing_resources";
    let advice = |is_on: bool| {
        let block = Value::object([("features", Value::List(vec![Value::object([(SWITCH, is_on.into())])]))]);
        LazyProvider::new(block, "none", String::new(), CancellationToken::new(), Default::default())
            .overwriting_advice("a")
    };
    let detail = advice(true).unwrap().detail;
    assert!(detail.contains(SWITCH) && detail.contains("--except a"), "{detail}");
    assert_eq!(advice(false), None);
}

#[tokio::test]
async fn a_failed_sign_in_is_tried_again_by_the_next_call() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| Value::from(folder.path().join(name).to_str().unwrap());
    let settings = [
        ("tenant_id", "00000000-0000-4000-8000-000000000001".into()),
        ("client_id_file_path", file("id")),
        ("client_secret_file_path", file("secret")),
    ];
    let azfix =
        LazyProvider::new(Value::object(settings), "none", String::new(), Default::default(), Default::default());
    let failure = async || format!("{:?}", azfix.for_type("a").await.err().unwrap());
    assert!(failure().await.contains("client_id_file_path"));
    std::fs::write(folder.path().join("id"), "00000000-0000-4000-8000-000000000002").unwrap();
    assert!(failure().await.contains("client_secret_file_path"));
}
