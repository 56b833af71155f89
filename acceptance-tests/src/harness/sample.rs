//! Samples of stored state, which every later release must still open. See `fixtures/README.md`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::Estate;
use crate::estate::CERTIFICATE;
use crate::harness::tools;

const CONFIGURATION: &str = "main.tf";
const STATE: &str = "state.json";
const OBJECTS: &str = "azure.json";

/// A folder in `fixtures/state/`, named for the provider and the version that wrote it.
pub struct Sample {
    pub name: String,
}

impl Sample {
    pub fn all() -> Vec<Self> {
        let folders = fs::read_dir(root()).expect("fixtures/state cannot be read").flatten();
        folders.map(|folder| Self { name: folder.file_name().to_string_lossy().into() }).collect()
    }

    pub fn path(&self) -> PathBuf {
        root().join(&self.name)
    }

    pub fn estate(&self) -> Estate {
        Estate::new(self.read(CONFIGURATION))
    }

    /// The state file, with this process's certificate in it.
    pub fn state(&self) -> String {
        stand_ins().iter().fold(self.read(STATE), |state, (stand_in, real)| state.replace(stand_in, real))
    }

    /// What the simulator held, for a sample whose apply did not finish.
    pub fn objects(&self) -> BTreeMap<String, Value> {
        serde_json::from_str(&self.read(OBJECTS)).expect("the sample's objects are not JSON")
    }

    /// Fails if the sample exists.
    pub fn save(&self, estate: &Estate, state: &Value) -> Result<()> {
        let text = stand_ins().iter().fold(condensed(state), |text, (stand_in, real)| text.replace(real, stand_in));
        fs::create_dir_all(root())?;
        fs::create_dir(self.path()).with_context(|| format!("{} could not be made", self.path().display()))?;
        fs::write(self.path().join(CONFIGURATION), estate.to_string())?;
        Ok(fs::write(self.path().join(STATE), text)?)
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap_or_else(|error| panic!("{}/{file}: {error}", self.name))
    }
}

fn root() -> PathBuf {
    tools::repository().join("acceptance-tests/fixtures/state")
}

/// These keep a private key, even a throwaway one, out of the repository.
fn stand_ins() -> [(&'static str, &'static str); 3] {
    [("<pfx>", &CERTIFICATE.pfx), ("<cer>", &CERTIFICATE.cer), ("<thumbprint>", &CERTIFICATE.thumbprint)]
}

/// The same JSON with one line for each resource.
fn condensed(state: &Value) -> String {
    let mut frame = state.clone();
    let resources = std::mem::replace(&mut frame["resources"], json!("<resources>"));
    let lines: Vec<_> = resources.as_array().into_iter().flatten().map(Value::to_string).collect();
    format!("{frame}\n").replace("\"<resources>\"", &format!("[\n{}\n]", lines.join(",\n")))
}
