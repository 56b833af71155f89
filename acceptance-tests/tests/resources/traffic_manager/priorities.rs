//! A Traffic Manager priority decides where traffic goes, so an endpoint leaves its own only for the one it is to get.

use std::time::Duration;

use acceptance_tests::Requests;
use acceptance_tests::simulator::arm_error;
use azfix::value::Json;
use futures::stream::{self, StreamExt};
use serde_json::json;

use crate::cases::{self, Case, EXTERNAL};
use crate::rig::{Core, Provider, Said, Subject, assert_fails, denial, paused, stop_at_request};

const EXCHANGE: &str = "allow_traffic_manager_exchange";
const DEFAULT_PARALLELISM: usize = 10;

/// External endpoints `e0`, `e1` and so on. Terraform takes them in this order.
struct Endpoints {
    template: Subject,
    all: Vec<(Core, Json)>,
}

impl Endpoints {
    /// Deals the endpoints out to this many profiles, and creates them.
    fn in_profiles(profiles: usize, priorities: &[u32]) -> Self {
        let template = Subject::new(EXTERNAL);
        let azure = &template.azure;
        let mut profile = azure.get(&azure.id(cases::PARENT_PROFILE));
        let profile_id = |n: usize| azure.id(&format!("{}{}", cases::PARENT_PROFILE, n % profiles));
        for n in 0..profiles {
            profile["properties"]["dnsConfig"]["relativeName"] = json!(format!("site{n}"));
            azure.put(&profile_id(n), profile.clone());
        }
        let endpoint = |n| {
            let own =
                json!({"name": format!("e{n}"), "target": format!("e{n}.example.com"), "profile_id": profile_id(n)});
            (template.case.core(), template.case.first_with(own))
        };
        let mut endpoints = Self { all: (0..priorities.len()).map(endpoint).collect(), template };
        endpoints.want(priorities).assert_applies(DEFAULT_PARALLELISM);
        endpoints
    }

    fn new(priorities: &[u32]) -> Self {
        Self::in_profiles(1, priorities)
    }

    fn allow_exchange(&mut self, is_allowed: bool) -> &mut Self {
        self.template.settings = json!({EXCHANGE: is_allowed});
        self
    }

    fn want(&mut self, priorities: &[u32]) -> &mut Self {
        for ((_, config), priority) in self.all.iter_mut().zip(priorities) {
            config["priority"] = json!(priority);
        }
        self
    }

    /// Begins another run, in which one provider process serves all the endpoints.
    fn restart(&mut self) {
        self.template.restart();
        // So that the endpoints take turns, and the clock moves with each request.
        self.template.core.provider.link.delay(Duration::from_millis(10));
        self.all.iter_mut().for_each(|(core, _)| core.provider = self.template.core.provider.clone());
    }

    /// The errors of `terraform plan`.
    fn plan(&mut self) -> String {
        self.restart();
        let mut errors = String::new();
        for (core, config) in &mut self.all {
            paused(core.refresh()).assert_success();
            errors += &core.plan(&self.template.case.config(config), false).1.errors;
        }
        errors
    }

    fn apply(&mut self, parallelism: usize) -> Vec<Said> {
        assert_eq!(self.plan(), "");
        self.restart();
        self.apply_in_this_run(parallelism)
    }

    fn apply_in_this_run(&mut self, parallelism: usize) -> Vec<Said> {
        let case = &self.template.case;
        let apply = async |(core, config): &mut (Core, Json)| core.apply(&case.config(config)).await;
        paused(stream::iter(&mut self.all).map(apply).buffer_unordered(parallelism).collect())
    }

    #[track_caller]
    fn assert_applies(&mut self, parallelism: usize) {
        self.apply(parallelism).iter().for_each(Said::assert_success);
        let wanted: Vec<_> = self.all.iter().map(|(_, config)| config["priority"].clone()).collect();
        assert_eq!(json!(self.live()), json!(wanted));
    }

    /// Each endpoint's priority in Azure, if it is in state.
    fn live(&self) -> Vec<Json> {
        let live = |core: &Core| self.template.azure.find(core.state.get("id").as_str()?);
        self.all.iter().map(|(core, _)| live(core).unwrap_or_default()["properties"]["priority"].take()).collect()
    }

