//! Nothing is orphaned, and nothing healthy is destroyed unless the configuration or an earned taint asks for it.

use azfix::schema::{Operation, timeouts};
use azfix::value::Value;

use super::success::unmet;
use super::{Excuse, Finding, Run};
use crate::rig::{Action, configuration};
use crate::search::histories::kind::at;
use crate::search::histories::terraform::{Call, ids_in};

pub fn orphans(run: &Run) -> Vec<Finding> {
    let known = ids_in(run.state);
    let orphans = run.after.made().filter(|id| !known.iter().any(|known| known == id));
    let finding = |id: &str| Finding {
        detail: format!("{id} exists, and is not in state"),
        excuse: run.past.left_behind.get(id).copied(),
    };
    orphans.map(finding).collect()
}

/// A taint is an order to destroy, so it is judged at once and not when the next apply obeys it.
pub fn needless_taints(run: &Run) -> Vec<Finding> {
    let has_met_trouble = |call: &Call| {
        // A poll's path names no resource, and an outage that another call has set off cuts this one off too.
        let was_struck = run.exchanges.iter().any(|it| it.met.is_some() && it.at <= call.ended);
        let is_incomplete = !call.result.is_healthy() || !unmet(run.declared(call), &call.result, |_| true).is_empty();
        was_struck || is_incomplete || has_timed_out(run, call)
    };
    let tainted = run.calls.iter().filter(|call| call.action == Action::Create && call.is_tainted);
    tainted
        .filter(|call| !has_met_trouble(call))
        .map(|call| format!("{} is whole, and tainted", call.id).into())
        .collect()
}

/// A read that the call could do without gets a third of the timeout.
fn has_timed_out(run: &Run, call: &Call) -> bool {
    let declared = run.declared(call);
    let config: Value = configuration(declared.kind.resource, &declared.json);
    call.ended - call.began >= timeouts::allowed(&config, Operation::Create, declared.kind.resource.timeout) / 3
}

/// It goes by Terraform's calls as well as by requests, since the destroy of a slice sends no DELETE.
pub fn unasked_destroys(run: &Run) -> Vec<Finding> {
    let destroys: Vec<&Call> = run.calls.iter().filter(|call| call.action == Action::Destroy).collect();
    let mut found = Vec::new();
    for call in destroys.iter().filter(|call| run.planned_on.picture(&call.id).is_healthy() && !is_asked_for(run, call))
    {
        let is_unrefreshed = run.step.options.skips_refresh && run.plan.prior[call.position].is_tainted;
        let detail = format!("{} was healthy, and was destroyed", call.id);
        found.push(Finding::unless(detail, &[(is_unrefreshed, Excuse::Unrefreshed)]));
    }
    let deletes = run.exchanges.iter().filter(|it| it.request.method == "DELETE" && it.was_healthy);
    for id in deletes.map(|it| &it.request.path).filter(|id| destroys.iter().all(|call| call.id != **id)) {
        if run.before.made().chain(run.after.made()).any(|made| made == id) {
            found.push(format!("{id} got a DELETE with no destroy").into());
        }
    }
    found
}

fn is_asked_for(run: &Run, call: &Call) -> bool {
    let (configuration, options, position) = (&run.step.configuration, &run.step.options, call.position);
    let (declared, core) = (run.declared(call), &run.plan.prior[position]);
    if !declared.is_present || call.was_deposed_earlier {
        return true;
    }
    // Whatever causes it, a replacement must not take a resource to another subscription.
    if declared.kind.id.starts_with("{group}") && configuration.provider.get("subscription_id").is_some() {
        return core.is_tainted;
    }
    let needs_a_new_one = declared.kind.arguments.iter().filter(|argument| argument.replaces).any(|argument| {
        let is_unknown = options.unknown.contains(&(position, argument.pointer.into()));
        is_unknown || at(&call.prior, argument.pointer) != at(&declared.json, argument.pointer)
    });
    let follows_another = declared.kind.reference.zip(declared.refers_to).is_some_and(|((pointer, _), other)| {
        let id = run.plan.changes[other].planned["id"].as_str();
        id.is_none_or(|id| !id.eq_ignore_ascii_case(at(&call.prior, pointer).as_str().unwrap_or_default()))
    });
    let is_renamed = configuration.id(position) != call.id;
    let is_cheap = declared.kind.resource.name.ends_with("_endpoint");
    let is_taint_earned = core.is_tainted && (is_cheap || !run.past.doubted.contains(&call.id));
    let is_forced = options.replace == Some(position) && !core.is_tainted;
    is_taint_earned || is_forced || needs_a_new_one || follows_another || is_renamed
}
