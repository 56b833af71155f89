//! What Azure holds, refuses and drops of the arguments of a profile and its endpoints.

use serde_json::json;

use crate::cases::PARENT_PROFILE;
use crate::rig::{Subject, assert_warns, paused};

#[test]
fn a_tag_name_that_traffic_manager_drops_is_a_warning_and_is_not_sent() {
    paused(async {
        let mut it = Subject::new("traffic_manager_profile");
        it.settings = json!({"default_tags": [{"tags": {"1st": "yes"}}]});
        for (team, center) in [("red", "1"), ("blue", "2"), ("blue", "3")] {
            let (_, said) = it.set(&json!({"tags": {"team": team, "Cost Center": center}})).plan().await;
            ["Cost Center", "1st"].into_iter().for_each(|name| assert_warns(&said, name));
            it.apply().await.assert_success();
            assert!(it.writes().iter().all(|write| write.body["tags"] == json!({"team": team})));
            it.assert_settled().await;
            assert_eq!(it.state("/tags_all"), json!({"team": team}));
        }
    });
}

#[test]
fn a_nested_endpoint_has_the_target_that_is_given_or_else_its_childs() {
    paused(async {
        let mut it = Subject::created("traffic_manager_nested_endpoint").await;
        let (child, other) = (it.config["target_resource_id"].clone(), it.azure.id(PARENT_PROFILE));
        let steps = [
            (json!({"target_resource_id": other}), "parent.trafficmanager.net"),
            (json!({"target": "given.example.com"}), "given.example.com"),
            (json!({"target_resource_id": child}), "given.example.com"),
        ];
        for (arguments, target) in steps {
            it.set(&arguments).converge().await;
            assert_eq!([it.live("/properties/target"), it.state("/target")], [target, target]);
        }
    });
}
