//! No live endpoint is left without its DNS zone group, and a group that Azure Policy made is never deleted.

use std::sync::{Arc, OnceLock};

use acceptance_tests::simulator::{POLICY_ZONE_GROUP, arm_error};
use azfix::value::{Json, Value};
use futures::future::join_all;
use serde_json::json;

use crate::cases::{Case, ENDPOINT};
use crate::rig::{Core, MINUTE, Said, Subject, assert_fails, assert_warns, busy, denial, paused, stop_after};

const GROUPS: &str = "privateDnsZoneGroups";

struct Endpoints {
    first: Subject,
    all: Vec<(Core, Value)>,
}

impl Endpoints {
    fn new(count: usize, timeouts: &Json) -> Self {
        let mut first = Subject::new(ENDPOINT);
        let endpoint = |n| {
            first.set(&json!({"name": format!("endpoint{n}"), "timeouts": timeouts}));
            (first.core.clone(), first.config())
        };
        Self { all: (0..count).map(endpoint).collect(), first }
    }

    async fn about_to_be_destroyed(timeouts: &Json) -> Self {
        let mut endpoints = Self::new(6, timeouts);
        endpoints.apply().await.iter().for_each(Said::assert_success);
        endpoints.all.iter_mut().for_each(|(_, config)| *config = Value::Null);
        endpoints
    }

    async fn apply(&mut self) -> Vec<Said> {
        join_all(self.all.iter_mut().map(|(core, config)| core.apply(config))).await
    }

    async fn apply_for(&mut self, minutes: u32) -> Vec<Said> {
        let stop = self.first.core.provider.stop.clone();
        tokio::join!(self.apply(), stop_after(minutes * MINUTE, &stop)).0
    }

    /// How many endpoints Azure has in the end, and how many of them have no zone group.
    fn alive_and_without_dns(&self) -> (usize, usize) {
        let azure = &self.first.azure;
        azure.finish_operations();
        let alive = azure.get(&azure.id("Microsoft.Network/privateEndpoints"))["value"].take();
        let alive = alive.as_array().unwrap();
        let has_none =
            |it: &&Json| azure.get(&format!("{}/{GROUPS}", it["id"].as_str().unwrap()))["value"] == json!([]);
        (alive.len(), alive.iter().filter(has_none).count())
    }
}

#[test]
fn each_endpoint_gets_its_group_before_the_next_is_begun() {
    let mut endpoints = Endpoints::new(100, &json!({"create": "30m"}));
    endpoints.first.azure.behave(|azure| azure.operation_time = MINUTE);
    let said = paused(endpoints.apply());
    let tainted = endpoints.all.iter().filter(|(core, _)| core.is_tainted).count();
    let finished = said.iter().filter(|said| !said.failed()).count();
    assert!(tainted <= 1 && finished >= 10, "{tainted} are tainted and {finished} finished");
}

#[test]
fn a_stopped_destroy_whose_deletes_are_turned_away_leaves_the_groups() {
    for removes_group in [true, false] {
        paused(async {
            let mut endpoints = Endpoints::about_to_be_destroyed(&json!({})).await;
            endpoints.first.azure.behave(|azure| azure.endpoint_delete_removes_zone_group = removes_group);
            endpoints.first.azure.on("DELETE", "privateEndpoints/*").answer(409, busy());
            endpoints.apply_for(2).await.iter().for_each(assert_fails);
            assert_eq!(endpoints.alive_and_without_dns(), (6, 0));
        });
    }
}

#[test]
fn a_destroy_stopped_before_most_deletes_are_sent_leaves_the_survivors_their_groups() {
    for minutes in 1..=4 {
        paused(async {
            let mut endpoints = Endpoints::about_to_be_destroyed(&json!({})).await;
            endpoints.first.azure.behave(|azure| azure.operation_time = MINUTE * 3 / 4);
            endpoints.apply_for(minutes).await;
            let (alive, without_dns) = endpoints.alive_and_without_dns();
            assert!(alive > 0 && without_dns == 0, "after {minutes} minutes, {without_dns} of {alive} have no DNS");
        });
    }
}

