//! What one call has sent and waited for, for `explain`. It holds no body and no message from Azure, since either may
//! have a user's values in it.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::{Error, Request, Response};

/// Clones add to the same trace.
#[derive(Clone, Default)]
pub struct Trace(Arc<Mutex<Vec<Event>>>);

enum Event {
    Line(String),
    Wait { reason: String, time: Duration },
}

/// Why a call waits.
pub trait Reason: Display {
    /// The same with no user's values in it.
    fn brief(&self) -> String {
        self.to_string()
    }
}

impl Reason for &str {}
impl Reason for String {}
impl Reason for &String {}

impl Reason for &Error {
    fn brief(&self) -> String {
        let mut codes: Vec<&str> = self.faults.iter().map(|it| it.code.as_str()).filter(|it| is_word(it)).collect();
        codes.dedup();
        let text = self.to_string();
        let headline = text.lines().next().unwrap_or_default();
        if codes.is_empty() { headline.to_owned() } else { format!("{headline}: {}", codes.join(", ")) }
    }
}

/// A wait that is under way. It is counted when it is dropped, so a timeout that cuts it off does not lose it.
pub struct Waiting {
    trace: Trace,
    reason: String,
    since: Instant,
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let (mut events, waited) = (self.trace.0.lock(), self.since.elapsed());
        match events.last_mut() {
            Some(Event::Wait { reason, time }) if *reason == self.reason => *time += waited,
            _ => events.push(Event::Wait { reason: std::mem::take(&mut self.reason), time: waited }),
        }
    }
}

impl Trace {
    /// Adds a line, and gives its position.
    pub fn note(&self, line: impl Into<String>) -> usize {
        let mut events = self.0.lock();
        events.push(Event::Line(line.into()));
        events.len() - 1
    }

    pub fn waiting(&self, reason: impl Into<String>) -> Waiting {
        Waiting { trace: self.clone(), reason: reason.into(), since: Instant::now() }
    }

    /// Records a write before it goes out. The returned function adds its answer.
    pub(super) fn sending(&self, request: &Request) -> impl FnOnce(&Response) {
        let members = request.members().join(", ");
        let with = if members.is_empty() { "" } else { " with " };
        let sent = format!("{} {}{with}{members}", request.method, request.path());
        let position = self.note(format!("{sent}\nNo answer came."));
        move |response| {
            let code = response.body["error"]["code"].as_str().filter(|code| is_word(code));
            let code = code.map(|code| format!(" {code}")).unwrap_or_default();
            let id = response.request_id().map(|id| format!(", request ID {id}")).unwrap_or_default();
            if let Some(event) = self.0.lock().get_mut(position) {
                *event = Event::Line(format!("{sent}\nAnswer: {}{code}{id}", response.status));
            }
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let line = |event: &Event| match event {
            Event::Line(line) => line.clone(),
            Event::Wait { reason, time } => format!("Waited {:.1}s: {reason}", time.as_secs_f64()),
        };
        self.0.lock().iter().map(line).collect()
    }
}

fn is_word(code: &str) -> bool {
    (1..100).contains(&code.len()) && code.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
}