    fn writes(&self) -> Requests {
        self.template.writes()
    }
}

#[test]
fn one_priority_for_two_endpoints_is_refused_at_plan() {
    for mistyped in [[2, 2], [1, 1], [3, 3]] {
        for is_allowed in [false, true] {
            let errors = Endpoints::new(&[1, 2]).allow_exchange(is_allowed).want(&mistyped).plan();
            assert!(["priority", "e0", "e1"].iter().all(|word| errors.contains(word)), "{mistyped:?}: {errors:?}");
        }
    }
}

#[test]
fn one_priority_is_refused_for_new_endpoints_of_any_kind_however_the_profile_is_spelled() {
    let external = Case::new(EXTERNAL);
    for kind in ["traffic_manager_azure_endpoint", "traffic_manager_nested_endpoint"] {
        let (other, provider) = (Case::beside(&external.azure, kind), Provider::of(&external.azure));
        let plan = |case: &Case, arguments| {
            Core::new(&provider, case.resource).plan(&case.config(&case.first_with(arguments)), false).1
        };
        plan(&external, json!({"priority": 1})).assert_success();
        let profile = external.azure.id(cases::PARENT_PROFILE).replace("/parent", "/PARENT");
        plan(&other, json!({"name": "other", "priority": 1, "profile_id": profile})).assert_error(&["priority"]);
    }
}

#[test]
fn a_priority_may_recur_in_another_profile_and_in_an_endpoints_own_replacement() {
    let mut endpoints = Endpoints::in_profiles(2, &[1, 1]);
    endpoints.all[0].1["name"] = json!("renamed");
    endpoints.all[1].0.is_tainted = true;
    endpoints.assert_applies(DEFAULT_PARALLELISM);
}

#[test]
fn a_priority_may_be_taken_over_from_an_endpoint_that_is_destroyed() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    endpoints.want(&[2]).all[1].1 = Json::Null;
    endpoints.assert_applies(DEFAULT_PARALLELISM);
}

#[test]
fn nothing_moves_for_a_holder_that_this_run_does_not_update() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    endpoints.all.pop();
    endpoints.want(&[2]).apply(DEFAULT_PARALLELISM)[0].assert_error(&["priority", "e1"]);
    endpoints.writes().assert_none();
}

/// As under `create_before_destroy`, where the successor of `e1` has the name of `e1`.
#[test]
fn nothing_moves_for_a_create_that_has_the_name_of_the_holder() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    endpoints.all[1].0 = endpoints.template.case.core();
    let said = endpoints.want(&[2, 1]).apply(DEFAULT_PARALLELISM);
    endpoints.writes().assert_none();
    said.iter().for_each(assert_fails);
}

#[test]
fn nothing_moves_in_a_swap_whose_halves_run_one_after_the_other() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    let said = endpoints.want(&[2, 1]).apply(1);
    endpoints.writes().assert_none();
    said.iter().for_each(|said| said.assert_error(&[EXCHANGE]));
}

#[test]
fn endpoints_that_all_wait_in_one_process_are_reordered() {
    for order in orders_of_three() {
        Endpoints::new(&[1, 2, 3]).want(&order).assert_applies(DEFAULT_PARALLELISM);
    }
}

#[test]
fn an_endpoint_waits_in_its_place_for_a_holder_that_moves_to_a_free_priority() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    endpoints.want(&[2, 3]).assert_applies(DEFAULT_PARALLELISM);
    endpoints.writes().assert_are(&["* externalEndpoints/e1", "* externalEndpoints/e0"]);
}

fn orders_of_three() -> [[u32; 3]; 7] {
    [[1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1], [2, 3, 4], [3, 1, 9]]
}

#[test]
fn with_the_exchange_any_reordering_succeeds_at_any_parallelism() {
    for parallelism in [1, 2, DEFAULT_PARALLELISM] {
        for order in orders_of_three() {
            println!("{order:?} at a parallelism of {parallelism}");
            Endpoints::new(&[1, 2, 3]).allow_exchange(true).want(&order).assert_applies(parallelism);
        }
    }
}

