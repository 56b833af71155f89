//! Each provider setting with each resource type, also where it has no meaning.

use azfix::value::Json;
use serde_json::json;

use crate::cases::{PROFILE, every_kind};
use crate::rig::{Action, Subject, assert_warns, paused};

fn assert_each_lifecycle_is_quiet(settings: &Json) {
    for kind in every_kind() {
        let mut it = Subject::new(kind);
        it.settings = settings.clone();
        paused(async {
            for config in [it.case.first.clone(), it.case.second(), Json::Null] {
                it.config = config;
                it.apply_quietly().await;
                it.assert_settled().await;
            }
        });
        assert_eq!(it.exists(), it.outlives_destroy());
    }
}

fn default_tags() -> Json {
    json!([{"tags": {"cost": "shared", "team": "default"}}])
}

#[test]
fn default_tags_suit_every_type() {
    assert_each_lifecycle_is_quiet(&json!({"default_tags": default_tags()}));
}

#[test]
fn ignored_tags_suit_every_type() {
    assert_each_lifecycle_is_quiet(&json!({"ignore_tags": [{"keys": ["TEAM"], "key_prefixes": ["sta"]}]}));
}

#[test]
fn default_tags_that_are_ignored_suit_every_type() {
    assert_each_lifecycle_is_quiet(&json!({"default_tags": default_tags(), "ignore_tags": [{"keys": ["cost"]}]}));
}

#[test]
fn unstored_keys_suit_every_type() {
    assert_each_lifecycle_is_quiet(&json!({"store_access_keys": false}));
}

#[test]
fn the_traffic_manager_permissions_suit_every_type() {
    assert_each_lifecycle_is_quiet(&json!({"allow_traffic_manager_put": true, "allow_traffic_manager_exchange": true}));
}

#[test]
fn the_soft_delete_features_suit_every_type() {
    let off = json!([{"purge_soft_delete_on_destroy": false, "recover_soft_deleted": false}]);
    assert_each_lifecycle_is_quiet(&json!({"features": [{"api_management": off}]}));
}

#[test]
fn new_default_tags_change_only_the_types_that_have_tags() {
    for kind in every_kind() {
        paused(async {
            let mut it = Subject::created(kind).await;
            it.settings = json!({"default_tags": default_tags()});
            let has_tags = it.case.resource.has_tags();
            assert_eq!(it.plan().await.0, if has_tags { Action::Update } else { Action::Keep });
            it.edit().converge().await;
            assert_eq!(it.live("/tags/cost"), json!(has_tags.then_some("shared")));
        });
    }
}

#[test]
fn a_plan_names_the_default_tags_that_change() {
    let mut it = Subject::new(PROFILE);
    it.settings = json!({"default_tags": [{"tags": {"cost": "first-value", "gone": "x", "same": "y"}}]});
    paused(it.converge());
    it.settings = json!({"default_tags": [{"tags": {"cost": "second-value", "same": "y"}}]});
    // A refresh would move the dropped tag to `tags`, where the plan shows it.
    it.restart();
    let (_, said) = it.core.plan(&it.config(), false);
    assert_warns(&said, r#"sets "cost" and removes "gone""#);
    assert!(!said.warnings.contains("-value") && !said.warnings.contains("\"same\""), "{said:?}");
    assert!(it.case.resource.fields.iter().any(|field| field.name == "tags_all" && field.sensitive));
}
