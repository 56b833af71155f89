//! The plan is the whole mandate: nothing else changes, not even for a while.

use azfix::value::Json;

use super::{Excuse, Finding, Run};
use crate::rig::{Action, Mode};
use crate::search::histories::catalog::{PRIORITY, ZONE_GROUP};
use crate::search::histories::faults::Effect;
use crate::search::histories::kind::{Argument, at};
use crate::search::histories::slices::{is_slice, object_of};
use crate::search::histories::terraform::{Call, id_in};
use crate::search::histories::wire::Exchange;
use crate::search::histories::world::POLICY_TAG;

const PRIORITY_MEMBER: &str = "/properties/priority";

/// Compares each resource before and after the apply, member by member.
pub fn unplanned_changes(run: &Run) -> Vec<Finding> {
    let mut found = Vec::new();
    for id in run.before.made() {
        let (before, after) = (run.before.picture(id), run.after.picture(id));
        let calls: Vec<&Call> = run.calls.iter().filter(|call| call.id == id).collect();
        let is_remade = calls.iter().any(|call| matches!(call.action, Action::Create | Action::Destroy));
        // What an operation of an earlier run changes was judged by that run's plan.
        if is_remade || !after.exists() || !before.is_at_rest() {
            continue;
        }
        for (member, had, has) in before.changes(&after) {
            if is_judged_elsewhere(run, &member) || calls.iter().any(|call| is_shown(run, call, &member)) {
                continue;
            }
            let is_policys_tag = run.world.tag_policy.is_some() && member.strip_prefix("/tags/") == Some(POLICY_TAG.0);
            // Azure fills in the rest of an object that it never finished making, once a write heals it.
            let is_healed = run.past.unfinished.contains(id) && !before.is_healthy();
            let is_pending = is_healed || calls.iter().any(|call| is_pending(run, call, &member));
            let excuses = [(is_policys_tag, Excuse::PolicysTag), (is_pending, Excuse::PendingWork)];
            found.push(Finding::unless(format!("{member} of {id} went from {had} to {has}"), &excuses));
        }
    }
    found
}

/// A policy attaches its zone group by itself, and a connection goes with its target.
fn is_judged_elsewhere(run: &Run, member: &str) -> bool {
    let is_policys_group = run.world.dns_policy.is_some() && member.starts_with("/privatednszonegroups/");
    is_policys_group || member == PRIORITY_MEMBER || member.ends_with("/privateLinkServiceConnectionState/status")
}

fn is_shown(run: &Run, call: &Call, member: &str) -> bool {
    // A block that was removed under azurerm leaves state, and stays in Azure.
    let is_let_go = |argument: &Argument| {
        run.step.back_from_azurerm.contains(&call.position) && !argument.has_place_in(&run.declared(call).json)
    };
    changes(run, call, [&call.prior, &call.planned], member) && !arguments_of(run, call, member).all(is_let_go)
        || member.starts_with("/tags/") && changes(run, call, [&call.prior, &call.planned], member)
}

fn is_pending(run: &Run, call: &Call, member: &str) -> bool {
    // What a failed update may have left in Azure is kept out of state, so taking it back shows in no plan.
    let mut failed = run.past.failed_updates.iter().filter(|(other, _)| *other == call.id);
    // The plan of its create showed all that is declared, and stood for turning sign-up off.
    let is_declared = arguments_of(run, call, member).any(|it| it.has_place_in(&run.declared(call).json));
    let is_of_create = is_declared || member.starts_with("/portalsettings/signup/");
    failed.any(|(_, [prior, planned])| changes(run, call, [prior, planned], member))
        || (is_of_create && run.past.unfinished.contains(&call.id))
}

/// Whether going from one value of the call's resource to another changes this member in Azure.
fn changes(run: &Run, call: &Call, [prior, planned]: [&Json; 2], member: &str) -> bool {
    match member.strip_prefix("/tags/") {
        Some(name) => ["tags", "tags_all"].iter().any(|map| prior[map][name] != planned[map][name]),
        None => arguments_of(run, call, member).any(|argument| argument.is_shown(prior, planned)),
    }
}

fn arguments_of<'a>(run: &Run, call: &Call, member: &'a str) -> impl Iterator<Item = &'static Argument> + use<'a> {
    run.declared(call)
        .kind
        .arguments
        .iter()
        .filter(move |it| it.members.iter().any(|pointer| member.starts_with(pointer)))
}

/// No write of the host, or of another of its slices, drops one.
pub fn lost_slices(run: &Run) -> Vec<Finding> {
    let is_destroyed = |id: &str| run.calls.iter().any(|call| call.id == id && call.action == Action::Destroy);
    let is_lost = |id: &&str| {
        let may_go = is_destroyed(id) || is_destroyed(object_of(id)) || !run.before.picture(id).is_at_rest();
        is_slice(id) && !may_go && !run.after.picture(id).exists()
    };
    run.before.made().filter(is_lost).map(|id| format!("{id} has gone").into()).collect()
}

