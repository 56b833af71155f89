//! Terraform's part for a whole configuration: references, the graph, parallelism and a stop. [`Core`] does the rest.

use std::sync::Arc;

use acceptance_tests::Simulator;
use azfix::value::{Json, Value};
use fastrand::Rng;
use futures::StreamExt;
use futures::stream::{self, FuturesUnordered};
use tokio::time::Instant;

use super::configuration::{Configuration, DEFAULT_TAGS};
use super::slices::KEY_SUFFIX;
use super::truth::{Picture, Truth};
use crate::cases::{BUS_KEY, HUBS_KEY};
use crate::rig::{self, Action, Core, Mode, Provider, Said, SavedPlan};

/// How Terraform is run, and what it does not know at plan.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub mode: Mode,
    /// `create_before_destroy`, on each resource that has no reference to another and none from another.
    pub creates_first: bool,
    pub parallelism: usize,
    pub skips_refresh: bool,
    /// `-replace`
    pub replace: Option<usize>,
    /// Pointers into resources, by their position.
    pub unknown: Vec<(usize, String)>,
    pub has_unknown_default_tags: bool,
    /// Decides which of the nodes that are ready starts first.
    pub order: u64,
}

/// The state file: one entry for each position in the configuration.
pub type State = Vec<Core>;

pub struct Plan {
    /// The state after the refresh. It becomes the state only if the plan is applied.
    pub prior: State,
    pub changes: Vec<SavedPlan>,
}

/// One call of `ApplyResourceChange`.
pub struct Call {
    pub position: usize,
    /// Never `Replace`, which is two calls.
    pub action: Action,
    /// In lower case.
    pub id: String,
    pub prior: Json,
    /// By the second plan.
    pub planned: Json,
    pub said: Said,
    pub is_tainted: bool,
    pub is_stopped: bool,
    /// Whether it destroys an object that an earlier run has deposed.
    pub was_deposed_earlier: bool,
    pub began: Instant,
    pub ended: Instant,
    /// What Azure held when the call returned.
    pub result: Picture,
}

pub fn provider_block(configuration: &Configuration, has_unknown_default_tags: bool) -> Value {
    let mut block = rig::provider_block(&configuration.provider);
    if has_unknown_default_tags {
        set(&mut block, DEFAULT_TAGS, Value::Unknown);
    }
    block
}

pub fn id_in(core: &Core) -> Option<String> {
    let suffix = if [HUBS_KEY, BUS_KEY].contains(&core.resource.name) { KEY_SUFFIX } else { "" };
    core.state["id"].as_str().map(|id| id.to_lowercase() + suffix)
}

/// The IDs of all objects in state, deposed or not.
pub fn ids_in(state: &State) -> Vec<String> {
    state.iter().flat_map(|core| [Some(core), core.deposed.as_deref()]).flatten().filter_map(id_in).collect()
}

async fn refresh(core: &mut Core) -> Said {
    let mut said = core.refresh().await;
    if let Some(deposed) = &mut core.deposed {
        said.extend(deposed.refresh().await);
    }
    core.deposed.take_if(|deposed| deposed.state.is_null());
    said
}

/// Refreshes and plans. Any error leaves no plan.
pub async fn plan(
    provider: &Arc<Provider>,
    state: &State,
    configuration: &Configuration,
    options: &Options,
) -> Result<Plan, String> {
    let mut prior = under(provider, state, options.mode);
    if !options.skips_refresh {
        let refreshes = stream::iter(prior.iter_mut().map(refresh)).buffer_unordered(options.parallelism);
        let errors: String = refreshes.map(|said| said.errors).collect().await;
        if !errors.is_empty() {
            return Err(errors);
        }
    }

    let mut changes: Vec<SavedPlan> = Vec::new();
    for (position, core) in prior.iter().enumerate() {
        let mut config = evaluate(configuration, position, |other| changes[other].planned["id"].clone());
        for (_, pointer) in options.unknown.iter().filter(|(resource, _)| *resource == position) {
            set(&mut config, pointer, Value::Unknown);
        }
        let (change, said) = core.plan(&config, options.replace == Some(position));
        if said.failed() {
            return Err(said.errors);
        }
        changes.push(change);
    }
    Ok(Plan { prior, changes })
}

#[derive(Clone, Copy, PartialEq)]
enum Node {
    Destroy(usize),
    Write(usize),
    /// A create that deposes the old object.
    CreateFirst(usize),
    DestroyDeposed(usize),
}

impl Node {
    fn position(self) -> usize {
        let (Self::Destroy(it) | Self::Write(it) | Self::CreateFirst(it) | Self::DestroyDeposed(it)) = self;
        it
    }

    fn waits_for(self, other: Self, configuration: &Configuration, plan: &Plan) -> bool {
        let depends = |dependent, on| configuration.depends(dependent, on);
        // A user who goes back to a deposed object's name has to destroy that object first, with -target.
        let is_in_the_way = |it: usize| plan.prior[it].deposed.as_deref().and_then(id_in) == Some(configuration.id(it));
        match (self, other) {
            (Self::Write(it), Self::Write(other)) => depends(it, other),
            (Self::Write(it), Self::Destroy(other)) => it == other || depends(it, other) || depends(other, it),
            (Self::Destroy(it), Self::Destroy(other)) => depends(other, it),
            (Self::DestroyDeposed(_), Self::DestroyDeposed(_)) => false,
            (Self::DestroyDeposed(it), other) => it == other.position() && !is_in_the_way(it),
            (it, Self::DestroyDeposed(other)) => it.position() == other && is_in_the_way(other),
            _ => false,
        }
    }
}