#[test]
fn a_destroy_that_times_out_or_is_refused_leaves_the_groups() {
    for (status, refusal) in [(403, denial()), (409, busy())] {
        paused(async {
            let mut endpoints = Endpoints::about_to_be_destroyed(&json!({"delete": "5m"})).await;
            endpoints.first.azure.on("DELETE", "privateEndpoints/*").answer(status, refusal);
            endpoints.apply().await.iter().for_each(assert_fails);
            assert_eq!(endpoints.alive_and_without_dns(), (6, 0));
        });
    }
}

#[test]
fn a_stopped_rename_whose_new_group_is_turned_away_puts_the_old_one_back() {
    paused(async {
        let mut it = Subject::created(ENDPOINT).await;
        it.azure.on("PUT", "privateDnsZoneGroups/second").answer(409, busy());
        assert_fails(&it.edit().apply_for(2 * MINUTE).await);
        assert_eq!(it.children("privateDnsZoneGroups"), ["first"]);
    });
}

#[test]
fn a_stopped_destroy_puts_back_someone_elses_group_that_was_in_its_way() {
    paused(async {
        let mut it = Subject::created_with(ENDPOINT, &json!({"private_dns_zone_group": []})).await;
        let zone = json!({"name": "zone", "properties": {"privateDnsZoneId": it.azure.prerequisites().dns_zone_id}});
        it.azure.put(&format!("{}/{GROUPS}/theirs", it.id), json!({"properties": {"privateDnsZoneConfigs": [zone]}}));
        it.azure.behave(|azure| azure.endpoint_delete_removes_zone_group = false);
        // The first DELETE is refused because of the group.
        let turned_away = it.azure.on("DELETE", &it.id).after(1).answer(409, busy());
        assert_fails(&it.remove().apply_for(2 * MINUTE).await);
        assert!(turned_away.hits() > 0);
        assert_eq!(it.children("privateDnsZoneGroups"), ["theirs"]);
    });
}

#[test]
fn a_refused_look_at_a_group_that_was_written_taints_nothing() {
    let mut it = Subject::new(ENDPOINT);
    it.azure.on("GET", "privateDnsZoneGroups/*").answer(403, denial());
    let said = paused(it.apply());
    it.assert_kept(&said);
    assert_eq!(it.children("privateDnsZoneGroups"), ["first"]);
}

#[test]
fn a_group_is_put_back_when_its_endpoint_can_be_neither_deleted_nor_read() {
    let mut it = paused(Subject::created(ENDPOINT));
    let fault = it.azure.on("*", &it.id).answer(500, arm_error("InternalServerError", "An error occurred."));
    assert_fails(&paused(it.remove().apply_unrefreshed()));
    fault.release();
    assert_eq!(it.children("privateDnsZoneGroups"), ["first"]);
}

#[test]
fn a_destroy_cut_off_while_its_deletes_keep_failing_leaves_the_group() {
    for timeout in ["10m", "2h"] {
        paused(async {
            let mut it = Subject::created_with(ENDPOINT, &json!({"timeouts": {"delete": timeout}})).await;
            it.azure.behave(|azure| azure.operation_time = MINUTE * 2);
            it.azure.on("DELETE", &it.id).fail_operation(busy());
            assert_fails(&it.remove().apply_for(MINUTE * 12).await);
            it.azure.finish_operations();
            assert_eq!(it.children("privateDnsZoneGroups"), ["first"]);
        });
    }
}