/// An endpoint that had a zone group and lives on has one still, unless the plan removed the block.
pub fn lost_dns(run: &Run) -> Vec<Finding> {
    let has_lost_it = |id: &&str| {
        let (before, after) = (run.before.picture(id), run.after.picture(id));
        before.has_dns() && before.is_at_rest() && after.exists() && after.is_at_rest() && !after.has_dns()
    };
    let is_asked_for = |call: &Call| match call.action {
        // It is another endpoint.
        Action::Create => true,
        Action::Update => at(&call.planned, ZONE_GROUP)[0].is_null() && !at(&call.prior, ZONE_GROUP)[0].is_null(),
        _ => false,
    };
    let mut found = Vec::new();
    for id in run.before.made().filter(has_lost_it) {
        let calls = || run.calls.iter().filter(|call| call.id == id);
        let is_a_try = |it: &Exchange| it.request.path.contains("/privatednszonegroups");
        let excuse = (calls().any(|call| could_not_put_back(run, call, is_a_try)), Excuse::CouldNotPutBack);
        if !calls().any(is_asked_for) {
            found.push(Finding::unless(format!("{id} is left without a zone group"), &[excuse]));
        }
    }
    found
}

/// Whether the call failed, and a fault stood in the way of its last try at mending what it had moved.
fn could_not_put_back(run: &Run, call: &Call, is_a_try: impl Fn(&Exchange) -> bool) -> bool {
    let cuts_off = |it: &Exchange| {
        it.met.is_some_and(|it| matches!(it.effect, Effect::Unreachable | Effect::EntraDown | Effect::EntraRefuses))
    };
    let last_write = run.exchanges_of(call).rfind(|it| it.request.is_write() && is_a_try(it));
    let mut since = run.exchanges.iter().filter(|it| last_write.is_some_and(|write| it.at >= write.at));
    let is_in_the_way = |it: &Exchange| is_a_try(it) && it.is_thwarted();
    call.said.failed() && (since.any(is_in_the_way) || run.exchanges.iter().any(cuts_off))
}

/// Each endpoint ends with the priority that it had or was to get, and takes a third only on the way through a swap.
pub fn lost_priorities(run: &Run) -> Vec<Finding> {
    let configuration = &run.step.configuration;
    let may_exchange = configuration.provider["allow_traffic_manager_exchange"] == true;
    let declared = configuration.resources.iter().filter(|declared| declared.is_present);
    let wanted: Vec<i64> = declared.filter_map(|declared| at(&declared.json, PRIORITY).as_i64()).collect();
    // Under `exec`, a duplicate is only warned of, and whoever asks first gets the priority.
    let has_duplicate = run.step.options.mode == Mode::Own
        && (1..wanted.len()).any(|position| wanted[..position].contains(&wanted[position]));

    let mut found = Vec::new();
    for (position, id) in run.plan.prior.iter().map(id_in).enumerate().filter_map(|(n, id)| Some((n, id?))) {
        let Some(had) = run.before.picture(&id).priority() else { continue };
        if run.calls.iter().any(|call| call.id == id && call.action == Action::Create) {
            continue;
        }
        let (prior, planned) = (&run.plan.prior[position].state, &run.plan.changes[position].planned);
        let is_shown = prior["priority"] != planned["priority"] && !has_duplicate;
        let was_to_get = at(&configuration.resources[position].json, PRIORITY).as_i64().filter(|_| is_shown);
        // The user has allowed a write of whichever endpoint holds a priority that another wants.
        let traded = (may_exchange && !has_duplicate && !wanted.is_empty(), Excuse::Exchange);
        let is_its_own = |priority: i64| priority == had || Some(priority) == was_to_get;

        let writes = run.exchanges.iter().filter(|it| it.request.path == id && it.request.status < 300);
        for (write, sent) in writes.filter_map(|it| Some((it, at(&it.request.body, PRIORITY_MEMBER).as_i64()?))) {
            if !is_its_own(sent) && (has_duplicate || !is_during_a_swap(run, write)) {
                found.push(Finding::unless(
                    format!("{id} was moved from {had} to {sent}, with no swap under way"),
                    &[traded],
                ));
            }
        }
        let Some(has) = run.after.picture(&id).priority() else { continue };
        let is_a_try = |it: &Exchange| it.request.path.contains("/trafficmanagerprofiles/");
        let thwarted = (run.calls.iter().any(|call| could_not_put_back(run, call, is_a_try)), Excuse::CouldNotPutBack);
        if !is_its_own(has) {
            let detail = format!("{id} had {had}, was to get {was_to_get:?}, and is left at {has}");
            found.push(Finding::unless(detail, &[traded, thwarted]));
        }
    }
    found
}

/// Whether two updates of a priority were under way at once.
fn is_during_a_swap(run: &Run, write: &Exchange) -> bool {
    let moves = |call: &&Call| {
        let priorities: [&Json; 2] = [&call.prior, &call.planned].map(|side| at(side, PRIORITY));
        call.action == Action::Update && priorities[0] != priorities[1]
    };
    run.calls.iter().filter(moves).filter(|call| (call.began..=call.ended).contains(&write.at)).count() >= 2
}
