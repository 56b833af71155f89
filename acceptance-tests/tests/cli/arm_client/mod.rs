//! The ARM client, in the provider's own process and over HTTPS.

mod broken_answers;
mod links;
mod retries;
