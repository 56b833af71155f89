//! What a seed draws. As in swarm testing, each history goes without a random part of all that can happen, since a
//! history with everything in it would get nowhere.

use acceptance_tests::simulator::OTHER_SUBSCRIPTION_ID;
use azfix::value::Json;
use fastrand::Rng;
use serde_json::json;

use super::configuration::{self, Configuration, Declared, EDITS, Edit};
use super::faults::{Fault, STOP, TROUBLES, Trouble};
use super::kind::{at, put};
use super::terraform::Options;
use super::world::{POLICY_TAG, TagPolicy, World};
use super::{chance, pick};
use crate::rig::Mode;

/// The tag that someone adds in the portal.
const FOREIGN_TAG: &str = "audit";

pub struct History {
    pub world: World,
    pub first: Configuration,
    pub steps: Vec<Step>,
    /// The configuration once faults have stopped.
    pub last: Configuration,
    /// Who answers Terraform's calls, in all but the steps that a colleague makes with azurerm.
    pub mode: Mode,
}

/// Some edits, a plan and an apply.
pub struct Step {
    pub edits: Vec<String>,
    pub configuration: Configuration,
    pub options: Options,
    pub drift_before_plan: Vec<Drift>,
    pub plan_faults: Vec<Fault>,
    pub drift_before_apply: Vec<Drift>,
    pub apply_faults: Vec<Fault>,
    /// The next step begins while Azure is still at work on whatever this one left running.
    pub is_hurried: bool,
    /// The resources whose blocks the user has removed under azurerm, which leaves them in Azure and in state.
    pub back_from_azurerm: Vec<usize>,
    /// The resource that the user takes out of state and imports, before the plan.
    pub reimport: Option<usize>,
}

/// Someone else sets a member of a resource, or with null deletes the object there.
pub struct Drift {
    pub position: usize,
    pub pointer: String,
    pub value: Json,
}

/// What this history has, and in how many steps out of a hundred.
struct Swarm {
    edits: Vec<Edit>,
    troubles: Vec<&'static Trouble>,
    faults: u8,
    stops: u8,
    drift: u8,
    unknowns: u8,
    create_before_destroy: u8,
    /// Of each thing that a user rarely does.
    rarities: u8,
}

impl History {
    pub fn draw(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (world, swarm) = (World::draw(rng), Swarm::draw(rng));
        let mut provider = provider_block(rng, &world);
        let mode = if chance(rng, 35) { Mode::Exec } else { Mode::Own };
        if mode == Mode::Exec {
            // azurerm has none.
            put(&mut provider, "/default_tags", Json::Null);
        }
        let first = Configuration::draw(rng, provider, world.dns_policy.is_some());
        let mut last = first.clone();
        let mut steps: Vec<_> = (0..rng.usize(2..=4)).map(|number| swarm.step(rng, &mut last, number == 0)).collect();
        for number in 0..steps.len() {
            let options = &mut steps[number].options;
            (options.mode, options.has_unknown_default_tags) =
                (mode, options.has_unknown_default_tags && mode == Mode::Own);
            match mode {
                _ if number == 0 || !chance(rng, 25) => {}
                Mode::Own => {
                    steps[number].back_from_azurerm =
                        with_fewer_blocks(&steps[number - 1].configuration, &steps[number].configuration);
                }
                _ => {
                    let is_for_one_run = |edit: &String| edit.ends_with("for this run only");
                    if !steps[number].edits.iter().any(is_for_one_run) {
                        let Step { edits, configuration, .. } = steps.remove(number);
                        steps.insert(number, Step { edits, ..Step::calm(configuration, Mode::Azurerm) });
                    }
                }
            }
        }
        // Without this, a service that was left soft-deleted would rightly stand in the way for ever.
        last.provider["features"][0]["api_management"][0]["recover_soft_deleted"] = json!(true);
        // A profile shows no trace of a write, so a tag that a policy rewrites is an error there, with this advice.
        let has_profile = last.resources.iter().any(|it| it.kind.resource.name == "traffic_manager_profile");
        if has_profile && matches!(world.tag_policy, Some(TagPolicy::Rewrites)) {
            last.provider["ignore_tags"] = json!([{"keys": [POLICY_TAG.0, FOREIGN_TAG]}]);
        }
        Self { world, first, steps, last, mode }
    }
}

