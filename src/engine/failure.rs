//! Why a call ended early, and how that is put to the user.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use derive_more::{Display, From};
use futures::FutureExt;

use crate::arm;
use crate::mapping::Unstored;
use crate::value::Path;

pub(crate) type Fallible<T = ()> = Result<T, Failure>;

#[derive(Display, From)]
pub(crate) enum Failure {
    #[display("{_0}{}", _0.advice().map(|advice| format!("\n\n{advice}")).unwrap_or_default())]
    #[from]
    Azure(arm::Error),
    /// azfix will not go on, or cannot, for this reason.
    Message(String),
    #[display("It already exists, and azfix has written nothing to it.")]
    Exists,
    #[display("Azure answers 404 for {_0}. If it no longer exists, plan again.")]
    Gone(String),
    #[display("Azure accepted the write, and {_0} now shows the state Failed. Its activity log has the reason.")]
    LeftFailed(String),
    #[display(
        "Azure accepted the write and did not store all of it:{}\n\nA policy may have changed it, or the resource may \
         not support it.",
        _0.iter().map(|argument| format!("\n  {argument}")).collect::<String>()
    )]
    Unstored(Vec<Unstored>),
    /// A restored object differs from the plan in this argument.
    #[display("It has another `{_0}`, which Azure cannot change in place.")]
    CannotChange(Path),
    /// A failure, and what an extension has to add to it.
    #[display("{_0}\n\n{_1}")]
    Advised(Box<Failure>, String),
    #[display("It timed out after {_0:?}. The resource's `timeouts` block can allow longer.\n\n{_1}")]
    TimedOut(Duration, arm::Journal),
    #[display("Terraform was interrupted. Azure may go on with what it had begun.")]
    Stopped,
}

impl Failure {
    pub(crate) fn advised(self, advice: impl Into<String>) -> Self {
        Self::Advised(self.into(), advice.into())
    }

    /// Whether the call was cut off from outside, so that Azure may go on with what it had begun.
    pub(crate) fn is_interruption(&self) -> bool {
        matches!(self, Self::TimedOut(..) | Self::Stopped)
    }

    /// Whether Azure has turned something down, as opposed to being busy, broken or out of reach.
    pub(crate) fn is_refusal(&self) -> bool {
        match self {
            Self::Azure(error) => error.is_refusal(),
            Self::Advised(failure, _) => failure.is_refusal(),
            other => !other.is_interruption(),
        }
    }
}

/// Runs `work`, and turns a panic into a sentence. Terraform would show no panic's text and save no state.
pub(crate) async fn catch_panic<T>(work: impl Future<Output = T>) -> Result<T, String> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("azfix panicked: {}\n\nThis is a bug in azfix. Please report it.", text.unwrap_or("no message"))
    })
}
