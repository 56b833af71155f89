//! A user's configuration, and the edits that they make to it.

use std::fmt;

use azfix::value::Json;
use fastrand::Rng;
use serde_json::json;

use super::catalog::{KINDS, PREREQUISITES, PRIORITY, ZONE_GROUP};
use super::kind::{Argument, Kind, at, put};
use super::{chance, pick};

/// How the name of each resource in a history begins.
pub const LABEL: &str = "subject";
const TAG_NAMES: [&str; 3] = ["team", "stage", "owner"];
const TAG_VALUES: [&str; 2] = ["red", "blue"];
pub const DEFAULT_TAGS: &str = "/default_tags/0/tags";

#[derive(Clone)]
pub struct Configuration {
    /// The provider block, as in a `.tf.json` file.
    pub provider: Json,
    /// Each resource keeps its position for the whole history, declared or not.
    pub resources: Vec<Declared>,
}

#[derive(Clone)]
pub struct Declared {
    pub kind: &'static Kind,
    pub label: String,
    pub is_present: bool,
    pub json: Json,
    /// The resource whose ID it takes as its kind's `reference`.
    pub refers_to: Option<usize>,
    /// The arguments that this history leaves to Azure or to a policy.
    left_out: Vec<&'static str>,
    /// The block in its `ignore_changes`. Neither the user nor anyone else edits that after the create.
    pub ignored: Option<&'static str>,
}

/// Changes the configuration and says how, if it can.
pub type Edit = fn(&mut Configuration, &mut Rng) -> Option<String>;

pub const EDITS: [Edit; 10] = [
    Configuration::set_argument,
    Configuration::set_argument,
    Configuration::set_argument,
    Configuration::reorder,
    Configuration::toggle_block,
    Configuration::toggle_resource,
    Configuration::rename,
    Configuration::set_tag,
    Configuration::set_default_tag,
    Configuration::move_tag,
];

impl Configuration {
    /// Two to four resources of a few types, so that they often have something to contend for.
    pub fn draw(rng: &mut Rng, provider: Json, has_dns_policy: bool) -> Self {
        let types: Vec<usize> = (0..rng.usize(1..=3)).map(|_| rng.usize(..KINDS.len())).collect();
        let mut drawn: Vec<usize> = (0..rng.usize(2..=4)).map(|_| *pick(rng, &types)).collect();
        if let Some((_, wanted)) =
            KINDS[drawn[0]].reference.filter(|_| chance(rng, if KINDS[drawn[0]].host.is_some() { 70 } else { 30 }))
        {
            let wanted = *pick(rng, wanted);
            drawn[1] = KINDS.iter().position(|kind| kind.resource.name == wanted).expect("no such type");
        }
        drawn.sort_unstable();

        let left_out = [(PRIORITY, chance(rng, 15)), (ZONE_GROUP, has_dns_policy)];
        let left_out: Vec<_> = left_out.into_iter().filter(|(_, is_out)| *is_out).map(|(it, _)| it).collect();
        let mut configuration = Self { provider, resources: Vec::new() };
        for (position, kind) in drawn.into_iter().map(|index| &KINDS[index]).enumerate() {
            let is_referred_to = |other: &Declared| {
                other.is_present && kind.reference.is_some_and(|(_, types)| types.contains(&other.kind.resource.name))
            };
            let mut declared = Declared::draw(rng, kind, position, left_out.clone());
            declared.refers_to = configuration.resources.iter().position(is_referred_to);
            configuration.make_room_for(&mut declared);
            if has_dns_policy && kind.takes("wait_for_private_dns_zone_group") && rng.bool() {
                declared.json["wait_for_private_dns_zone_group"] = json!(true);
            }
            configuration.resources.push(declared);
        }
        configuration
    }

    /// Fits the resource that a slice refers to for it, or drops the reference if that has such a slice already.
    fn make_room_for(&mut self, slice: &mut Declared) {
        let Some((host, position)) = slice.kind.host.as_ref().zip(slice.refers_to) else { return };
        let is_rival = |other: &Declared| other.kind.host.is_some() && other.refers_to == Some(position);
        if !host.takes_many && self.resources.iter().any(is_rival) {
            slice.refers_to = None;
            return;
        }
        let declared = &mut self.resources[position];
        declared.left_out.extend(host.leaves_out);
        host.leaves_out.iter().for_each(|pointer| put(&mut declared.json, pointer, Json::Null));
        for (name, value) in host.needs.as_object().into_iter().flatten() {
            declared.json[name] = value.clone();
        }
    }

