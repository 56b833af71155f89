//! ARM's read limit, as documented: a bucket of 250 that refills at 25 a second.

use tokio::time::Instant;

use super::azure::Azure;
use super::reply::{Answer, Reply};
use crate::Request;

const CAPACITY: f64 = 250.0;
const REFILL_PER_SECOND: f64 = 25.0;
const REMAINING: &str = "x-ms-ratelimit-remaining-subscription-reads";

/// Whether reads are limited, and whether answers say how many are left. Recordings show both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReadLimit {
    Off,
    Announced,
    Silent,
}

/// How many reads were left, and when. A test on a paused clock sees its own time here.
#[derive(Default)]
pub struct Bucket(Option<(f64, Instant)>);

/// Refuses a read that is over the limit, and otherwise has `serve` answer it.
pub fn limited(azure: &mut Azure, request: &Request, serve: impl FnOnce(&mut Azure) -> Answer) -> Answer {
    let limit = azure.behaviour.read_limit;
    if limit == ReadLimit::Off || request.method != "GET" {
        return serve(azure);
    }
    let refilled = |(left, then): (f64, Instant)| left + then.elapsed().as_secs_f64() * REFILL_PER_SECOND;
    let available = azure.reads.0.map_or(CAPACITY, refilled).min(CAPACITY);
    let (left, answer) = if available < 1.0 {
        // The least that whole seconds allow.
        let message = "Number of 'read' requests for the subscription exceeded the limit.";
        (available, Err(Reply::error(429, "SubscriptionRequestsThrottled", message).header("retry-after", 1)))
    } else {
        (available - 1.0, serve(azure))
    };
    azure.reads = Bucket(Some((left, Instant::now())));
    let announce =
        |reply: Reply| if limit == ReadLimit::Silent { reply } else { reply.header(REMAINING, left.floor()) };
    answer.map(announce).map_err(announce)
}
