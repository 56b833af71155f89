//! What is reported has happened, and once faults stop, all that is declared happens.

use azfix::value::Json;

use super::{Past, Run, Violation};
use crate::histories::configuration::{Configuration, DEFAULT_TAGS, Declared};
use crate::histories::history::{Drift, History};
use crate::histories::kind::{Argument, at};
use crate::histories::slices::{is_slice, outlives_destroy};
use crate::histories::terraform::{Call, Plan};
use crate::histories::truth::{Picture, Truth, holds};
use crate::histories::world::{POLICY_TAG, World};
use crate::rig::Action;

const CONVERGENCE: &str = "two applies converge";

pub fn false_successes(run: &Run) -> Vec<String> {
    let successes = run.calls.iter().filter(|call| !call.said.failed());
    let told = |call: &Call| {
        untruths(run, call).into_iter().map(|it| format!("{:?} {}: {it}", call.action, call.id)).collect::<Vec<_>>()
    };
    successes.flat_map(told).collect()
}

fn untruths(run: &Run, call: &Call) -> Vec<String> {
    let Call { action, prior, planned, result, said, .. } = call;
    let has_warned = !said.warnings.is_empty();
    match action {
        Action::Destroy if result.exists() && !outlives_destroy(&call.id) => return vec!["it is still there".into()],
        // Nothing was to happen in Azure. Whatever has become of it there is drift, for the next refresh.
        Action::Update if changes_only_state(call) => return Vec::new(),
        Action::Create | Action::Update => {}
        _ => return Vec::new(),
    }
    // After a stop Terraform exits with an error whatever azfix says, and a create may be under way or may not.
    // A slice exists only once its host's operation has ended, which a create that warns has not waited for.
    if *action == Action::Create && has_warned && (call.is_stopped || is_slice(&call.id)) {
        return Vec::new();
    }
    if !result.exists() {
        return vec!["it does not exist".into()];
    }
    // An error would have it destroyed. That later plans show what remains is a matter of convergence.
    if *action == Action::Create && has_warned {
        return Vec::new();
    }
    if !result.is_healthy() {
        return vec!["it is Failed".into()];
    }
    let is_new = *action == Action::Create;
    let is_promised =
        |argument: &Argument| is_new || (argument.is_shown(prior, planned) && !may_merge(run, call, argument));
    let mut untruths = unmet(run.declared(call), result, is_promised);
    // State that azurerm wrote has no `tags_all` until a refresh.
    let prior_tags = if prior["tags_all"].is_null() { &prior["tags"] } else { &prior["tags_all"] };
    let is_shown = |name: &str| is_new || prior_tags[name] != planned["tags_all"][name];
    untruths.extend(unmet_tags(run.world, &run.step.configuration, run.declared(call), result, is_shown));
    untruths
}

/// It is `tags_all` that shows a change of tags in Azure.
fn changes_only_state(call: &Call) -> bool {
    let mut planned = call.planned.as_object().into_iter().flatten();
    planned.all(|(name, value)| ["timeouts", "tags"].contains(&name.as_str()) || *value == call.prior[name])
}

/// Whether the argument is a list that someone has edited since its last refresh. Their items then stay beside ours.
fn may_merge(run: &Run, call: &Call, argument: &Argument) -> bool {
    let is_on_it = |drift: &Drift| drift.position == call.position && drift.pointer.starts_with(argument.members[0]);
    let is_stale = run.step.options.skips_refresh || run.step.drift_before_apply.iter().any(is_on_it);
    is_stale && at(&call.planned, argument.pointer).is_array()
}

/// The chosen arguments whose value Azure does not hold.
pub fn unmet(declared: &Declared, picture: &Picture, is_chosen: impl Fn(&Argument) -> bool) -> Vec<String> {
    let describe = |argument: &Argument| {
        let (expected, actual) = (argument.expected(&declared.json)?, at(&picture.0, argument.members[0]));
        (!holds(actual, expected)).then(|| format!("{} should be {expected}, and is {actual}", argument.members[0]))
    };
    declared.kind.arguments.iter().filter(|argument| is_chosen(argument)).filter_map(describe).collect()
}

