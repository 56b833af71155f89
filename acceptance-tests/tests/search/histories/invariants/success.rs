//! What is reported has happened, and once faults stop, all that is declared happens.

use std::collections::BTreeSet;

use azfix::value::Json;

use super::{Excuse, Finding, Past, Run};
use crate::rig::Action;
use crate::search::histories::configuration::{Configuration, DEFAULT_TAGS, Declared};
use crate::search::histories::history::History;
use crate::search::histories::kind::{Argument, at};
use crate::search::histories::slices::{cannot_be_removed, object_of};
use crate::search::histories::terraform::{Call, Plan};
use crate::search::histories::truth::{Picture, Truth, holds};
use crate::search::histories::world::{POLICY_TAG, World};

/// Judges each call that ends without an error by what Azure held at that moment. A warning excuses nothing.
pub fn false_successes(run: &Run) -> Vec<Finding> {
    let mut found = Vec::new();
    for call in run.calls.iter().filter(|call| !call.said.failed()) {
        for Finding { detail, excuse } in untruths(run, call) {
            let is_unfinished = call.is_stopped && call.action == Action::Create && !call.said.warnings.is_empty();
            let excuse = excuse.or(is_unfinished.then_some(Excuse::Stopped));
            found.push(Finding { detail: format!("{:?} {}: {detail}", call.action, call.id), excuse });
        }
    }
    found
}

fn untruths(run: &Run, call: &Call) -> Vec<Finding> {
    let Call { action, prior, planned, result, said, position, .. } = call;
    match action {
        Action::Destroy if result.exists() => {
            let is_told = cannot_be_removed(&call.id, &run.before) || cannot_be_removed(&call.id, &run.after);
            let excuse = (is_told && !said.warnings.is_empty(), Excuse::CannotBeRemoved);
            return vec![Finding::unless("it is still there".into(), &[excuse])];
        }
        // It has promised nothing in Azure. The next invariant judges it.
        Action::Update if changes_only_state(call) => return Vec::new(),
        Action::Create | Action::Update if !result.exists() => return vec!["it does not exist".to_owned().into()],
        Action::Create | Action::Update if !result.is_healthy() => return vec!["it is Failed".to_owned().into()],
        Action::Create | Action::Update => {}
        _ => return Vec::new(),
    }
    let (is_new, declared) = (*action == Action::Create, run.declared(call));
    let mut found = Vec::new();
    for argument in declared.kind.arguments.iter().filter(|it| is_new || it.is_shown(prior, planned)) {
        // The items that someone has added to a list since its refresh stay beside ours.
        let may_merge = !is_new && at(planned, argument.pointer).is_array() && is_unrefreshed(run, *position);
        let unmet = unmet(declared, result, |it| it.pointer == argument.pointer).into_iter();
        found.extend(unmet.map(|it| Finding::unless(it, &[(may_merge, Excuse::Unrefreshed)])));
    }
    // State that azurerm wrote has no `tags_all` until a refresh.
    let prior_tags = if prior["tags_all"].is_null() { &prior["tags"] } else { &prior["tags_all"] };
    let is_shown = |name: &str| is_new || prior_tags[name] != planned["tags_all"][name];
    found.extend(unmet_tags(run.world, &run.step.configuration, declared, result, is_shown));
    found
}

/// It is `tags_all` that shows a change of tags in Azure.
fn changes_only_state(call: &Call) -> bool {
    let mut planned = call.planned.as_object().into_iter().flatten();
    planned.all(|(name, value)| ["timeouts", "tags"].contains(&name.as_str()) || *value == call.prior[name])
}

/// Whether the plan could not know what someone has done to the resource, or to what it lies in or refers to.
fn is_unrefreshed(run: &Run, position: usize) -> bool {
    let configuration = &run.step.configuration;
    let is_near = |other: usize| {
        let is_one_object = object_of(&configuration.id(other)) == object_of(&configuration.id(position));
        is_one_object || configuration.depends(position, other)
    };
    run.step.options.skips_refresh || run.step.drift_before_apply.iter().any(|drift| is_near(drift.position))
}

/// After an apply, Azure shows all that is declared of each resource that Terraform is done with, changed or not. So
/// it does after exit 0, for what depends on the resource, and before `create_before_destroy` destroys the old one.
pub fn false_silences(run: &Run) -> Vec<Finding> {
    let (configuration, mut found) = (&run.step.configuration, Vec::new());
    for (position, declared) in configuration.resources.iter().enumerate().filter(|(_, it)| it.is_present) {
        let is_its_write = |call: &&Call| call.position == position && call.action != Action::Destroy;
        let write = run.calls.iter().find(is_its_write);
        let is_done = write.map_or(run.plan.changes[position].action == Action::Keep, |call| !call.said.failed());
        // A resource that is bound to another subscription for one run is updated where it is.
        if !is_done || configuration.provider.get("subscription_id").is_some() {
            continue;
        }
        let id = configuration.id(position);
        let picture = run.after.picture(&id);
        let mut unmet: Vec<Finding> = unmet(declared, &picture, |_| true).into_iter().map(Finding::from).collect();
        unmet.extend(unmet_tags(run.world, configuration, declared, &picture, |_| true));
        unmet.extend((!picture.exists()).then(|| "it does not exist".to_owned().into()));
        let may_exchange = configuration.provider["allow_traffic_manager_exchange"] == true;
        for Finding { detail, excuse } in unmet {
            let has_failed = run.calls.iter().any(|call| call.said.failed());
            let excuses = [
                (write.is_some_and(|call| call.is_stopped && call.action == Action::Create), Excuse::Stopped),
                (is_unrefreshed(run, position), Excuse::Unrefreshed),
                (may_exchange && detail.contains("/priority"), Excuse::Exchange),
                (has_failed && detail.contains("/priority"), Excuse::CouldNotPutBack),
            ];
            let finding = Finding::unless(format!("{id}: {detail}"), &excuses);
            found.push(Finding { excuse: excuse.or(finding.excuse), ..finding });
        }
    }
    found
}

