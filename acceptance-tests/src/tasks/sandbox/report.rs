//! The report, which is meant to be shared.
//!
//! It holds outcomes and the probes' answers, never a whole body or the message of a failed scenario, which may quote
//! state. Azure's own messages can name the caller, so everything also passes a [`Scrubber`].

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::probes::Answer;
use super::{Account, Item};

/// What is taken out wherever it appears, and what stands in its place.
const PATTERNS: [(&str, &str); 6] = [
    (r"eyJ[\w-]+\.[\w-]+\.[\w-]*", "[token]"),
    (r#"(?i)(SharedAccessKey|AccountKey|password|[?&](?:sig|[tcsh]))=[^;&\s"']+"#, "$1=[secret]"),
    (r"[A-Za-z0-9+/]{42,}={1,2}", "[secret]"),
    (r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "[id]"),
    (r"[\w.+#-]+@[\w-]+(\.[\w-]+)+", "[user]"),
    (r"[\r\n]+", " "),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Passed,
    Failed,
    Interrupted,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Passed => "ok",
            Self::Failed => "FAILED",
            Self::Interrupted => "interrupted",
        })
    }
}

pub struct Entry {
    pub name: String,
    pub outcome: Outcome,
    pub seconds: u64,
    pub answers: Vec<Answer>,
}

/// It is written again after each entry, so that a killed run leaves what it had learned.
pub struct Report {
    path: PathBuf,
    scrubber: Scrubber,
    endpoint: String,
    entries: Vec<Entry>,
    left_out: Vec<String>,
    ending: String,
}

impl Report {
    pub fn create(path: &Path, account: &Account, left_out: &[Item]) -> Result<Self> {
        let report = Self {
            path: path.into(),
            scrubber: Scrubber::new(account)?,
            endpoint: account.endpoint.clone(),
            entries: Vec::new(),
            left_out: left_out.iter().map(|item| item.name.clone()).collect(),
            ending: "The run has not ended, or was killed.".into(),
        };
        report.write()?;
        Ok(report)
    }

    pub fn add(&mut self, entry: Entry) -> Result<()> {
        self.entries.push(entry);
        self.write()
    }

    pub fn finish(&mut self, is_complete: bool, is_deleted: bool) -> Result<()> {
        let run = if is_complete { "reached its end" } else { "stopped early" };
        let group = if is_deleted { "is gone" } else { "COULD NOT BE DELETED" };
        self.ending = format!("The run {run}, and its resource group {group}.");
        self.write()
    }

    pub fn failed(&self) -> Vec<&str> {
        self.entries.iter().filter(|entry| entry.outcome == Outcome::Failed).map(|entry| &*entry.name).collect()
    }

    fn write(&self) -> Result<()> {
        std::fs::write(&self.path, self.to_string())
            .with_context(|| format!("{} cannot be written", self.path.display()))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Sandbox report of azfix {}\n", env!("CARGO_PKG_VERSION"))?;
        if self.endpoint.starts_with("https://127.0.0.1:") {
            writeln!(f, "**These are the simulator's answers. They say nothing about Azure.**\n")?;
        } else {
            writeln!(f, "The answers are from {}.\n", self.endpoint)?;
        }
        writeln!(f, "{}\n\n| Name | Outcome | Seconds |\n|---|---|---|", self.ending)?;
        self.entries.iter().try_for_each(|it| writeln!(f, "| {} | {} | {} |", it.name, it.outcome, it.seconds))?;
        self.left_out.iter().try_for_each(|name| writeln!(f, "| {name} | not opted in | |"))?;
        for entry in self.entries.iter().filter(|entry| !entry.answers.is_empty()) {
            writeln!(f, "\n## {}\n\n| Asked | Answer |\n|---|---|", entry.name)?;
            for Answer { asked, answer } in &entry.answers {
                writeln!(f, "| {asked} | {} |", self.scrubber.scrub(answer).replace('|', "\\|"))?;
            }
        }
        Ok(())
    }
}

struct Scrubber {
    /// The values of the variables whose name says that they are secret.
    secrets: Vec<String>,
    patterns: Vec<(Regex, &'static str)>,
}

impl Scrubber {
    fn new(account: &Account) -> Result<Self> {
        let is_secret = Regex::new("(?i)SECRET|PASSWORD|TOKEN|CERTIFICATE|KEY")?;
        // A switch such as `1` is no secret, and taking it out would garble every number.
        let secrets = account.environment.iter().filter(|(name, value)| is_secret.is_match(name) && value.len() > 5);
        let patterns = PATTERNS.iter().map(|(pattern, instead)| Ok((Regex::new(pattern)?, *instead)));
        Ok(Self {
            secrets: secrets.map(|(_, value)| value.clone()).collect(),
            patterns: patterns.collect::<Result<_>>()?,
        })
    }

    fn scrub(&self, text: &str) -> String {
        let text = self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[secret]"));
        self.patterns.iter().fold(text, |text, (pattern, instead)| pattern.replace_all(&text, *instead).into_owned())
    }
}