/// The first half of every swap comes before any second half, so that waiting would fill all of Terraform's slots.
fn twenty_swaps() -> Endpoints {
    let mut endpoints = Endpoints::in_profiles(20, &[[1; 20], [2; 20]].concat());
    endpoints.want(&[[2; 20], [1; 20]].concat());
    endpoints
}

#[test]
fn with_the_exchange_swaps_in_twenty_profiles_succeed() {
    twenty_swaps().allow_exchange(true).assert_applies(DEFAULT_PARALLELISM);
}

#[test]
fn without_the_exchange_a_profile_whose_swap_fails_is_not_written() {
    let mut endpoints = twenty_swaps();
    endpoints.apply(DEFAULT_PARALLELISM);
    let unswapped: Vec<_> = (0..20).filter(|&n| endpoints.live()[n] != 2).collect();
    assert!(!unswapped.is_empty());
    for n in unswapped {
        endpoints.writes().under(endpoints.all[n].1["profile_id"].as_str().unwrap()).assert_none();
    }
}

#[test]
fn an_exchange_changes_nothing_of_the_holder_but_its_priority() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    let (azure, holder) = (endpoints.template.azure.clone(), endpoints.all.pop().unwrap().0.state);
    azure.patch(holder["id"].text(), json!({"properties": {"endpointStatus": "Disabled", "weight": 9}}));
    let mut expected = azure.get(holder["id"].text());
    expected["properties"]["priority"] = json!(1);
    endpoints.allow_exchange(true).want(&[2]).assert_applies(1);
    assert_eq!(azure.get(holder["id"].text()), expected);
}

#[test]
fn a_swap_in_which_one_endpoint_cannot_be_written_leaves_both_in_place() {
    for is_allowed in [false, true] {
        for locked in ["externalEndpoints/e0", "externalEndpoints/e1"] {
            let mut endpoints = Endpoints::new(&[1, 2]);
            endpoints.template.azure.on("PUT|PATCH", locked).answer(403, denial());
            endpoints.allow_exchange(is_allowed).want(&[2, 1]).apply(DEFAULT_PARALLELISM).iter().for_each(assert_fails);
            assert_eq!(endpoints.live(), [1, 2]);
        }
    }
}

#[test]
fn a_swap_stopped_at_any_request_leaves_no_endpoint_parked() {
    for is_allowed in [false, true] {
        for nth in 1.. {
            let mut endpoints = Endpoints::new(&[1, 2]);
            endpoints.allow_exchange(is_allowed).want(&[2, 1]).restart();
            let stop = stop_at_request(&endpoints.template.azure, &endpoints.template.core.provider, nth);
            endpoints.apply_in_this_run(DEFAULT_PARALLELISM);
            if !stop.is_cancelled() {
                break;
            }
            let mut held: Vec<_> = endpoints.live().iter().filter_map(Json::as_u64).collect();
            held.sort_unstable();
            assert_eq!(held, [1, 2], "stopped at request {nth}, with {EXCHANGE} = {is_allowed}");
            endpoints.assert_applies(DEFAULT_PARALLELISM);
        }
    }
}

#[test]
fn a_swap_whose_first_move_is_throttled_is_made_once() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    endpoints.template.azure.on("PATCH", "*").times(2).answer(429, arm_error("TooManyRequests", "Throttled."));
    endpoints.want(&[2, 1]).assert_applies(DEFAULT_PARALLELISM);
    let moves = endpoints.writes().iter().filter(|write| write.status == 200).count();
    assert_eq!(moves, 3, "{}", endpoints.writes());
}

#[test]
fn a_swap_whose_last_move_gets_no_answer_parks_no_endpoint_again() {
    let mut endpoints = Endpoints::new(&[1, 2]);
    endpoints.template.azure.on("PATCH", "*").after(2).drop_connection();
    endpoints.want(&[2, 1]).apply(DEFAULT_PARALLELISM);
    assert_eq!(endpoints.live(), [2, 1]);
}
