//! Staying within ARM's read limit. Running into it costs a refused request and seconds of `Retry-After`, so reads
//! slow to the rate of refill once ARM says that few are left. Until it says so, nothing is held back.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Response;

/// The documented bucket for one principal, subscription and region.
const CAPACITY: f64 = 250.0;
const REFILL_PER_SECOND: f64 = 25.0;
/// Left unspent, since reads do not reach ARM in the order in which they were sent.
const RESERVE: f64 = 5.0;
const REMAINING: &str = "x-ms-ratelimit-remaining-subscription-reads";

#[derive(Default)]
pub(super) struct ReadRateLimiter {
    /// Held while waiting, so that reads go in the order in which they came.
    queue: tokio::sync::Mutex<()>,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    sent: u32,
    /// How many reads were left, and when.
    left: Option<(f64, Instant)>,
    /// When ARM last refused a read over the limit, and how long it asked to be left alone.
    closed: Option<(Instant, Duration)>,
}

/// A read's place in the order of sending.
pub(super) struct Ticket(u32);

impl ReadRateLimiter {
    /// Waits until a read can be expected to pass.
    pub(super) async fn admit(&self) -> Ticket {
        let _guard = self.queue.lock().await;
        loop {
            let taken = self.ledger.lock().take();
            match taken {
                Ok(ticket) => return ticket,
                Err(wait) => tokio::time::sleep(wait).await,
            }
        }
    }

    /// Learns from the answer to a read.
    pub(super) fn report(&self, Ticket(place): Ticket, answer: &Response) {
        let stated = answer.header(REMAINING).and_then(|count| count.parse::<u32>().ok());
        // Most 429s mean that one resource is busy, which is no reason to hold up the others.
        let is_over_limit = answer.status == 429
            && (stated == Some(0) || answer.body["error"]["code"] == "SubscriptionRequestsThrottled");
        let (mut ledger, now) = (self.ledger.lock(), Instant::now());
        if is_over_limit {
            ledger.left = Some((0.0, now));
            ledger.closed = answer.retry_after().map(|asked| (now, asked)).or(ledger.closed);
        } else if let Some(stated) = stated {
            ledger.left = Some((f64::from(stated) - f64::from(ledger.sent.wrapping_sub(place)), now));
        }
    }
}

impl Ledger {
    /// Spends one read, or says how long to wait for one.
    fn take(&mut self) -> Result<Ticket, Duration> {
        if let Some((since, asked)) = self.closed.filter(|(since, asked)| since.elapsed() < *asked) {
            return Err(asked.saturating_sub(since.elapsed()));
        }
        if let Some((left, then)) = self.left {
            let spare = (left + then.elapsed().as_secs_f64() * REFILL_PER_SECOND).min(CAPACITY) - 1.0;
            if spare < RESERVE {
                return Err(Duration::from_secs_f64(((RESERVE - spare) / REFILL_PER_SECOND).clamp(0.001, 1.0)));
            }
            self.left = Some((spare, Instant::now()));
        }
        self.sent = self.sent.wrapping_add(1);
        Ok(Ticket(self.sent))
    }
}