/// The chosen arguments whose value Azure does not hold.
pub fn unmet(declared: &Declared, picture: &Picture, is_chosen: impl Fn(&Argument) -> bool) -> Vec<String> {
    let describe = |argument: &Argument| {
        let (expected, actual) = (argument.expected(&declared.json)?, at(&picture.0, argument.members[0]));
        (!holds(actual, expected)).then(|| format!("{} should be {expected}, and is {actual}", argument.members[0]))
    };
    declared.kind.arguments.iter().filter(|argument| is_chosen(argument)).filter_map(describe).collect()
}

/// The same for the tags that the provider does not ignore.
fn unmet_tags(
    world: &World,
    configuration: &Configuration,
    declared: &Declared,
    picture: &Picture,
    is_chosen: impl Fn(&str) -> bool,
) -> Vec<Finding> {
    if !declared.kind.takes("tags") {
        return Vec::new();
    }
    let (own, defaults, actual) =
        (&declared.json["tags"], at(&configuration.provider, DEFAULT_TAGS), &picture.0["tags"]);
    let ignored = at(&configuration.provider, "/ignore_tags/0/keys").as_array().cloned().unwrap_or_default();
    let names = [own, defaults, actual].into_iter().filter_map(Json::as_object).flat_map(|tags| tags.keys());
    let names: BTreeSet<&String> =
        names.filter(|name| !ignored.contains(&name.as_str().into()) && is_chosen(name)).collect();
    let describe = |name: &String| {
        let expected = own.get(name).unwrap_or(&defaults[name]);
        let is_policys = world.tag_policy.is_some() && name == POLICY_TAG.0 && actual[name] == POLICY_TAG.1;
        let detail = format!("/tags/{name} should be {expected}, and is {}", actual[name]);
        (actual[name] != *expected).then(|| Finding::unless(detail, &[(is_policys, Excuse::PolicysTag)]))
    };
    names.into_iter().filter_map(describe).collect()
}

/// What the plan would still do, and how Azure differs from the configuration.
pub fn what_remains(history: &History, plan: &Plan, truth: &Truth, past: &Past) -> Vec<Finding> {
    let History { world, last: configuration, .. } = history;
    let mut remains = Vec::new();
    for (position, declared) in configuration.resources.iter().enumerate() {
        let id = configuration.id(position);
        let mut found = Vec::from_iter(planned_change(world, plan, position));
        found.extend(plan.prior[position].deposed.as_ref().map(|_| "a deposed object remains".to_owned().into()));
        let picture = truth.picture(&id);
        if declared.is_present && found.iter().all(|it| it.excuse.is_some()) {
            found.extend(unmet(declared, &picture, |_| true).into_iter().map(Finding::from));
            found.extend(unmet_tags(world, configuration, declared, &picture, |_| true));
            found.extend(unfinished_create(history, position, &picture, past));
        }
        remains.extend(found.into_iter().map(|it| Finding { detail: format!("{id}: {}", it.detail), ..it }));
    }
    remains
}

/// A policy that undoes a tag of the configuration's is drift in every plan, as with any provider.
fn planned_change(world: &World, plan: &Plan, position: usize) -> Option<Finding> {
    let (prior, change) = (&plan.prior[position].state, &plan.changes[position]);
    if change.action != Action::Update {
        return (change.action != Action::Keep).then(|| format!("the plan is {:?}", change.action).into());
    }
    let changed: Vec<_> = change.planned.entries().filter(|&(name, value)| *value != prior[name]).collect();
    let is_policys = world.tag_policy.is_some() && changed.iter().all(|(name, _)| ["tags", "tags_all"].contains(name));
    let changed: Vec<_> =
        changed.iter().map(|(name, value)| format!("{name} from {} to {value}", prior[*name])).collect();
    Some(Finding::unless(format!("the plan changes {}", changed.join(", ")), &[(is_policys, Excuse::PolicysTag)]))
}

fn unfinished_create(history: &History, position: usize, picture: &Picture, past: &Past) -> Option<Finding> {
    let id = history.last.id(position);
    if past.unfinished.contains(&id) && !picture.is_healthy() {
        return Some("it has never been healthy".to_owned().into());
    }
    let was_ever_declared =
        |block: &str| history.steps.iter().any(|step| step.configuration.resources[position].json.get(block).is_some());
    let mut undeclared = history.last.resources[position].kind.undeclared.iter();
    let (_, done) = undeclared.find(|(block, done)| !was_ever_declared(block) && !holds(&picture.0, done))?;
    Some(Finding::unless(
        format!("its create should have left {done}"),
        &[(past.restored.contains(&id), Excuse::Restored)],
    ))
}
