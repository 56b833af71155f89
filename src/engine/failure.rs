//! Why an operation ended early, and how that is put to the user.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use futures::FutureExt;

use crate::arm;
use crate::mapping::Unstored;

pub type Fallible<T = ()> = Result<T, Failure>;

pub enum Failure {
    Azure(arm::Error),
    /// azfix will not go on, or cannot, for this reason.
    Message(String),
    /// A create met an object that it did not make.
    Exists,
    /// Another child of the same parent, named here, holds the exclusive value.
    Clash(String),
    Unstored(Vec<Unstored>),
    TimedOut {
        after: Duration,
        journal: arm::Journal,
    },
    Stopped,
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
            Self::Clash(holder) => write!(f, "It clashes with {holder:?}."),
            Self::Unstored(arguments) => {
                f.write_str("Azure accepted the write and did not store all of it:")?;
                arguments.iter().try_for_each(|Unstored { path, values }| match values {
                    Some((wanted, actual)) => write!(f, "\n  `{path}` should be {wanted} and is {actual}"),
                    None => write!(f, "\n  `{path}` is not as configured"),
                })?;
                f.write_str("\n\nA policy may have changed it, or the resource may not support it.")
            }
            Self::TimedOut { after, journal } => {
                write!(
                    f,
                    "It timed out after {after:?}. The resource's `timeouts` block can allow longer.\n\n{journal}"
                )
            }
            Self::Stopped => f.write_str("Terraform was interrupted. Azure may go on with what it had begun."),
        }
    }
}

/// Runs `work`, and turns a panic into a sentence. Terraform would show no panic's text and save no state.
pub async fn catch_panic<T>(work: impl Future<Output = T>) -> Result<T, String> {
    AssertUnwindSafe(work).catch_unwind().await.map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("azfix panicked: {}\n\nThis is a bug in azfix. Please report it.", text.unwrap_or("no message"))
    })
}
