//! Nothing is orphaned, and nothing healthy is destroyed unless the configuration or a permitted error asked for it.

use std::collections::BTreeSet;

use azfix::schema::{Operation, timeouts};
use azfix::value::Value;

use super::Run;
use super::success::unmet;
use crate::histories::kind::{Argument, at};
use crate::histories::slices::{is_slice, object_of};
use crate::histories::terraform::{Call, id_in};
use crate::histories::wire::Exchange;
use crate::rig::{Action, configuration};

pub fn orphans(run: &Run) -> Vec<String> {
    let known: Vec<String> = run.state.iter().filter_map(id_in).collect();
    let unseen: Vec<String> = unseen_restores(run).collect();
    let is_excused = |id: &str| run.past.may_have_left_behind(id) || unseen.iter().any(|it| it == object_of(id));
    let orphans = run.after.made().filter(|id| !known.iter().any(|known| known == id) && !is_excused(id));
    orphans.map(|id| format!("{id} exists, and is not in state")).collect()
}

/// The services whose restore no answer has shown. In state they would be tainted, and purged with their content.
pub fn unseen_restores(run: &Run) -> impl Iterator<Item = String> {
    let is_restore = |call: &Call| run.exchanges_of(call).any(Exchange::is_restore);
    let unseen = run.calls.iter().filter(move |call| is_restore(call) && was_never_seen(run, call));
    unseen.map(|call| call.id.clone())
}

/// A taint is an order to destroy, so it is judged at once and not when the next apply obeys it.
pub fn needless_taints(run: &Run) -> Vec<String> {
    let tainted = run.calls.iter().filter(|call| call.action == Action::Create && call.is_tainted);
    let is_permitted = |call: &Call| {
        has_timed_out(run, call) || was_refused(run, call) || lacks_protection(run, call) || was_never_seen(run, call)
    };
    let needless = tainted.filter(|call| call.result.is_healthy() && !is_permitted(call));
    needless.map(|call| format!("{} is healthy, and tainted", call.id)).collect()
}

fn has_timed_out(run: &Run, call: &Call) -> bool {
    let declared = run.declared(call);
    let config: Value = configuration(declared.kind.resource, &declared.json);
    call.ended - call.began >= timeouts::allowed(&config, Operation::Create, declared.kind.resource.timeout)
}

/// Whether Azure has refused a request for good, and it was for a declared block or something declared is missing.
fn was_refused(run: &Run, call: &Call) -> bool {
    let declared = run.declared(call);
    let is_for_a_block = |it: &Exchange| {
        let mut arguments = declared.kind.arguments.iter().filter(|argument| argument.has_place_in(&declared.json));
        arguments.any(|argument| is_for_child_of(it, call, argument))
    };
    let is_missing = !unmet(declared, &call.result, |_| true).is_empty();
    // A sibling's write may heal the host before the call of a slice whose own operation failed has ended.
    let has_failed = |it: &Exchange| is_slice(&call.id) && it.has_failed_operation();
    run.exchanges_of(call).any(|it| has_failed(it) || (it.is_refused() && (is_missing || is_for_a_block(it))))
}

/// Whether the request went to the child object that holds the argument.
fn is_for_child_of(exchange: &Exchange, call: &Call, argument: &Argument) -> bool {
    let child = exchange.request.path.strip_prefix(&call.id).unwrap_or_default();
    !child.is_empty() && argument.members[0].starts_with(child)
}

/// Whether a declared firewall is not there, or Azure has never said that it is.
fn lacks_protection(run: &Run, call: &Call) -> bool {
    let declared = run.declared(call);
    let is_unacknowledged = |argument: &Argument| {
        let is_its_write = |it: &&Exchange| it.request.is_write() && is_for_child_of(it, call, argument);
        !run.exchanges_of(call).filter(is_its_write).any(Exchange::is_acknowledged)
    };
    let mut protections = declared.kind.arguments.iter().filter(|it| it.protects && it.has_place_in(&declared.json));
    !call.is_stopped && protections.any(is_unacknowledged)
}

/// Whether no answer has shown that the resource exists. Success would then be a guess, and no state an orphan.
fn was_never_seen(run: &Run, call: &Call) -> bool {
    let writes = run.exchanges_of(call).filter(|it| it.request.is_write());
    // That a slice's host answers says nothing of the slice.
    let later_reads = run.exchanges_of(call).rev().take_while(|it| !it.request.is_write() && !is_slice(&call.id));
    !call.is_stopped && !writes.chain(later_reads).any(Exchange::is_acknowledged)
}

pub fn unasked_deletes(run: &Run) -> Vec<String> {
    let made: Vec<&str> = run.before.made().chain(run.after.made()).collect();
    // A repeat finds the object as the first DELETE has left it, which says nothing of its health.
    let first_delete =
        |id: &str| run.exchanges.iter().find(|it| it.request.method == "DELETE" && it.request.path == id);
    let is_unasked = |id: &&str| first_delete(id).is_some_and(|it| it.was_healthy) && !is_asked_for(run, id);
    let ids: BTreeSet<&str> = made.into_iter().filter(is_unasked).collect();
    ids.into_iter().map(|id| format!("{id} was healthy, and got a DELETE")).collect()
}

fn is_asked_for(run: &Run, id: &str) -> bool {
    let Some(position) = run.plan.prior.iter().position(|core| id_in(core).as_deref() == Some(id)) else {
        return false;
    };
    let (configuration, options) = (&run.step.configuration, &run.step.options);
    let (declared, core) = (&configuration.resources[position], &run.plan.prior[position]);
    if !declared.is_present {
        return true;
    }
    // Whatever causes it, a replacement must not take a resource to another subscription.
    if declared.kind.id.starts_with("{group}") && configuration.provider.get("subscription_id").is_some() {
        return core.is_tainted;
    }
    let prior = core.state.to_json();
    let needs_a_new_one = declared.kind.arguments.iter().filter(|argument| argument.replaces).any(|argument| {
        let is_unknown = options.unknown.contains(&(position, argument.pointer.into()));
        is_unknown || at(&prior, argument.pointer) != at(&declared.json, argument.pointer)
    });
    let follows_another = declared.kind.reference.zip(declared.refers_to).is_some_and(|((pointer, _), other)| {
        let id = run.plan.changes[other].planned["id"].as_str();
        id.is_none_or(|id| !id.eq_ignore_ascii_case(at(&prior, pointer).as_str().unwrap_or_default()))
    });
    let is_renamed = configuration.id(position) != id;
    core.is_tainted || options.replace == Some(position) || needs_a_new_one || follows_another || is_renamed
}
