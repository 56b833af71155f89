//! Someone writes between azfix's GET and its write. The etag turns the write away, and the next one keeps their work.

use azfix::value::Json;
use serde_json::json;

use crate::cases::Case;
use crate::rig::paused;

/// Applies `changes`. Just before the first write to `child`, someone else sets `member` of the object at `pointer`.
fn assert_kept(case: &Case, changes: Json, child: &str, (pointer, member): (&'static str, &'static str)) {
    let (azure, id) = (&case.azure, case.id() + child);
    let config = case.config(&case.first_with(changes));
    paused(async {
        let mut core = case.created().await;
        let (portal, edited, before) = (azure.clone(), id.clone(), azure.request_count());
        let edit = move || portal.edit(&edited, |it| it.pointer_mut(pointer).unwrap()[member] = json!("theirs"));
        azure.on("PUT|PATCH", &id).times(1).first(edit);

        core.apply(&config).await.assert_success();
        let writes = azure.requests_after(before).matching("PUT|PATCH", &id);
        assert!(writes.len() == 2 && writes[0].status == 412 && (200..300).contains(&writes[1].status), "{writes}");
        assert_eq!(azure.get(&id).pointer(pointer).unwrap()[member], "theirs");
    });
}

#[test]
fn a_put_of_an_endpoint() {
    let case = Case::new("private_endpoint");
    let changes = json!({"private_service_connection": case.second()["private_service_connection"]});
    assert_kept(&case, changes, "", ("/properties", "novelty"));
    assert_eq!(case.azure.requests().writes().last().unwrap().status, 200);
    let connections = case.azure.get(&case.id())["properties"]["manualPrivateLinkServiceConnections"].take();
    assert_eq!(connections[0]["properties"]["requestMessage"], "Second");
}

#[test]
fn a_put_of_an_endpoint_that_joins_a_security_group_meanwhile() {
    let case = Case::new("private_endpoint");
    let (azure, groups) = (&case.azure, json!([{"id": "/groups/web"}]));
    let changes = json!({"private_service_connection": case.second()["private_service_connection"]});
    paused(async {
        let mut core = case.created().await;
        let (portal, id, joined) = (azure.clone(), case.id(), groups.clone());
        let join = move || portal.edit(&id, |it| it["properties"]["applicationSecurityGroups"] = joined.clone());
        azure.on("PUT", &case.id()).times(1).first(join);
        core.apply(&case.config(&case.first_with(changes))).await.assert_success();
    });
    assert_eq!(azure.get(&case.id())["properties"]["applicationSecurityGroups"], groups);
}

#[test]
fn a_patch_of_an_endpoints_tags() {
    let case = Case::new("private_endpoint");
    case.azure.on("*", "tags/default").answer(403, json!({}));
    assert_kept(&case, json!({"tags": {"team": "blue"}}), "", ("/tags", "owner"));
}

#[test]
fn a_put_of_a_zone_group() {
    let case = Case::new("private_endpoint");
    let group = json!([{"name": "first", "private_dns_zone_ids": [case.azure.prerequisites().other_dns_zone_id]}]);
    let (azure, id) = (&case.azure, case.id() + "/privateDnsZoneGroups/first");
    paused(async {
        let mut core = case.created().await;
        let (portal, edited, before) = (azure.clone(), id.clone(), azure.request_count());
        azure.on("PUT", &id).times(1).first(move || portal.edit(&edited, |it| it["properties"]["novelty"] = json!(1)));
        core.apply(&case.config(&case.first_with(json!({"private_dns_zone_group": group})))).await.assert_success();
        let writes = azure.requests_after(before).writes();
        assert_eq!((writes[0].status, &writes[1].body["properties"]["novelty"]), (412, &json!(1)), "{writes}");
    });
}

#[test]
fn a_patch_of_api_managements_switches() {
    let changes = json!({"security": [{"backend_tls10_enabled": true}]});
    assert_kept(&Case::new("api_management"), changes, "", ("/properties/customProperties", "Some.Other.Switch"));
}

#[test]
fn a_write_of_a_portal_setting() {
    let changes = json!({"sign_in": [{"enabled": true}]});
    assert_kept(&Case::new("api_management"), changes, "/portalsettings/signin", ("/properties", "novelty"));
}