#[test]
fn a_group_that_an_update_has_made_is_in_state_though_nothing_could_be_read() {
    for was_declared in [false, true] {
        for (next, remains) in [("third", &["third"][..]), ("second", &["second"]), ("", &[])] {
            let mut it = Subject::new(ENDPOINT);
            let zone = it.azure.prerequisites().dns_zone_id.clone();
            let group = |name: &str| {
                let block = json!({"name": name, "private_dns_zone_ids": [zone]});
                json!({"private_dns_zone_group": Vec::from_iter((!name.is_empty()).then_some(block))})
            };
            paused(it.set(&group(if was_declared { "first" } else { "" })).converge());

            let azure = it.azure.clone();
            let silence = Arc::new(OnceLock::new());
            let begun = silence.clone();
            it.azure.on("PUT", "privateDnsZoneGroups/second").times(1).first(move || {
                begun.get_or_init(|| azure.on("GET|DELETE", "*").answer(403, denial()));
            });
            it.config["private_dns_zone_group"] = it.case.second()["private_dns_zone_group"].take();
            assert_fails(&paused(it.apply()));
            silence.get().unwrap().release();
            it.azure.finish_operations();
            assert_eq!(it.children("privateDnsZoneGroups"), ["second"]);

            paused(it.set(&group(next)).converge());
            assert_eq!(it.children("privateDnsZoneGroups"), remains);
        }
    }
}

#[test]
fn a_policys_zone_group_that_took_the_place_of_ours_is_never_deleted() {
    let case = Case::new("private_endpoint");
    let (azure, groups) = (&case.azure, case.id() + "/privateDnsZoneGroups");
    paused(async {
        let mut core = case.created().await;
        let group = azure.get(&format!("{groups}/first"));
        azure.delete(&format!("{groups}/first"));
        azure.put(&format!("{groups}/deployedByPolicy"), json!({"properties": group["properties"]}));
        let (before, zones) = (azure.request_count(), [&azure.prerequisites().dns_zone_id]);

        for declared in [json!([{"name": "deployedByPolicy", "private_dns_zone_ids": zones}]), json!([])] {
            core.refresh().await.assert_success();
            core.apply(&case.config(&case.first_with(json!({"private_dns_zone_group": declared}))))
                .await
                .assert_success();
        }
        azure.requests_after(before).writes().assert_none();
    });
}

#[test]
fn a_wait_for_a_zone_group_that_cannot_look_fails_the_create() {
    let mut it = Subject::new(ENDPOINT);
    it.set(&json!({"private_dns_zone_group": [], "wait_for_private_dns_zone_group": true}));
    it.azure.on("GET", "privateDnsZoneGroups").answer(403, denial());
    let said = paused(it.apply());
    it.assert_tainted(&said);
}

#[test]
fn a_zone_group_that_azurerm_applied_is_deleted_with_its_block_after_the_first_plan() {
    for (earlier_plans, remaining) in [(0, 1), (1, 0)] {
        let mut it = paused(Subject::created(ENDPOINT));
        it.core.leave_to_azurerm();
        for _ in 0..earlier_plans {
            paused(it.converge());
        }
        paused(it.set(&json!({"private_dns_zone_group": []})).apply()).assert_success();
        assert_eq!(it.children("privateDnsZoneGroups").len(), remaining);
    }
}

#[test]
fn an_imported_zone_group_is_deleted_with_its_block_after_the_first_plan() {
    for (earlier_plans, remaining) in [(0, 1), (1, 0)] {
        let mut it = paused(Subject::created(ENDPOINT));
        paused(it.core.import(&it.id.clone())).assert_success();
        for _ in 0..earlier_plans {
            paused(it.converge());
        }
        paused(it.set(&json!({"private_dns_zone_group": []})).apply()).assert_success();
        assert_eq!(it.children("privateDnsZoneGroups").len(), remaining);
    }
}

#[test]
fn the_zone_group_of_azure_policy_stays_when_its_block_goes() {
    let mut it = Subject::new(ENDPOINT);
    let zones = [it.azure.prerequisites().dns_zone_id.clone()];
    it.set(&json!({"private_dns_zone_group": [{"name": POLICY_ZONE_GROUP, "private_dns_zone_ids": zones}]}));
    paused(it.converge());
    assert_warns(&paused(it.set(&json!({"private_dns_zone_group": []})).apply()), "no longer managed");
    assert_eq!(it.children("privateDnsZoneGroups"), [POLICY_ZONE_GROUP]);
}
