//! Logs, under `TF_LOG` or `TF_LOG_PROVIDER`.

use std::fs::File;
use std::io::{self, Write};

use azure_core::time::{OffsetDateTime, to_rfc3339};
use log::{LevelFilter, Log, Metadata, Record};
use serde_json::json;

/// The target under which `exec` logs azurerm's lines.
pub(crate) const AZURERM: &str = "azurerm";

pub(crate) enum Logger {
    /// JSON lines on stderr, which the CLI reads from a provider that it has started.
    ToCli,
    /// The CLI collects no logs from a reattached provider, so `exec` writes lines as the CLI would.
    #[cfg_attr(not(unix), expect(dead_code, reason = "there is no `exec`"))]
    BesideCli { file: Option<File>, is_json: bool },
}

impl Logger {
    #[cfg(unix)]
    pub(crate) fn beside_cli() -> Self {
        let path = variable("TF_LOG_PATH").filter(|_| level() != LevelFilter::Off);
        let file = path.and_then(|path| File::options().create(true).append(true).open(path).ok());
        Self::BesideCli { file, is_json: variable("TF_LOG").is_some_and(|word| word.eq_ignore_ascii_case("json")) }
    }

    pub(crate) fn start(self) {
        if log::set_boxed_logger(Box::new(self)).is_ok() {
            log::set_max_level(level());
        }
        // Terraform takes a plain panic message for a crash. The call itself reports the panic as a diagnostic.
        std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
    }
}

/// As for the CLI, a word that is no level, such as `json`, means every level.
fn level() -> LevelFilter {
    let word = variable("TF_LOG_PROVIDER").or_else(|| variable("TF_LOG"));
    word.map_or(LevelFilter::Off, |word| word.parse().unwrap_or(LevelFilter::Trace))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Log for Logger {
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
        let (time, text) = (to_rfc3339(&OffsetDateTime::now_utc()), record.args().to_string());
        let level = record.level().as_str().to_lowercase();
        let line = match self {
            Self::ToCli => json!({"@level": level, "@message": text}).to_string(),
            Self::BesideCli { is_json: true, .. } => {
                json!({"@level": level, "@message": text, "@module": module, "@timestamp": time}).to_string()
            }
            Self::BesideCli { .. } => format!("{time} [{}] {module}: {text}", record.level()),
        } + "\n";
        // One write keeps the line whole among the CLI's. If the write fails there is nowhere to say so.
        let _ = match self {
            Self::BesideCli { file: Some(file), .. } => (&*file).write_all(line.as_bytes()),
            _ => io::stderr().write_all(line.as_bytes()),
        };
    }

    fn flush(&self) {}
}
