//! Fault injection: `sim.on("PUT", "privateEndpoints/*").times(2).answer(429, body)`.

use std::sync::Arc;

use serde_json::Value;

use super::reply::Reply;
use super::{Simulator, id};
use crate::Request;

#[derive(Clone)]
pub enum Effect {
    Answer(Reply),
    Amend(Vec<(String, String)>),
    FailOperation(Value),
    HoldOperation,
    LoseReply,
    CutBody,
    DropRequest,
    DropConnection,
    Stall,
    ExpireTokens,
    Run(Arc<dyn Fn() + Send + Sync>),
}

pub struct Fault {
    methods: String,
    pattern: String,
    subject: Option<String>,
    skip: usize,
    times: usize,
    hits: usize,
    /// Whether a request that it struck has been dealt with, or is stalled.
    pub landed: bool,
    pub released: bool,
    effect: Effect,
}

impl Fault {
    /// Counts the request, and gives the effect if it is this one's turn.
    pub fn strike(&mut self, request: &Request, subject: &str) -> Option<Effect> {
        let matches = request.is(&self.methods, &self.pattern) && self.subject.as_ref().is_none_or(|it| it == subject);
        if self.released || self.hits == self.times || !matches {
            return None;
        }
        if self.skip > 0 {
            self.skip -= 1;
            return None;
        }
        self.hits += 1;
        self.landed |= matches!(self.effect, Effect::Stall);
        Some(self.effect.clone())
    }
}

/// The requests that a fault will strike: every match, unless narrowed. Where faults overlap, the oldest strikes.
#[must_use = "nothing is injected until an effect is chosen"]
pub struct On {
    simulator: Simulator,
    methods: String,
    pattern: String,
    subject: Option<String>,
    skip: usize,
    times: usize,
    headers: Vec<(String, String)>,
}

impl Simulator {
    /// Begins a fault on the requests for which [`Request::is`] holds.
    pub fn on(&self, methods: &str, pattern: &str) -> On {
        let (methods, pattern) = (methods.into(), pattern.into());
        On { simulator: self.clone(), methods, pattern, subject: None, skip: 0, times: usize::MAX, headers: Vec::new() }
    }
}

impl On {
    /// Only requests on behalf of this resource: for it, its children, its network interface and their operations.
    pub fn concerning(self, id: &str) -> Self {
        Self { subject: Some(id::key(id)), ..self }
    }

    /// Only this many matches.
    pub fn times(self, times: usize) -> Self {
        Self { times, ..self }
    }

    /// Lets this many matches pass first.
    pub fn after(self, skip: usize) -> Self {
        Self { skip, ..self }
    }

    /// Only the nth match from now, counting from 1.
    pub fn nth(self, n: usize) -> Self {
        self.after(n - 1).times(1)
    }

    /// A header for [`answer`](Self::answer) or [`amend`](Self::amend), such as `retry-after`.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Answers this and does nothing. A JSON string is sent as HTML.
    pub fn answer(mut self, status: u16, body: Value) -> Injected {
        let headers = std::mem::take(&mut self.headers);
        self.inject(Effect::Answer(Reply { status, headers, body }))
    }

    /// Performs the request, and gives its reply these headers in place of any of the same name.
    pub fn amend(mut self) -> Injected {
        let headers = std::mem::take(&mut self.headers);
        self.inject(Effect::Amend(headers))
    }

    /// Accepts the write, then ends its operation with this error body. The code `Canceled` cancels it instead.
    pub fn fail_operation(self, error: Value) -> Injected {
        self.inject(Effect::FailOperation(error))
    }

    /// Accepts the write and keeps its operation running until [`Injected::release`].
    pub fn hold_operation(self) -> Injected {
        self.inject(Effect::HoldOperation)
    }

    /// Performs the request but answers 504 `GatewayTimeout`.
    pub fn lose_reply(self) -> Injected {
        self.inject(Effect::LoseReply)
    }

    /// Performs the request but sends only the first half of its reply's body.
    pub fn cut_body(self) -> Injected {
        self.inject(Effect::CutBody)
    }

    /// Closes the connection, with the request unperformed and unanswered.
    pub fn drop_request(self) -> Injected {
        self.inject(Effect::DropRequest)
    }

    /// Performs the request but closes the connection with no answer.
    pub fn drop_connection(self) -> Injected {
        self.inject(Effect::DropConnection)
    }

    /// Leaves the request unperformed and unanswered until [`Injected::release`].
    pub fn stall(self) -> Injected {
        self.inject(Effect::Stall)
    }

    /// Lets every token expire just before the request arrives.
    pub fn expire_tokens(self) -> Injected {
        self.inject(Effect::ExpireTokens)
    }

    /// Calls `action` just before the request is performed, to play someone who gets in first.
    pub fn first(self, action: impl Fn() + Send + Sync + 'static) -> Injected {
        self.inject(Effect::Run(Arc::new(action)))
    }

    fn inject(self, effect: Effect) -> Injected {
        let Self { simulator, methods, pattern, subject, skip, times, .. } = self;
        let index = simulator.shared.change(|azure| {
            azure.faults.push(Fault {
                methods,
                pattern,
                subject,
                skip,
                times,
                hits: 0,
                landed: false,
                released: false,
                effect,
            });
            azure.faults.len() - 1
        });
        Injected { simulator, index }
    }
}

/// A fault in force. Dropping this leaves it in force.
pub struct Injected {
    simulator: Simulator,
    index: usize,
}

impl Injected {
    /// How many requests it has struck. Assert on this, or a wrong pattern goes unnoticed.
    pub fn hits(&self) -> usize {
        self.simulator.shared.lock().faults[self.index].hits
    }

    /// Waits until it has had its effect once. By then, a held write has been accepted.
    #[track_caller]
    pub fn wait_until_hit(&self) {
        self.simulator.wait("the fault to strike", |azure| azure.faults[self.index].landed.then_some(()));
    }

    /// Ends the fault, finishes the operations that it holds and lets stalled requests go on.
    pub fn release(&self) {
        self.simulator.shared.change(|azure| {
            azure.faults[self.index].released = true;
            for index in 0..azure.operations.len() {
                if azure.operations[index].interference.held_by.take_if(|fault| *fault == self.index).is_some() {
                    azure.finish(index);
                }
            }
        });
    }
}
