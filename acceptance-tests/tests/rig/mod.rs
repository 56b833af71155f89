//! What stands in for Terraform and for the network.

mod core;
mod errors;
mod link;
pub mod log;
mod mode;
pub mod rules;
mod subject;

use std::time::Duration;

use azfix::value::{Diagnostic, Diagnostics, Severity};

pub use self::core::{Action, Core, SavedPlan, configuration};
pub use self::errors::{breakdown, busy, denial, forbidden};
pub use self::link::{Provider, Sent, provider_block};
pub use self::mode::Mode;
pub use self::subject::{Subject, assert_fails, assert_silent, assert_warns, stop_after, stop_at_request};

pub const MINUTE: Duration = Duration::from_secs(60);

/// Runs `work` on a clock that jumps ahead whenever everything waits.
pub fn paused<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.unwrap().block_on(Box::pin(work))
}

/// The diagnostics of one call, as text.
#[derive(Debug, Default)]
pub struct Said {
    pub errors: String,
    pub warnings: String,
    summaries: Vec<String>,
}

impl Said {
    fn add(&mut self, diagnostics: Diagnostics) {
        for Diagnostic { severity, summary, detail, .. } in diagnostics {
            let list = if severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
            *list += &format!("{summary}\n{detail}\n");
            self.summaries.push(summary);
        }
    }

    pub fn extend(&mut self, more: Self) {
        self.errors += &more.errors;
        self.warnings += &more.warnings;
        self.summaries.extend(more.summaries);
    }

    /// Whether nothing was said, apart from what any plan says of the changes that the cases make.
    pub fn is_silent(&self) -> bool {
        let foreseen = [
            "Renaming the DNS zone group leaves a gap in DNS",
            "API Management keeps its old subnet in use for a while",
        ];
        self.summaries.iter().all(|summary| foreseen.contains(&summary.as_str()))
    }

    pub fn failed(&self) -> bool {
        !self.errors.is_empty()
    }

    #[track_caller]
    pub fn assert_success(&self) {
        assert!(!self.failed(), "{}", self.errors);
    }

    #[track_caller]
    pub fn assert_error(&self, words: &[&str]) {
        assert!(
            words.iter().all(|word| !word.is_empty() && self.errors.contains(word)),
            "expected an error with {words:?}: {self:#?}"
        );
    }
}
