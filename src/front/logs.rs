//! `TF_LOG` for both providers. The CLI collects no logs from a provider that it has not started, so the front writes
//! them where the CLI would.

use std::fs::File;
use std::io::{self, Write};

use azure_core::time::{OffsetDateTime, to_rfc3339};
use log::{LevelFilter, Log, Metadata, Record};
use serde_json::json;

/// The target under which azurerm's lines are logged.
pub(super) const AZURERM: &str = "azurerm";

pub(super) fn start() {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let level = variable("TF_LOG_PROVIDER").or_else(|| variable("TF_LOG"));
    // As for the CLI, a word that is no level means all of them.
    let level = level.map_or(LevelFilter::Off, |word| word.parse().unwrap_or(LevelFilter::Trace));
    if level != LevelFilter::Off {
        let file = variable("TF_LOG_PATH").and_then(|path| File::options().create(true).append(true).open(path).ok());
        let is_json = variable("TF_LOG").is_some_and(|word| word.eq_ignore_ascii_case("json"));
        if log::set_boxed_logger(Box::new(Lines { file, is_json })).is_ok() {
            log::set_max_level(level);
        }
    }
    // The call itself reports a panic, as a diagnostic.
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
}

struct Lines {
    /// Without one, lines go to stderr.
    file: Option<File>,
    is_json: bool,
}

impl Log for Lines {
    /// Other crates might log a header or a body, so only the two providers' records pass.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target() == AZURERM || metadata.target().starts_with("azfix")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let provider = if record.target() == AZURERM { AZURERM } else { "azfix" };
        let module = format!("provider.terraform-provider-{provider}");
        let (time, level, text) = (to_rfc3339(&OffsetDateTime::now_utc()), record.level(), record.args().to_string());
        let line = if self.is_json {
            let level = level.as_str().to_lowercase();
            format!("{}\n", json!({"@level": level, "@message": text, "@module": module, "@timestamp": time}))
        } else {
            format!("{time} [{level}] {module}: {text}\n")
        };
        // One write keeps the line whole among the CLI's. If it fails there is nowhere to say so.
        let _ = match self.file.as_ref() {
            Some(mut file) => file.write_all(line.as_bytes()),
            None => io::stderr().write_all(line.as_bytes()),
        };
    }

    fn flush(&self) {}
}
