//! `TF_REATTACH_PROVIDERS`, by which a CLI uses a provider that is already running.

use std::path::Path;
use std::str::FromStr;

use derive_more::{Deref, DerefMut, Display, IntoIterator};
use serde_json::{Map, json};

use crate::front::Refusal;
use crate::value::Json;

pub(crate) const VARIABLE: &str = "TF_REATTACH_PROVIDERS";

/// A key of our own in an entry, which the CLI ignores.
const MARK: &str = "Azfix";

/// The variable's entries, by provider address.
#[derive(Debug, Default, Deref, DerefMut, Display, IntoIterator)]
#[display("{}", json!(_0))]
pub(crate) struct Reattach(Map<String, Json>);

impl Reattach {
    /// The entries that the user has set. A front's entry is left out: under `local-exec` it is that of the outer run.
    pub(crate) fn inherited() -> Result<Self, Refusal> {
        let text = std::env::var(VARIABLE).unwrap_or_default();
        let mut entries: Self = if text.is_empty() { Self::default() } else { text.parse()? };
        entries.retain(|_, entry| entry[MARK] != true);
        Ok(entries)
    }

    /// Refuses an entry for azurerm, which would take azfix's place. An address may leave out the host.
    pub(crate) fn check_for_azurerm(&self) -> Result<(), Refusal> {
        match self.0.keys().find(|key| format!("/{}", key.to_lowercase()).ends_with("/hashicorp/azurerm")) {
            Some(key) => Err(format!("{VARIABLE} already names {key}: remove that entry, or run without azfix").into()),
            None => Ok(()),
        }
    }

    /// Names this process as the provider at `address`.
    pub(crate) fn add_front(&mut self, address: &str, socket: &Path) {
        let entry = json!({
            "Protocol": "grpc",
            "ProtocolVersion": 5,
            "Pid": std::process::id(),
            // The CLI then neither shuts the front down nor kills it when it has done with one provider instance.
            "Test": true,
            "Addr": {"Network": "unix", "String": socket.to_string_lossy()},
            MARK: true,
        });
        self.0.insert(address.to_owned(), entry);
    }
}

impl FromStr for Reattach {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let invalid = |error| format!("{VARIABLE} is not a JSON object ({error}); correct it or unset it");
        Ok(Self(serde_json::from_str(text).map_err(invalid)?))
    }
}
