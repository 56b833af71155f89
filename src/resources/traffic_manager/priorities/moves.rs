//! Reading a profile's priorities, and changing several as one step.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;

use super::{ARGUMENT, PATH, RANGE};
use crate::arm::Request;
use crate::engine::{Context, Failure, Fallible, LAG, Undo};
use crate::resources::traffic_manager::API_VERSION;
use crate::schema::lens;
use crate::value::Json;

/// An endpoint's place in its profile.
#[derive(Clone)]
pub(super) struct Rank {
    /// Its ID in lower case.
    pub key: String,
    pub name: String,
    pub priority: i64,
    /// Its JSON in the profile.
    body: Json,
}

#[derive(Clone)]
pub(super) struct Move {
    endpoint: Rank,
    from: i64,
    to: i64,
}

/// The moves that give each endpoint of `ring` the next one's priority, and the last the first one's.
pub(super) fn rotation(ring: &[&Rank], all: &[Rank]) -> Fallible<Vec<Move>> {
    // One has to wait at the end of the ranking meanwhile. That is the one that gets traffic last anyway.
    let mut ring = ring.to_vec();
    let least_preferred = (0..ring.len()).max_by_key(|&position| ring[position].priority).unwrap_or(0);
    ring.rotate_left(least_preferred);
    let Some((&parked, others)) = ring.split_first() else { return Ok(Vec::new()) };
    let spare = first_free(RANGE.rev(), all)?;

    let mut moves = vec![Move { endpoint: parked.clone(), from: parked.priority, to: spare }];
    let mut vacated = parked.priority;
    for &endpoint in others.iter().rev() {
        moves.push(Move { endpoint: endpoint.clone(), from: endpoint.priority, to: vacated });
        vacated = endpoint.priority;
    }
    moves.push(Move { endpoint: parked.clone(), from: spare, to: vacated });
    Ok(moves)
}

/// The move of `holder` to the nearest free priority, after its own if there is one.
pub(super) fn step_aside(holder: &Rank, all: &[Rank]) -> Fallible<Vec<Move>> {
    let nearest = (holder.priority..=*RANGE.end()).chain((*RANGE.start()..holder.priority).rev());
    Ok(vec![Move { endpoint: holder.clone(), from: holder.priority, to: first_free(nearest, all)? }])
}

fn first_free(mut candidates: impl Iterator<Item = i64>, all: &[Rank]) -> Fallible<i64> {
    let free = candidates.find(|&priority| all.iter().all(|rank| rank.priority != priority));
    free.ok_or_else(|| Failure::Message(format!("The profile has no free {ARGUMENT} to make room with.")))
}

/// A priority that this process has written, or `None` for a deleted endpoint, and when.
type Written = (Option<i64>, Instant);

/// The priorities of a profile's endpoints. What this process has just written counts for more than a read, which may
/// lag.
#[derive(Clone, Default)]
pub(super) struct Ranking(Arc<Mutex<HashMap<String, Written>>>);

impl Ranking {
    pub(super) fn note(&self, key: &str, priority: Option<i64>) {
        self.0.lock().insert(key.to_owned(), (priority, Instant::now()));
    }

    /// Without the right to read the profile there are none, and Azure reports any clash itself.
    pub(super) async fn read(&self, cx: &Context<'_>) -> Fallible<Vec<Rank>> {
        let profile = match cx.find(&Request::get(cx.id.object.outermost(), API_VERSION)).await {
            Err(Failure::Azure(error)) if error.has_status(403) => Json::Null,
            found => found?.unwrap_or_default(),
        };
        let written = self.0.lock();
        let rank = |body: &Json| {
            let key = lens::text(body, "id").to_lowercase();
            let recent = written.get(&key).filter(|(_, when)| when.elapsed() < LAG);
            let priority = recent.map_or(lens::get(body, PATH).as_i64(), |(priority, _)| *priority)?;
            Some(Rank { key, name: lens::text(body, "name").to_owned(), priority, body: body.clone() })
        };
        Ok(lens::items(lens::get(&profile, "properties/endpoints")).iter().filter_map(rank).collect())
    }

    /// Makes the moves in order. They are taken back if the call fails before it cancels its undo.
    pub(super) async fn make(&self, cx: &Context<'_>, moves: Vec<Move>) -> Fallible {
        let begun = Arc::<Mutex<Vec<Move>>>::default();
        cx.undo_on_failure(MoveBack { ranking: self.clone(), begun: begun.clone() });
        cx.keep_locks();
        for step in moves {
            begun.lock().push(step.clone());
            self.set(cx, &step.endpoint, step.from, step.to).await?;
        }
        Ok(())
    }

    async fn set(&self, cx: &Context<'_>, endpoint: &Rank, from: i64, to: i64) -> Fallible {
        let (path, mut patch, mut before) = (lens::text(&endpoint.body, "id"), json!({}), endpoint.body.clone());
        lens::put(&mut patch, PATH, json!(to));
        lens::put(&mut before, PATH, json!(from));
        cx.write_blindly(&Request::patch(path, API_VERSION, patch), Some(before)).await?;
        self.note(&endpoint.key, Some(to));
        Ok(())
    }
}

struct MoveBack {
    ranking: Ranking,
    begun: Arc<Mutex<Vec<Move>>>,
}

#[async_trait::async_trait]
impl Undo for MoveBack {
    fn what(&self) -> String {
        "put back the priorities that it had moved".into()
    }

    async fn run(&self, cx: &Context<'_>, failure: &Failure) -> Fallible<bool> {
        // The new endpoint that the room was made for is there after all.
        if cx.prior.is_null() && cx.sent().is_accepted() {
            return Ok(false);
        }
        let mut begun = self.begun.lock().clone();
        // Once a parked endpoint is on its way to its new place, going back would park it again.
        if let [first, .., last] = &begun[..]
            && first.endpoint.key == last.endpoint.key
            && !failure.is_refusal()
        {
            match self.ranking.set(cx, &last.endpoint, last.from, last.to).await {
                Err(failure) if failure.is_refusal() => {}
                finished => return finished.map(|()| false),
            }
        }
        begun.retain(|step| cx.sent_to(lens::text(&step.endpoint.body, "id")).may_have_landed());
        for step in begun.iter().rev() {
            self.ranking.set(cx, &step.endpoint, step.to, step.from).await?;
        }
        Ok(!begun.is_empty())
    }
}