/// The same for tags, but for those that the provider ignores and the one that a policy has the last word on.
fn unmet_tags(
    world: &World,
    configuration: &Configuration,
    declared: &Declared,
    picture: &Picture,
    is_chosen: impl Fn(&str) -> bool,
) -> Vec<String> {
    if !declared.kind.takes("tags") {
        return Vec::new();
    }
    let (own, defaults, actual) =
        (&declared.json["tags"], at(&configuration.provider, DEFAULT_TAGS), &picture.0["tags"]);
    let ignored = at(&configuration.provider, "/ignore_tags/0/keys").as_array().cloned().unwrap_or_default();
    let is_ours = |name: &str| !ignored.contains(&name.into()) && (world.tag_policy.is_none() || name != POLICY_TAG.0);
    let names = [own, defaults, actual].into_iter().filter_map(Json::as_object).flat_map(|tags| tags.keys());
    let describe = |name: &String| {
        let expected = own.get(name).unwrap_or(&defaults[name]);
        (actual[name] != *expected).then(|| format!("/tags/{name} should be {expected}, and is {}", actual[name]))
    };
    let mut unmet: Vec<_> = names.filter(|name| is_ours(name) && is_chosen(name)).filter_map(describe).collect();
    unmet.sort();
    unmet.dedup();
    unmet
}

pub fn cannot_plan() -> Violation {
    Violation { invariant: CONVERGENCE, detail: "the plan fails".into() }
}

/// What the plan would still do, and how Azure differs from the configuration.
pub fn what_remains(history: &History, plan: &Plan, truth: &Truth, past: &Past) -> Vec<Violation> {
    let History { world, last: configuration, .. } = history;
    let mut remains = Vec::new();
    for (position, declared) in configuration.resources.iter().enumerate() {
        let id = configuration.id(position);
        let mut found = Vec::from_iter(planned_change(world, plan, position));
        let picture = truth.picture(&id);
        if plan.changes[position].action == Action::Create && picture.exists() && past.may_have_left_behind(&id) {
            continue;
        }
        if declared.is_present && found.is_empty() {
            found.extend(unmet(declared, &picture, |_| true));
            found.extend(unmet_tags(world, configuration, declared, &picture, |_| true));
            found.extend(unfinished_create(history, position, &picture, past));
        }
        remains.extend(found.into_iter().map(|it| format!("{id}: {it}")));
    }
    remains.into_iter().map(|detail| Violation { invariant: CONVERGENCE, detail }).collect()
}

/// A policy that undoes a tag of the configuration's is drift in every plan, as with any provider.
fn planned_change(world: &World, plan: &Plan, position: usize) -> Option<String> {
    let (prior, change) = (&plan.prior[position].state, &plan.changes[position]);
    if change.action != Action::Update {
        return (change.action != Action::Keep).then(|| format!("the plan is {:?}", change.action));
    }
    let is_policys_doing = |name: &str| world.tag_policy.is_some() && ["tags", "tags_all"].contains(&name);
    let changed = change.planned.entries().filter(|&(name, value)| *value != prior[name] && !is_policys_doing(name));
    let changed: Vec<_> = changed.map(|(name, value)| format!("{name} from {} to {value}", prior[name])).collect();
    (!changed.is_empty()).then(|| format!("the plan changes {}", changed.join(", ")))
}

fn unfinished_create(history: &History, position: usize, picture: &Picture, past: &Past) -> Option<String> {
    let id = history.last.id(position);
    if past.unfinished.contains(&id) && !picture.is_healthy() {
        return Some("it has never been healthy".into());
    }
    let was_ever_declared =
        |block: &str| history.steps.iter().any(|step| step.configuration.resources[position].json.get(block).is_some());
    let mut undeclared = history.last.resources[position].kind.undeclared.iter();
    let (_, done) = undeclared.find(|(block, done)| !was_ever_declared(block) && !holds(&picture.0, done))?;
    (!past.restored.contains(&id)).then(|| format!("its create should have left {done}"))
}