/// Applies a saved plan. A node that fails holds back all that wait for it, and after a stop none begins.
///
/// Gives the new state, and the calls in the order in which they ended.
pub async fn apply(
    azure: &Simulator,
    provider: &Arc<Provider>,
    plan: &Plan,
    configuration: &Configuration,
    options: &Options,
) -> (State, Vec<Call>) {
    let mut state = under(provider, &plan.prior, options.mode);
    let mut unfinished = Vec::new();
    for (position, change) in plan.changes.iter().enumerate() {
        let mut others = 0..plan.changes.len();
        let stands_alone = !others.any(|it| configuration.depends(it, position) || configuration.depends(position, it));
        if state[position].deposed.is_some() {
            unfinished.push(Node::DestroyDeposed(position));
        } else if change.action == Action::Replace && options.creates_first && stands_alone {
            unfinished.extend([Node::CreateFirst(position), Node::DestroyDeposed(position)]);
            continue;
        }
        unfinished.extend(change.action.destroys().then_some(Node::Destroy(position)));
        unfinished.extend(change.action.writes().then_some(Node::Write(position)));
    }
    Rng::with_seed(options.order).shuffle(&mut unfinished);

    let (mut waiting, mut running, mut calls) = (unfinished.clone(), FuturesUnordered::new(), Vec::new());
    loop {
        let is_ready = |node: &Node| !unfinished.iter().any(|other| node.waits_for(*other, configuration, plan));
        while running.len() < options.parallelism
            && !provider.stop.is_cancelled()
            && let Some(next) = waiting.iter().position(is_ready)
        {
            let node = waiting.remove(next);
            let position = node.position();
            let config = evaluate(configuration, position, |other| state[other].state["id"].clone());
            let (core, id) = (state[position].clone(), configuration.id(position));
            running.push(perform(azure, node, core, &plan.changes[position], config, id));
        }
        let Some((node, core, mut call)) = running.next().await else { break };
        call.was_deposed_earlier =
            node == Node::DestroyDeposed(call.position) && plan.prior[call.position].deposed.is_some();
        unfinished.retain(|other| *other != node || call.said.failed());
        state[call.position] = core;
        calls.push(call);
    }
    (state, calls)
}

async fn perform(
    azure: &Simulator,
    node: Node,
    mut core: Core,
    saved: &SavedPlan,
    config: Value,
    id_if_new: String,
) -> (Node, Core, Call) {
    if let Node::CreateFirst(_) = node {
        let old = core.clone();
        (core.state, core.is_tainted, core.deposed) = (Value::Null, false, Some(old.into()));
    }
    let mut deposed = core.deposed.take_if(|_| matches!(node, Node::DestroyDeposed(_)));
    let subject = deposed.as_deref_mut().unwrap_or(&mut core);
    let (began, prior, id, position) = (Instant::now(), subject.state.to_json(), id_in(subject), node.position());
    let (action, planned, said) = match node {
        Node::Destroy(_) => (Action::Destroy, Json::Null, subject.destroy(saved).await),
        Node::DestroyDeposed(_) => (Action::Destroy, Json::Null, subject.apply(&Value::Null).await),
        Node::Write(_) | Node::CreateFirst(_) => match subject.plan_again(saved, &config) {
            (plan, said) if said.failed() || plan.action == Action::Keep => (Action::Keep, prior.clone(), said),
            (plan, _) => (plan.action, plan.planned.to_json(), subject.write(&plan).await),
        },
    };
    let (id, is_tainted) = (id.or(id_in(subject)).unwrap_or(id_if_new), subject.is_tainted);
    if let Some(deposed) = deposed.filter(|deposed| !deposed.state.is_null()) {
        core.deposed = Some(deposed);
    }
    // Terraform takes the old object back if its successor is not in state.
    if let (Node::CreateFirst(_), true, Some(old)) = (node, core.state.is_null(), core.deposed.clone()) {
        core = *old;
    }
    let call = Call {
        result: Truth::of(azure).picture(&id),
        position,
        action,
        id,
        prior,
        planned,
        said,
        is_tainted,
        was_deposed_earlier: false,
        is_stopped: core.provider.stop.is_cancelled(),
        began,
        ended: Instant::now(),
    };
    (node, core, call)
}

/// The state in the hands of a new provider process.
fn under(provider: &Arc<Provider>, state: &State, mode: Mode) -> State {
    let mut state = state.clone();
    for core in &mut state {
        (core.provider, core.mode) = (provider.clone(), mode);
        core.deposed.iter_mut().for_each(|deposed| (deposed.provider, deposed.mode) = (provider.clone(), mode));
    }
    state
}

/// A resource's configuration, with its reference filled in.
fn evaluate(configuration: &Configuration, position: usize, id_of: impl Fn(usize) -> Value) -> Value {
    let declared = &configuration.resources[position];
    if !declared.is_present {
        return Value::Null;
    }
    let mut config = rig::configuration(declared.kind.resource, &declared.json);
    if let Some(((pointer, _), other)) = declared.kind.reference.zip(declared.refers_to) {
        set(&mut config, pointer, id_of(other));
    }
    config
}

/// Replaces what is at the pointer, if anything is.
fn set(value: &mut Value, pointer: &str, new: Value) {
    let place = pointer.split('/').skip(1).try_fold(value, |value, step| match value {
        Value::Map(entries) => entries.get_mut(step),
        Value::List(items) => items.get_mut(step.parse::<usize>().ok()?),
        _ => None,
    });
    if let Some(place) = place {
        *place = new;
    }
}