fn provider_block(rng: &mut Rng, world: &World) -> Json {
    let soft_delete = json!({"purge_soft_delete_on_destroy": chance(rng, 70), "recover_soft_deleted": chance(rng, 85)});
    let mut block = json!({
        "features": [{"api_management": [soft_delete]}],
        "store_access_keys": chance(rng, 70),
        "allow_traffic_manager_put": world.needs_profile_put || chance(rng, 20),
        "allow_traffic_manager_exchange": chance(rng, 35),
    });
    if chance(rng, 45) {
        block["default_tags"] = json!([{"tags": configuration::tags(rng)}]);
    }
    if chance(rng, 35) {
        let keys = pick(rng, &[&[POLICY_TAG.0][..], &[FOREIGN_TAG], &[POLICY_TAG.0, FOREIGN_TAG]]).to_vec();
        block["ignore_tags"] = json!([{"keys": keys}]);
    }
    block
}

impl Swarm {
    fn draw(rng: &mut Rng) -> Self {
        Self {
            edits: (0..rng.usize(2..=6)).map(|_| *pick(rng, &EDITS)).collect(),
            troubles: (0..rng.usize(1..=5)).map(|_| pick(rng, &TROUBLES)).collect(),
            faults: *pick(rng, &[0, 50, 80, 100]),
            stops: *pick(rng, &[0, 0, 30, 70]),
            drift: *pick(rng, &[0, 0, 40, 90]),
            unknowns: *pick(rng, &[0, 0, 40, 90]),
            create_before_destroy: *pick(rng, &[0, 0, 60]),
            rarities: *pick(rng, &[0, 8, 25]),
        }
    }

    /// Edits `kept`, the configuration that later steps go on from.
    fn step(&self, rng: &mut Rng, kept: &mut Configuration, is_first: bool) -> Step {
        let (mut edits, before) = (Vec::new(), kept.clone());
        if !is_first {
            edits.extend((0..rng.usize(..=4)).filter_map(|_| pick(rng, &self.edits)(kept, rng)));
            edits.extend(chance(rng, self.rarities).then(|| kept.remove_all()));
        }
        let mut step = Step::calm(kept.clone(), Mode::Own);
        step.edits = edits;
        step.is_hurried = chance(rng, 30);
        step.options.parallelism = *pick(rng, &[1, 2, 10, 10]);
        step.options.order = rng.u64(..);
        step.options.creates_first = chance(rng, self.create_before_destroy);
        // Many histories begin well, so that their later steps have something to work on.
        if is_first && chance(rng, 40) {
            return step;
        }

        let aims = aims(&before, kept);
        self.draw_faults(rng, &mut step, &aims);
        if chance(rng, self.drift) {
            for _ in 0..rng.usize(1..=4) {
                let position = *pick(rng, &aims);
                let when = if chance(rng, 70) { &mut step.drift_before_apply } else { &mut step.drift_before_plan };
                when.extend(Drift::draw(rng, kept, position));
            }
        }
        if chance(rng, self.unknowns) {
            step.options.unknown = (0..rng.usize(1..=3)).filter_map(|_| unknown(rng, kept)).collect();
            step.options.has_unknown_default_tags = chance(rng, 15);
        }
        if !is_first {
            self.draw_rarities(rng, &mut step);
        }
        step
    }

    fn draw_faults(&self, rng: &mut Rng, step: &mut Step, aims: &[usize]) {
        if chance(rng, self.faults) {
            for _ in 0..rng.usize(1..=4) {
                let when = if chance(rng, 88) { &mut step.apply_faults } else { &mut step.plan_faults };
                let (trouble, position) = (*pick(rng, &self.troubles), *pick(rng, aims));
                when.push(Fault::draw(rng, trouble, &step.configuration, position));
            }
        }
        if chance(rng, self.stops) {
            let position = *pick(rng, aims);
            // The oldest fault strikes, and no other must take the stop's request.
            step.apply_faults.insert(0, Fault::draw(rng, &STOP, &step.configuration, position));
        }
    }

