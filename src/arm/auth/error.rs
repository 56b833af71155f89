//! Why there is no token.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SignInError {
    /// The issuer's last word. Asking again will not help.
    Refused(String),
    /// It may pass: no connection, no answer in time, a 429 or a 5xx.
    Unavailable(String),
}

impl SignInError {
    /// The same kind of error in other words.
    pub(super) fn reword(self, words: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Refused(reason) => Self::Refused(words(reason)),
            Self::Unavailable(reason) => Self::Unavailable(words(reason)),
        }
    }
}

impl fmt::Display for SignInError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Refused(reason) | Self::Unavailable(reason)) = self;
        f.write_str(reason)
    }
}

impl std::error::Error for SignInError {}
