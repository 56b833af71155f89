//! Why there is no token.

use derive_more::Display;

#[derive(Clone, Debug, PartialEq, Eq, Display)]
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

impl std::error::Error for SignInError {}
