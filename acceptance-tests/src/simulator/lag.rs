//! Reads that trail the writes: `sim.lag("privateEndpoints/*", Lag::Steady(delay))`.
//!
//! A 404 just after a create is reported of ARM, and azapi retries it. That a body or a deleted object lingers as
//! well, and that replicas take turns to answer, is assumed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::Value;
use tokio::time::Instant;

use super::azure::Azure;
use super::json::items;
use super::reply::Answer;
use super::{Simulator, id};
use crate::Request;

/// What GETs and lists show for this long after each change to an object. The end of an operation is a change too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lag {
    /// What was there before: a 404 after a create, the old body after an update, the object after a delete.
    Steady(Duration),
    /// For each path, the truth and what was there before by turns, beginning with the truth.
    Flipping(Duration),
}

#[derive(Default)]
pub struct Replicas {
    lags: Vec<(String, Lag)>,
    /// The oldest first.
    unseen: Vec<Change>,
    /// The paths whose next read goes to the replica that is behind, where reads flip.
    due_to_flip: BTreeSet<String>,
}

struct Change {
    key: String,
    before: Option<Value>,
    seen_at: Instant,
    flips: bool,
}

impl Simulator {
    /// Makes reads lag for the objects whose ID ends with `pattern`, as in [`Request::is`], and for their children.
    ///
    /// Where patterns overlap, the newest counts. Writes, preconditions and polling URLs go by the truth, and what a
    /// test or a policy's deployment does to an object starts no lag.
    pub fn lag(&self, pattern: &str, lag: Lag) {
        self.shared.lock().replicas.lags.push((pattern.into(), lag));
    }

    /// Makes every read show the truth from now on.
    pub fn end_lag(&self) {
        self.shared.lock().replicas = Replicas::default();
    }
}

/// Counts the request as a look at operations, and has `route` answer it from what its replica holds.
pub fn serve(azure: &mut Azure, request: &Request, route: impl FnOnce(&mut Azure) -> Answer) -> Answer {
    recording(azure, false, |azure| azure.look_at(&request.path));
    let is_poll = request.is("GET", "locations/*/*/*") && !request.is("GET", "deletedservices/*");
    if request.method != "GET" || is_poll {
        return recording(azure, request.is_write(), route);
    }
    let stale = azure.replicas.stale_for(&request.path);
    let truth = exchange(azure, stale);
    let answer = route(azure);
    exchange(azure, truth);
    answer
}

/// Notes what `action` changes. Unless it writes, it can change something only by ending an operation.
fn recording<T>(azure: &mut Azure, writes: bool, action: impl FnOnce(&mut Azure) -> T) -> T {
    if azure.replicas.lags.is_empty() || !(writes || azure.has_running_operations()) {
        return action(azure);
    }
    let before = azure.objects.clone();
    let result = action(azure);
    let added = azure.objects.keys().filter(|key| !before.contains_key(*key));
    for key in before.keys().chain(added) {
        azure.replicas.note(key, before.get(key), azure.objects.get(key));
    }
    result
}

/// Puts these objects in place, or takes them away, and gives what was there.
fn exchange(azure: &mut Azure, objects: BTreeMap<String, Option<Value>>) -> BTreeMap<String, Option<Value>> {
    let mut replaced = BTreeMap::new();
    for (key, object) in objects {
        let previous = match object {
            Some(object) => azure.objects.insert(key.clone(), object),
            None => azure.objects.remove(&key),
        };
        replaced.insert(key, previous);
    }
    replaced
}

impl Replicas {
    fn note(&mut self, key: &str, before: Option<&Value>, after: Option<&Value>) {
        if before == after {
            return;
        }
        // Traffic Manager endpoints are stored in their profile, which therefore lags with them.
        let endpoints = [before, after].into_iter().flatten().flat_map(|it| items(&it["properties"]["endpoints"]));
        let ids: Vec<_> = [key, id::top(key)].into_iter().chain(endpoints.map(id::of)).collect();
        let applies = |pattern: &str| ids.iter().any(|id| Request::new("GET", id, Value::Null).is("GET", pattern));
        if let Some((_, lag)) = self.lags.iter().rfind(|(pattern, _)| applies(pattern)) {
            let (Lag::Steady(delay) | Lag::Flipping(delay)) = *lag;
            let (seen_at, flips) = (Instant::now() + delay, matches!(lag, Lag::Flipping(_)));
            self.unseen.push(Change { key: key.into(), before: before.cloned(), seen_at, flips });
        }
    }

    /// The objects that this read sees as they were, by key.
    fn stale_for(&mut self, path: &str) -> BTreeMap<String, Option<Value>> {
        self.unseen.retain(|change| Instant::now() < change.seen_at);
        if self.unseen.is_empty() {
            self.due_to_flip.clear();
            return BTreeMap::new();
        }
        let is_flipped = self.due_to_flip.remove(&id::key(path));
        if !is_flipped {
            self.due_to_flip.insert(id::key(path));
        }
        // Of an object's changes, the oldest is collected last, and so it counts.
        let hidden = self.unseen.iter().rev().filter(|change| is_flipped || !change.flips);
        hidden.map(|change| (change.key.clone(), change.before.clone())).collect()
    }
}
