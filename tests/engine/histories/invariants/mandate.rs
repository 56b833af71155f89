//! The plan is the whole mandate: nothing else changes, not even for a while.

use azfix::value::Json;

use super::Run;
use crate::histories::catalog::{PRIORITY, ZONE_GROUP};
use crate::histories::faults::Effect;
use crate::histories::kind::at;
use crate::histories::slices::{is_slice, object_of};
use crate::histories::terraform::{Call, id_in};
use crate::histories::wire::Exchange;
use crate::histories::world::POLICY_TAG;
use crate::rig::Action;

const PRIORITY_MEMBER: &str = "/properties/priority";

/// Compares each resource before and after the apply, member by member.
pub fn unplanned_changes(run: &Run) -> Vec<String> {
    let mut found = Vec::new();
    for id in run.before.made() {
        let (before, after) = (run.before.picture(id), run.after.picture(id));
        let calls: Vec<&Call> = run.calls.iter().filter(|call| call.id == id).collect();
        let is_remade = calls.iter().any(|call| matches!(call.action, Action::Create | Action::Destroy));
        // What an operation of an earlier run changes was judged by that run's plan.
        if is_remade || !after.exists() || !before.is_at_rest() {
            continue;
        }
        // Azure has never finished making it, and fills in the rest when a write heals it.
        if run.past.unfinished.contains(id) && !before.is_healthy() {
            continue;
        }
        for (member, had, has) in before.changes(&after) {
            if !is_judged_elsewhere(run, &member) && !calls.iter().any(|call| is_mandated(run, call, &member)) {
                found.push(format!("{member} of {id} went from {had} to {has}"));
            }
        }
    }
    found
}

fn is_judged_elsewhere(run: &Run, member: &str) -> bool {
    let is_policys_tag = run.world.tag_policy.is_some() && member.strip_prefix("/tags/") == Some(POLICY_TAG.0);
    let is_policys_group = run.world.dns_policy.is_some() && member.starts_with("/privatednszonegroups/");
    is_policys_tag || is_policys_group || member == PRIORITY_MEMBER
}

fn is_mandated(run: &Run, call: &Call, member: &str) -> bool {
    let Call { prior, planned, id, .. } = call;
    // What a failed update may have left in Azure is kept out of state, so taking it back shows in no plan.
    let failed = run.past.failed_updates.iter().filter(|(other, _)| other == id);
    let mut changes = failed.map(|(_, [prior, planned])| (prior, planned)).chain([(prior, planned)]);
    if let Some(name) = member.strip_prefix("/tags/") {
        return changes
            .any(|(prior, planned)| ["tags", "tags_all"].iter().any(|map| prior[map][name] != planned[map][name]));
    }
    let is_below = |pointer: &&str| member.starts_with(pointer);
    let declared = run.declared(call);
    let mut arguments = declared.kind.arguments.iter().filter(|argument| argument.members.iter().any(is_below));
    if run.step.back_from_azurerm.contains(&call.position) && !run.past.unfinished.contains(id) {
        return arguments.any(|argument| argument.is_shown(prior, planned) && argument.has_place_in(&declared.json));
    }
    // The plan of its create showed all that is declared, and stood for the steps that have no argument.
    if run.past.unfinished.contains(id) {
        let is_in_child = !member.starts_with("/properties/");
        return is_in_child || arguments.any(|it| it.is_shown(prior, planned) || it.has_place_in(&declared.json));
    }
    arguments.any(|argument| changes.clone().any(|(prior, planned)| argument.is_shown(prior, planned)))
}

/// No write of the host, or of another of its slices, drops one.
pub fn lost_slices(run: &Run) -> Vec<String> {
    let is_destroyed = |id: &str| run.calls.iter().any(|call| call.id == id && call.action == Action::Destroy);
    let is_lost = |id: &&str| {
        let may_go = is_destroyed(id) || is_destroyed(object_of(id)) || !run.before.picture(id).is_at_rest();
        is_slice(id) && !may_go && !run.after.picture(id).exists()
    };
    run.before.made().filter(is_lost).map(|id| format!("{id} has gone")).collect()
}

/// An endpoint that had a zone group and lives on has one still, unless the plan removed the block.
pub fn lost_dns(run: &Run) -> Vec<String> {
    let has_lost_it = |id: &&str| {
        let (before, after) = (run.before.picture(id), run.after.picture(id));
        before.has_dns() && before.is_at_rest() && after.exists() && after.is_at_rest() && !after.has_dns()
    };
    let is_excused = |call: &Call| match call.action {
        // It is another endpoint.
        Action::Create => true,
        Action::Update if at(&call.planned, ZONE_GROUP)[0].is_null() => !at(&call.prior, ZONE_GROUP)[0].is_null(),
        _ => could_not_put_back(run, call, |it| it.request.path.contains("/privatednszonegroups")),
    };
    let lost = run.before.made().filter(has_lost_it);
    let lost = lost.filter(|id| !run.calls.iter().any(|call| call.id == *id && is_excused(call)));
    lost.map(|id| format!("{id} is left without a zone group")).collect()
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
pub fn lost_priorities(run: &Run) -> Vec<String> {
    let configuration = &run.step.configuration;
    let may_exchange = configuration.provider["allow_traffic_manager_exchange"] == true;
    let declared = configuration.resources.iter().filter(|declared| declared.is_present);
    let wanted: Vec<i64> = declared.filter_map(|declared| at(&declared.json, PRIORITY).as_i64()).collect();
    let has_duplicate = (1..wanted.len()).any(|position| wanted[..position].contains(&wanted[position]));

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
        let may_be_traded = may_exchange && !has_duplicate && !wanted.is_empty();
        let is_its_own = |priority: i64| priority == had || Some(priority) == was_to_get || may_be_traded;

        let writes = run.exchanges.iter().filter(|it| it.request.path == id && it.request.status < 300);
        for (write, sent) in writes.filter_map(|it| Some((it, at(&it.request.body, PRIORITY_MEMBER).as_i64()?))) {
            if !is_its_own(sent) && (has_duplicate || !is_during_a_swap(run, write)) {
                found.push(format!("{id} was moved from {had} to {sent}, with no swap under way"));
            }
        }
        let Some(has) = run.after.picture(&id).priority() else { continue };
        let is_a_try = |it: &Exchange| it.request.path.contains("/trafficmanagerprofiles/");
        if !is_its_own(has) && !run.calls.iter().any(|call| could_not_put_back(run, call, is_a_try)) {
            found.push(format!("{id} had {had}, was to get {was_to_get:?}, and is left at {has}"));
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
