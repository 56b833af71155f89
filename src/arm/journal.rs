//! What one call has heard from Azure and waited for, so that a timeout can say where it stood.

use std::fmt;
use std::time::Duration;

use super::{Request, Response};

#[derive(Clone, Debug, Default)]
pub struct Journal {
    last_answer: Option<String>,
    pub last_wait: Option<String>,
    /// The time lost to retries, and the reason for the last one.
    pub delay: Option<(Duration, String)>,
}

impl Journal {
    pub(super) fn hear(&mut self, request: &Request, Response { status, body, .. }: &Response) {
        let words = [&body["error"]["code"], &body["status"], &body["properties"]["provisioningState"]];
        let word = words.into_iter().find_map(|word| word.as_str()).filter(|word| word.len() < 100);
        let saying = word.map(|word| format!(", saying {word}")).unwrap_or_default();
        self.last_answer = Some(format!("Azure's last answer was {status} to {request}{saying}."));
    }

    /// Counts time that went on getting past an error, as opposed to time that Azure took to do the work.
    pub fn note_delay(&mut self, time: Duration, reason: impl ToString) {
        let so_far = self.delay.as_ref().map_or(Duration::ZERO, |(so_far, _)| *so_far);
        self.delay = Some((so_far + time, reason.to_string()));
    }
}

impl fmt::Display for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.last_answer.as_deref().unwrap_or("Azure has not answered."))?;
        self.last_wait.iter().try_for_each(|reason| write!(f, "\n\nThe last reason to wait was:\n{reason}"))
    }
}
