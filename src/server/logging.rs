//! Logs, as the JSON lines on stderr that Terraform shows under `TF_LOG` or `TF_LOG_PROVIDER`.

use std::io::Write;

use log::{LevelFilter, Log, Metadata, Record};
use serde_json::json;

pub(super) fn start() {
    let is_wanted =
        ["TF_LOG", "TF_LOG_PROVIDER"].iter().any(|name| std::env::var_os(name).is_some_and(|level| !level.is_empty()));
    if is_wanted && log::set_logger(&Lines).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
    // Terraform takes a plain panic message for a crash. The call itself reports it as a diagnostic.
    std::panic::set_hook(Box::new(|panic| log::error!("{panic}")));
}

struct Lines;

impl Log for Lines {
    /// Other crates might log a header or a body, so only our own records pass.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("azfix")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let line = json!({"@level": record.level().as_str().to_lowercase(), "@message": record.args().to_string()});
            // With stderr closed there is nowhere to say so.
            let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
        }
    }

    fn flush(&self) {}
}
