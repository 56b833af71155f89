//! Why a call ended early, and how that is put to the user.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::FutureExt;

use crate::arm;
use crate::mapping::Unstored;
use crate::value::Path;

pub(crate) type Fallible<T = ()> = Result<T, Failure>;

pub(crate) enum Failure {
    Azure(arm::Error),
    /// azfix will not go on, or cannot, for this reason.
    Message(String),
    /// A create met an object that it did not make.
    Exists,
    /// The object at this path should exist, and Azure says that it does not.
    Gone(String),
    /// Azure accepted a write, and the object at this path is now `Failed`.
    LeftFailed(String),
    Unstored(Vec<Unstored>),
    /// A restored object differs from the plan in an argument that cannot be updated.
    CannotChange(Path),
    /// A failure, and what an extension has to add to it.
    Advised(Box<Failure>, String),
    TimedOut {
        after: Duration,
        journal: arm::Journal,
    },
    Stopped,
}

impl Failure {
    pub(crate) fn advised(self, advice: impl Into<String>) -> Self {
        Self::Advised(self.into(), advice.into())
    }

    /// Whether the call was cut off from outside, so that Azure may go on with what it had begun.
    pub(crate) fn is_interruption(&self) -> bool {
        matches!(self, Self::TimedOut { .. } | Self::Stopped)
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

impl From<arm::Error> for Failure {
    fn from(error: arm::Error) -> Self {
        Self::Azure(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Azure(error) => {
                write!(f, "{error}")?;
                error.advice().iter().try_for_each(|advice| write!(f, "\n\n{advice}"))
            }
            Self::Message(reason) => f.write_str(reason),
            Self::Exists => f.write_str("It already exists, and azfix has written nothing to it."),
            Self::Gone(path) => write!(f, "Azure answers 404 for {path}. If it no longer exists, plan again."),
            Self::LeftFailed(path) => write!(
                f,
                "Azure accepted the write, and {path} now shows the state Failed. Its activity log has the reason."
            ),
            Self::Unstored(arguments) => {
                f.write_str("Azure accepted the write and did not store all of it:")?;
                arguments.iter().try_for_each(|argument| write!(f, "\n  {argument}"))?;
                f.write_str("\n\nA policy may have changed it, or the resource may not support it.")
            }
            Self::CannotChange(path) => write!(f, "It has another `{path}`, which Azure cannot change in place."),
            Self::Advised(failure, advice) => write!(f, "{failure}\n\n{advice}"),
            Self::TimedOut { after, journal } => {
                write!(f, "It timed out after {after:?}. The resource's `timeouts` block can allow longer.")?;
                write!(f, "\n\n{journal}")
            }
            Self::Stopped => f.write_str("Terraform was interrupted. Azure may go on with what it had begun."),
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
