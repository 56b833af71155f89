//! A tag is unknown at plan and turns out unchanged. The plan that Terraform makes at apply must fit the first one.

use azfix::value::{Json, Value};
use serde_json::json;

use super::TOP_LEVEL;
use super::subject::Subject;
use crate::rig::paused;

/// Leaves `stage` out of the resource's tags under these settings, which makes no difference to Azure.
fn assert_plans_agree(settings: &Json) {
    for kind in TOP_LEVEL {
        let mut it = paused(Subject::created(kind));
        it.settings = settings.clone();
        paused(it.set(&json!({"tags": {"team": "red"}})).converge());

        let (known, mut unknown) = (it.config(), it.config());
        unknown.set("tags", Value::object([("team", Value::Unknown)]));
        it.restart();
        let (saved, _) = it.core.plan(&unknown, false);
        let (last, said) = it.core.plan(&known, false);
        said.assert_success();
        let names = |planned: &Value| planned["tags"].entries().map(|(name, _)| name.to_owned()).collect::<Vec<_>>();
        assert_eq!(names(&last.planned), names(&saved.planned));
    }
}

#[test]
fn after_another_tag_has_moved_to_the_default_tags() {
    assert_plans_agree(&json!({"default_tags": [{"tags": {"stage": "test"}}]}));
}

#[test]
fn after_another_tag_has_come_to_be_ignored() {
    assert_plans_agree(&json!({"ignore_tags": [{"keys": ["stage"]}]}));
}

#[test]
fn after_a_default_tag_has_moved_to_the_resource() {
    for kind in TOP_LEVEL {
        let mut it = Subject::new(kind);
        it.settings = json!({"default_tags": [{"tags": {"stage": "test"}}]});
        paused(it.set(&json!({"tags": {"team": "red"}})).converge());
        it.settings = json!({});
        paused(it.set(&json!({"tags": {"team": "red", "stage": "test"}})).converge());

        let (known, mut unknown) = (it.config(), it.config());
        unknown.set("tags", Value::object([("team", Value::Unknown), ("stage", "test".into())]));
        it.restart();
        let plans = [unknown, known].map(|config| it.core.plan(&config, false).0.planned);
        assert_eq!(plans[1]["tags"].get("stage"), plans[0]["tags"].get("stage"));
    }
}