    /// None of these outlasts the step.
    fn draw_rarities(&self, rng: &mut Rng, step: &mut Step) {
        let Step { edits, configuration, options, reimport, .. } = step;
        let position = rng.usize(..configuration.resources.len());
        *reimport = chance(rng, self.rarities).then_some(position);
        options.skips_refresh = chance(rng, self.rarities / 2);
        options.replace = chance(rng, self.rarities).then_some(position);
        if options.replace.is_some() && chance(rng, 25) {
            configuration.provider["subscription_id"] = json!(OTHER_SUBSCRIPTION_ID);
            edits.push("bind to a provider of another subscription, for this run only".into());
        }
        if chance(rng, self.rarities) {
            let operation = pick(rng, &["/timeouts/create", "/timeouts/update"]);
            let edit = configuration.resources[position].set(operation, json!(pick(rng, &["3s", "40s"])));
            edits.push(edit + ", for this run only");
        }
        // A plan can refuse only the values that it knows.
        if options.unknown.is_empty() && chance(rng, self.rarities) {
            edits.extend(configuration.mistype_priority(rng));
        }
    }
}

/// The positions to aim faults and drift at. An edited resource is there several times, since only it gets a write.
fn aims(before: &Configuration, after: &Configuration) -> Vec<usize> {
    let weighted = |(position, (old, new)): (usize, (&Declared, &Declared))| {
        let is_edited = old.json != new.json || old.is_present != new.is_present;
        vec![position; if is_edited { 6 } else { 1 }]
    };
    before.resources.iter().zip(&after.resources).enumerate().flat_map(weighted).collect()
}

fn with_fewer_blocks(before: &Configuration, after: &Configuration) -> Vec<usize> {
    let has_fewer = |position: &usize| {
        let [old, new] = [before, after].map(|configuration| &configuration.resources[*position]);
        old.kind.blocks.iter().any(|(name, _)| old.json.get(name).is_some() && new.json.get(name).is_none())
    };
    (0..after.resources.len()).filter(has_fewer).collect()
}

impl Step {
    /// A plain `terraform apply`, in which nothing goes wrong.
    pub fn calm(configuration: Configuration, mode: Mode) -> Self {
        Self {
            edits: Vec::new(),
            configuration,
            options: Options { parallelism: 10, mode, ..Options::default() },
            drift_before_plan: Vec::new(),
            plan_faults: Vec::new(),
            drift_before_apply: Vec::new(),
            apply_faults: Vec::new(),
            is_hurried: false,
            back_from_azurerm: Vec::new(),
            reimport: None,
        }
    }
}

impl Drift {
    fn draw(rng: &mut Rng, configuration: &Configuration, position: usize) -> Option<Self> {
        let declared = &configuration.resources[position];
        let (pointer, value) = match rng.usize(..10) {
            0 => (String::new(), Json::Null),
            1..=3 if declared.kind.takes("tags") => {
                (format!("/tags/{}", pick(rng, &[FOREIGN_TAG, "team"])), json!("theirs"))
            }
            1 if declared.has_priority() => ("/properties/priority".into(), json!(50 + position)),
            _ => {
                let (pointer, value) = pick(rng, &declared.kind.drifts);
                (pointer.to_string(), value.clone())
            }
        };
        let ignored = ["/networkrulesets/", "/privatednszonegroups/", "/properties/publicNetworkAccess"];
        let is_ignored = ignored.iter().any(|member| pointer.starts_with(member));
        (declared.ignored.is_none() || !is_ignored).then_some(Self { position, pointer, value })
    }
}

/// An argument that is unknown at plan, or one item of it.
fn unknown(rng: &mut Rng, configuration: &Configuration) -> Option<(usize, String)> {
    let position = rng.usize(..configuration.resources.len());
    let declared = &configuration.resources[position];
    let pointer = match declared.kind.takes("tags") && rng.bool() {
        true => "/tags",
        false => rng.choice(declared.editable().collect::<Vec<_>>())?.pointer,
    };
    let item = match at(&declared.json, pointer) {
        Json::Object(members) => rng.choice(members.keys()).cloned(),
        Json::Array(items) if items.iter().all(Json::is_string) => rng.choice(0..items.len()).map(|n| n.to_string()),
        _ => None,
    };
    Some((position, item.filter(|_| chance(rng, 70)).map_or(pointer.into(), |item| format!("{pointer}/{item}"))))
}
