//! How long to wait between tries.

use std::time::Duration;

use backoff::backoff::Backoff as _;
use backoff::{ExponentialBackoff, ExponentialBackoffBuilder};
use log::Level;

const GROWTH: f64 = 1.7;
/// How far a wait may stray from its step, either way, so that parallel calls do not come back together.
const JITTER: f64 = 0.3;

/// Growing waits. They have no end: the resource's `timeouts` bound the whole call.
pub struct Backoff {
    steps: ExponentialBackoff,
    /// What the log says of a wait, and at which level.
    logged: (&'static str, Level),
    waits: u32,
}

impl Backoff {
    /// Between tries of a request that failed: from 0.4 s up to 30 s.
    pub fn retrying() -> Self {
        Self::new(Duration::from_millis(400), Duration::from_secs(30), ("Retrying", Level::Info))
    }

    /// Between reads of something that a replica may not show yet: from 0.4 s up to 4 s.
    pub fn rereading() -> Self {
        Self::new(Duration::from_millis(400), Duration::from_secs(4), ("Retrying", Level::Info))
    }

    /// Between polls of something that is in progress: from 0.05 s up to 15 s.
    pub fn polling() -> Self {
        Self::new(Duration::from_millis(50), Duration::from_secs(15), ("Looking again", Level::Debug))
    }

    fn new(first: Duration, longest: Duration, logged: (&'static str, Level)) -> Self {
        let steps = ExponentialBackoffBuilder::new()
            .with_initial_interval(first)
            .with_multiplier(GROWTH)
            .with_max_interval(longest)
            .with_max_elapsed_time(None)
            // The crate's jitter cannot be seeded, so a history would not replay with it.
            .with_randomization_factor(0.0)
            .build();
        Self { steps, logged, waits: 0 }
    }

    /// How many waits have passed.
    pub fn waits(&self) -> u32 {
        self.waits
    }

    /// Waits as long as the server asked with `Retry-After`, or else for the next step. `subject` names what waits
    /// in the log, and `random` is from 0 to 1.
    pub(crate) async fn wait(&mut self, asked: Option<Duration>, random: f64, subject: &str, reason: &str) {
        let (wait, (doing, level)) = (self.next(asked, random), self.logged);
        log::log!(level, "{subject}: {doing} in {:.2}s: {reason}", wait.as_secs_f64());
        tokio::time::sleep(wait).await;
    }

    fn next(&mut self, asked: Option<Duration>, random: f64) -> Duration {
        let step = self.steps.next_backoff().unwrap_or(self.steps.max_interval);
        let own = step.mul_f64(1.0 + JITTER * (2.0 * random - 1.0));
        self.waits += 1;
        asked.filter(|asked| !asked.is_zero()).unwrap_or(own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_a_ceiling_and_vary() {
        let waits = |random| {
            let mut backoff = Backoff::retrying();
            (0..20).map(|_| backoff.next(None, random).as_secs_f64()).collect::<Vec<_>>()
        };
        let (shortest, longest) = (waits(0.0), waits(1.0));
        assert!(longest[0] < 1.0);
        assert_eq!((shortest[19].round(), longest[19].round()), (21.0, 39.0));
    }

    #[test]
    fn retry_after_wins_unless_it_is_zero() {
        assert_eq!(Backoff::retrying().next(Some(Duration::from_secs(12)), 0.5), Duration::from_secs(12));
        assert!(!Backoff::retrying().next(Some(Duration::ZERO), 0.5).is_zero());
    }
}
