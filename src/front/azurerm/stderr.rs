//! What azurerm writes to stderr: its log, and the trace of a crash.

use log::Level;
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use crate::server::logging;
use crate::value::Json;

/// How the Go runtime begins its report of a crash.
const CRASHES: [&str; 3] = ["panic: ", "fatal error: ", "SIG"];
/// The goroutine at fault comes first, and thousands of lines about the others follow.
const TRACE_LINES: usize = 60;

/// Logs each line until the stream ends, and gives the trace if there was one. No other line is kept for the user,
/// since azurerm logs the bodies of its requests.
pub(super) async fn follow(stderr: impl AsyncRead + Unpin) -> String {
    let (mut lines, mut trace) = (BufReader::new(stderr).split(b'\n'), Vec::new());
    while let Ok(Some(line)) = lines.next_segment().await {
        let line = String::from_utf8_lossy(&line);
        log(&line);
        let is_of_trace = match trace.len() {
            0 => CRASHES.iter().any(|start| line.starts_with(start)),
            length => length < TRACE_LINES && !line.starts_with('{'),
        };
        if is_of_trace {
            trace.push(line.into_owned());
        }
    }
    trace.join("\n")
}

pub(super) fn log(line: &str) {
    if log::log_enabled!(target: logging::AZURERM, Level::Error) {
        let (level, text) = parse(line);
        log::log!(target: logging::AZURERM, level, "{text}");
    }
}

/// A line is a JSON record, or text that may begin with a level in brackets.
fn parse(line: &str) -> (Level, String) {
    let Ok(Json::Object(record)) = serde_json::from_str(line) else {
        let word = line.strip_prefix('[').and_then(|rest| rest.split_once(']')).map(|(word, _)| word);
        return (word.and_then(|word| word.parse().ok()).unwrap_or(Level::Debug), line.to_owned());
    };
    let text = |key| record.get(key).and_then(Json::as_str).unwrap_or_default();
    let fields = record.iter().filter(|(key, _)| !key.starts_with('@')).map(|(key, value)| format!(" {key}={value}"));
    (text("@level").parse().unwrap_or(Level::Debug), text("@message").to_owned() + &fields.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_its_level() {
        let record = r#"{"@level":"trace","@message":"Served","@timestamp":"now","tf_rpc":"Stop"}"#;
        assert_eq!(parse(record), (Level::Trace, r#"Served tf_rpc="Stop""#.into()));
        assert_eq!(parse("[WARN] slow"), (Level::Warn, "[WARN] slow".into()));
        assert_eq!(parse("GET /").0, Level::Debug);
    }

    #[tokio::test]
    async fn the_trace_holds_no_line_of_the_log() {
        let stderr = "[DEBUG] a secret\npanic: nil map\n{\"@message\":\"a secret\"}\ngoroutine 7 [running]:\n";
        assert_eq!(follow(stderr.as_bytes()).await, "panic: nil map\ngoroutine 7 [running]:");
    }
}
