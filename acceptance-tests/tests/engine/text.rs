//! Users' text stays text: it arrives as typed, and alters no URL.

use serde_json::json;

use crate::cases::{Case, KINDS};
use crate::rig::paused;

const ODD: [&str; 9] =
    ["a b", "a\"b'c", "100%", "a%2Fb%2e%2e", "a#b", "a?api-version=1&b", "a\\..\\b", "größe-名前", "${a}+;"];
const DROPPED_BY_TRAFFIC_MANAGER: [&str; 3] = ["a b", "a#b", "größe-名前"];

/// Azure allows few of these as names, so most are refused at plan. Here they pass that check by, as an ID in state
/// or in an import does.
#[test]
fn a_name_is_one_segment_of_the_path() {
    for (kind, name) in KINDS.into_iter().flat_map(|kind| ODD.map(|name| (kind, name))) {
        let case = Case::new(kind);
        let id = case.id().replace("/subject", &format!("/{name}"));
        let (core, before) = (case.core(), case.azure.request_count());
        let config = case.config(&case.first_with(json!({"name": name})));
        let values = [&core.state, &core.plan_from(&core.state, &config).planned, &config];
        paused(core.provider.calls.apply(case.resource, "azfix_type", values, Default::default())).unwrap();

        let requests = case.azure.requests_after(before);
        let put = requests.iter().find(|request| request.method == "PUT").unwrap();
        assert_eq!(put.path, id);
        assert_eq!(put.query, format!("api-version={}", case.resource.api_version));
    }
}

#[test]
fn an_odd_name_that_azure_allows_is_created_read_and_deleted() {
    for name in ODD {
        let case = Case::new("traffic_manager_external_endpoint");
        let config = case.config(&case.first_with(json!({"name": name})));
        paused(async {
            let mut core = case.core();
            core.apply(&config).await.assert_success();
            core.assert_settled(&config).await;
            let id = core.state["id"].text().to_owned();
            assert_eq!(case.azure.get(&id)["name"], name);
            core.apply(&case.config(&json!(null))).await.assert_success();
            assert_eq!(case.azure.find(&id), None);
        });
    }
}

#[test]
fn a_tag_arrives_as_typed_or_the_plan_says_why_not() {
    for case in KINDS.map(Case::new).iter().filter(|case| case.resource.has_tags()) {
        paused(async {
            let mut core = case.created().await;
            for tags in ODD.into_iter().flat_map(|text| [json!({"note": text}), json!({text: "value"})]) {
                let (config, before) =
                    (case.config(&case.first_with(json!({"tags": tags}))), case.azure.request_count());
                let warnings = core.plan(&config, false).1.warnings;
                let said = core.apply(&config).await;
                let is_dropped = DROPPED_BY_TRAFFIC_MANAGER.iter().any(|name| tags.get(name).is_some());
                if is_dropped && case.resource.name == "traffic_manager_profile" {
                    assert!(warnings.contains("drops a tag"), "{warnings}");
                    assert_eq!(case.azure.get(&case.id())["tags"], json!({}));
                } else if said.failed() && tags.get("note").is_none() {
                    said.assert_error(&["`tags`"]);
                    case.azure.requests_after(before).assert_none();
                } else {
                    assert_eq!(case.azure.get(&case.id())["tags"], tags, "{said:?}");
                    core.assert_settled(&config).await;
                }
            }
        });
    }
}
