//! How long to wait between tries. This is the only user of the `backoff` crate.

use std::time::Duration;

use ::backoff::backoff::Backoff as _;
use ::backoff::{ExponentialBackoff, ExponentialBackoffBuilder};
use log::Level;

use super::Class;

/// Growing waits with jitter. They have no end: the resource's `timeouts` bound the whole operation.
pub struct Backoff {
    backoff: ExponentialBackoff,
    /// What the log says of a wait, and at which level.
    logged: (&'static str, Level),
    waits: u32,
    doubtful_errors: u32,
}

impl Backoff {
    /// Between tries of a request that failed: from 0.4 s up to 30 s.
    pub fn retrying() -> Self {
        Self::new(Duration::from_millis(400), Duration::from_secs(30), ("Retrying", Level::Info))
    }

    /// Between looks at something that is under way: from 0.05 s up to 15 s.
    pub fn polling() -> Self {
        Self::new(Duration::from_millis(50), Duration::from_secs(15), ("Looking again", Level::Debug))
    }

    fn new(first: Duration, longest: Duration, logged: (&'static str, Level)) -> Self {
        let backoff = ExponentialBackoffBuilder::new()
            .with_initial_interval(first)
            .with_max_interval(longest)
            .with_multiplier(1.7)
            .with_randomization_factor(0.3)
            .with_max_elapsed_time(None)
            .build();
        Self { backoff, logged, waits: 0, doubtful_errors: 0 }
    }

    /// Whether an error of this class deserves another try. A busy Azure always does, and does not use up the few
    /// tries that other errors get.
    pub fn may_retry(&mut self, class: Class) -> bool {
        let allowed = match class {
            Class::NetworkBusy | Class::Busy => return true,
            Class::Transient | Class::Stale => 8,
            Class::Unreachable => 3,
            Class::Unregistered | Class::Denied | Class::Final => 0,
        };
        self.doubtful_errors += 1;
        self.doubtful_errors <= allowed
    }

    /// How many waits have passed.
    pub fn waits(&self) -> u32 {
        self.waits
    }

    /// Waits as long as Azure asked with `Retry-After`, or else for the next step of the backoff.
    pub(super) async fn wait(&mut self, asked: Option<Duration>, reason: &str) {
        let (wait, (doing, level)) = (self.next(asked), self.logged);
        log::log!(level, "{doing} in {:.2}s: {reason}", wait.as_secs_f64());
        tokio::time::sleep(wait).await;
    }

    fn next(&mut self, asked: Option<Duration>) -> Duration {
        self.waits += 1;
        let own = self.backoff.next_backoff().unwrap_or(self.backoff.max_interval);
        asked.filter(|asked| !asked.is_zero()).unwrap_or(own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_a_ceiling_and_vary() {
        let waits = || (0..20).scan(Backoff::retrying(), |backoff, _| Some(backoff.next(None))).collect::<Vec<_>>();
        let first = waits();
        assert!(first[0] < Duration::from_secs(1));
        assert!((Duration::from_secs(20)..Duration::from_secs(40)).contains(&first[19]));
        assert_ne!(first, waits());
    }

    #[test]
    fn retry_after_wins_unless_it_is_zero() {
        assert_eq!(Backoff::retrying().next(Some(Duration::from_secs(12))), Duration::from_secs(12));
        assert!(!Backoff::retrying().next(Some(Duration::ZERO)).is_zero());
    }
}