    /// The resource's ID in lower case.
    pub fn id(&self, position: usize) -> String {
        let Declared { kind, json, refers_to, .. } = &self.resources[position];
        let mut id = kind.id.replace("{group}/", &PREREQUISITES.id(""));
        if let Some(((pointer, _), other)) = kind.reference.zip(*refers_to) {
            id = id.replace(&format!("{{{}}}", &pointer[1..]), &self.id(other));
        }
        for (name, value) in json.as_object().into_iter().flatten() {
            id = id.replace(&format!("{{{name}}}"), value.as_str().unwrap_or_default());
        }
        id.to_lowercase()
    }

    /// Whether the first resource refers to the second, directly or through others.
    pub fn depends(&self, dependent: usize, on: usize) -> bool {
        self.resources[dependent].refers_to.is_some_and(|other| other == on || self.depends(other, on))
    }

    fn pick(&mut self, rng: &mut Rng, suits: impl Fn(&Declared) -> bool) -> Option<&mut Declared> {
        rng.choice(self.resources.iter_mut().filter(|it| it.is_present && suits(it)).collect::<Vec<_>>())
    }

    fn set_argument(&mut self, rng: &mut Rng) -> Option<String> {
        let declared = self.pick(rng, |_| true)?;
        let argument = rng.choice(declared.editable().filter(|it| it.pointer != PRIORITY).collect::<Vec<_>>())?;
        let others = argument.values.iter().filter(|(value, _)| value != at(&declared.json, argument.pointer));
        let (value, _) = rng.choice(others.collect::<Vec<_>>())?;
        Some(declared.set(argument.pointer, value.clone()))
    }

    /// Deals the endpoints' priorities anew. All the endpoints of a history are in one profile.
    fn reorder(&mut self, rng: &mut Rng) -> Option<String> {
        let ranked: Vec<_> = self.resources.iter_mut().filter(|it| it.has_priority()).collect();
        let mut priorities: Vec<usize> = (1..=if rng.bool() { ranked.len() } else { 4 }).collect();
        rng.shuffle(&mut priorities);
        let edits: Vec<_> = ranked.into_iter().zip(priorities).map(|(it, new)| it.set(PRIORITY, json!(new))).collect();
        (!edits.is_empty()).then(|| edits.join(", "))
    }

    /// Gives one endpoint another's priority.
    pub fn mistype_priority(&mut self, rng: &mut Rng) -> Option<String> {
        let taken = at(&self.pick(rng, Declared::has_priority)?.json, PRIORITY).clone();
        let other = self.pick(rng, |it| it.has_priority() && *at(&it.json, PRIORITY) != taken)?;
        Some(other.set(PRIORITY, taken) + ", by mistake and for this run only")
    }

    fn toggle_block(&mut self, rng: &mut Rng) -> Option<String> {
        let declared = self.pick(rng, |it| !it.kind.blocks.is_empty())?;
        let (name, empty) = pick(rng, &declared.kind.blocks);
        let pointer = Some(format!("/{name}")).filter(|pointer| !declared.left_out.contains(&pointer.as_str()))?;
        if declared.json.get(name).is_some() {
            return Some(declared.set(&pointer, Json::Null));
        }
        declared.json[name] = empty.clone();
        declared.fill(rng, &pointer);
        Some(declared.set(&pointer, declared.json[name].clone()))
    }

    /// Removes a resource with those that depend on it, or adds one with those that it depends on.
    fn toggle_resource(&mut self, rng: &mut Rng) -> Option<String> {
        let chosen = rng.usize(..self.resources.len());
        let is_added = !self.resources[chosen].is_present;
        let mut labels = Vec::new();
        for other in 0..self.resources.len() {
            if other == chosen || if is_added { self.depends(chosen, other) } else { self.depends(other, chosen) } {
                self.resources[other].is_present = is_added;
                labels.push(self.resources[other].label.clone());
            }
        }
        Some(format!("{} {}", if is_added { "declare" } else { "remove" }, labels.join(", ")))
    }

    pub fn remove_all(&mut self) -> String {
        self.resources.iter_mut().for_each(|declared| declared.is_present = false);
        "remove every resource".into()
    }

    fn rename(&mut self, rng: &mut Rng) -> Option<String> {
        let declared = self.pick(rng, |it| it.kind.takes("name"))?;
        let suffix = if declared.json["name"] == declared.label { "-renamed" } else { "" };
        let name = json!(format!("{}{suffix}", declared.label));
        // Two profiles cannot share a DNS name, so under `create_before_destroy` no provider could rename just one.
        if declared.kind.takes("dns_config") {
            declared.set("/dns_config/0/relative_name", name.clone());
        }
        Some(declared.set("/name", name))
    }

    fn set_tag(&mut self, rng: &mut Rng) -> Option<String> {
        let declared = self.pick(rng, |it| it.kind.takes("tags"))?;
        let (name, value) = tag(rng);
        Some(declared.set(&format!("/tags/{name}"), value))
    }

    fn set_default_tag(&mut self, rng: &mut Rng) -> Option<String> {
        let (name, value) = tag(rng);
        self.provider.get("default_tags")?;
        put(&mut self.provider, &format!("{DEFAULT_TAGS}/{name}"), value.clone());
        Some(format!("provider{DEFAULT_TAGS}/{name} = {value}"))
    }

    fn move_tag(&mut self, rng: &mut Rng) -> Option<String> {
        self.provider.get("default_tags")?;
        let declared = self.pick(rng, |it| it.kind.takes("tags"))?;
        let name = rng.choice(declared.json["tags"].as_object()?.keys())?.clone();
        let value = declared.json["tags"][&name].clone();
        let removal = declared.set(&format!("/tags/{name}"), Json::Null);
        put(&mut self.provider, &format!("{DEFAULT_TAGS}/{name}"), value.clone());
        Some(format!("{removal}, provider{DEFAULT_TAGS}/{name} = {value}"))
    }
}

impl Declared {
    fn draw(rng: &mut Rng, kind: &'static Kind, position: usize, left_out: Vec<&'static str>) -> Self {
        let label = format!("{LABEL}{position}");
        let mut json: Json = serde_json::from_str(&kind.required.to_string().replace("{label}", &label)).unwrap();
        let common = [
            ("name", json!(label)),
            ("resource_group_name", json!(PREREQUISITES.resource_group_name)),
            ("location", json!(PREREQUISITES.location)),
            ("tags", tags(rng)),
            // Short enough that an outage which lasts for the rest of a run is cheap to sit out.
            ("timeouts", json!({"create": "15m", "update": "15m", "delete": "15m", "read": "3m"})),
        ];
        common.into_iter().filter(|(name, _)| kind.takes(name)).for_each(|(name, value)| json[name] = value);
        kind.blocks.iter().filter(|_| chance(rng, 60)).for_each(|(name, empty)| json[name] = empty.clone());

        let is_present = position == 0 || chance(rng, 85);
        let mut declared = Self { kind, label, is_present, json, refers_to: None, left_out, ignored: None };
        declared.fill(rng, "");
        if declared.has_priority() {
            declared.set(PRIORITY, json!(position + 1));
        }
        let mut blocks = ["/private_dns_zone_group", "/network_rulesets", "/network_rule_set"].into_iter();
        if let Some(block) = blocks.find(|block| !at(&declared.json, block).is_null()).filter(|_| chance(rng, 25)) {
            let members = kind.arguments.iter().map(|argument| argument.pointer).filter(|it| it.starts_with(block));
            // A namespace's public access follows its rule set's.
            declared.left_out.extend(members.chain([block, "/public_network_access_enabled"]));
            declared.ignored = Some(&block[1..]);
        }
        declared
    }

    /// Draws a value for each argument below the pointer.
    fn fill(&mut self, rng: &mut Rng, below: &str) {
        let arguments: Vec<_> = self.editable().filter(|argument| argument.pointer.starts_with(below)).collect();
        for argument in arguments {
            put(&mut self.json, argument.pointer, pick(rng, &argument.values).0.clone());
        }
    }

    pub fn editable(&self) -> impl Iterator<Item = &'static Argument> {
        self.kind.arguments.iter().filter(|it| it.has_place_in(&self.json) && !self.left_out.contains(&it.pointer))
    }

    pub fn has_priority(&self) -> bool {
        !at(&self.json, PRIORITY).is_null()
    }

    pub fn set(&mut self, pointer: &str, value: Json) -> String {
        let edit = format!("{}{pointer} = {value}", self.label);
        put(&mut self.json, pointer, value);
        edit
    }
}

pub fn tags(rng: &mut Rng) -> Json {
    (0..rng.usize(..4)).map(|_| (*pick(rng, &TAG_NAMES), *pick(rng, &TAG_VALUES))).collect()
}

/// A tag, or with null its removal.
fn tag(rng: &mut Rng) -> (&'static str, Json) {
    (*pick(rng, &TAG_NAMES), if chance(rng, 30) { Json::Null } else { json!(pick(rng, &TAG_VALUES)) })
}

impl fmt::Display for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "provider {}", self.provider)?;
        for Declared { kind, label, is_present, json, refers_to, ignored, .. } in &self.resources {
            let ignored = ignored.map(|block| format!(", ignoring {block}")).unwrap_or_default();
            let reference = refers_to.map(|other| format!(", referring to {LABEL}{other}")).unwrap_or_default();
            let absence = if *is_present { "" } else { ", not declared yet" };
            write!(f, "\n{label} ({}{reference}{ignored}{absence}) {json}", kind.resource.name)?;
        }
        Ok(())
    }
}
