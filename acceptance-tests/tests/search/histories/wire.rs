//! One provider process, the faults that it meets, and the record of what it sent.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use acceptance_tests::simulator::Injected;
use acceptance_tests::{Request, Simulator};
use azfix::arm::auth::SignInError;
use azfix::value::Json;
use tokio::time::Instant;

use super::faults::{Effect, Extent, Fault, Trouble};
use super::truth::Truth;
use crate::rig::Provider;

/// Longer than any run.
const FOREVER: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub struct Process {
    pub provider: Arc<Provider>,
    wire: Arc<Mutex<Wire>>,
}

/// A request as the simulator logged it, with its path in lower case.
pub struct Exchange {
    pub request: Request,
    pub at: Instant,
    pub met: Option<&'static Trouble>,
    /// For a DELETE, whether its object was there and had not failed.
    pub was_healthy: bool,
}

#[derive(Default)]
struct Wire {
    provider: Weak<Provider>,
    faults: Vec<Armed>,
    exchanges: Vec<Exchange>,
}

struct Armed {
    fault: Fault,
    injected: Injected,
    hits: usize,
    ends: Option<Instant>,
}

impl Exchange {
    /// Whether a whole answer said yes.
    pub fn is_acknowledged(&self) -> bool {
        (200..300).contains(&self.request.status) && !matches!(self.met, Some(Trouble { effect: Effect::CutBody, .. }))
    }

    /// Whether it came to nothing, or may have. A 404 for what is not there is a plain answer.
    pub fn is_thwarted(&self) -> bool {
        let is_absence = self.request.status == 404 && self.met.is_none();
        (!self.is_acknowledged() && !is_absence) || self.has_failed_operation()
    }

    pub fn is_restore(&self) -> bool {
        self.request.body["properties"]["restore"] == true
    }

    pub fn has_failed_operation(&self) -> bool {
        self.request.began_operation && matches!(self.met, Some(Trouble { effect: Effect::FailedOperation(_), .. }))
    }

    pub fn is_under(&self, id: &str) -> bool {
        self.request.path.strip_prefix(id).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl Process {
    pub fn start(azure: &Simulator, block: &azfix::value::Value, faults: &[Fault]) -> Self {
        let faults = faults.iter().map(|fault| Armed::new(azure, fault)).collect();
        let wire = Arc::new(Mutex::new(Wire { faults, ..Wire::default() }));
        let (shared, server) = (wire.clone(), azure.clone());
        let provider = Provider::configured_through(azure, block, move |request| {
            let mut wire = shared.lock().unwrap();
            wire.faults.iter_mut().for_each(Armed::end_if_due);
            let path = request.uri().path().to_lowercase();
            let was_healthy = request.method() == "DELETE" && Truth::of(&server).picture(&path).is_healthy();
            let response = server.answer(request);
            wire.record(&server, was_healthy);
            response
        });
        wire.lock().unwrap().provider = Arc::downgrade(&provider);
        Self { provider, wire }
    }

    /// Ends the faults, and gives what was sent.
    pub fn end(self) -> Vec<Exchange> {
        let mut wire = self.wire.lock().unwrap();
        wire.faults.drain(..).for_each(|armed| armed.injected.release());
        std::mem::take(&mut wire.exchanges)
    }
}

impl Wire {
    fn record(&mut self, azure: &Simulator, was_healthy: bool) {
        let mut request = azure.requests_after(azure.request_count() - 1).0.remove(0);
        request.path.make_ascii_lowercase();
        if !request.is_write() {
            request.body = Json::Null;
        }
        let struck = self.faults.iter_mut().find(|armed| armed.injected.hits() > armed.hits);
        let met = struck.map(|armed| armed.strike(&self.provider.upgrade().expect("it has just sent a request")));
        self.exchanges.push(Exchange { request, at: Instant::now(), met, was_healthy });
    }
}

impl Armed {
    fn new(azure: &Simulator, fault: &Fault) -> Self {
        let mut on = azure.on(fault.methods, &fault.pattern).after(fault.after);
        if let Some(id) = &fault.concerning {
            on = on.concerning(id);
        }
        if let Extent::Requests(count) = fault.extent {
            on = on.times(count);
        }
        let injected = match fault.trouble.effect {
            Effect::Request(inject) | Effect::FailedOperation(inject) => inject(on),
            Effect::CutBody => on.cut_body(),
            Effect::EntraDown | Effect::EntraRefuses => on.times(1).expire_tokens(),
            // This leaves the request as it is, and only marks the moment.
            Effect::Unreachable | Effect::Stop => on.times(1).amend(),
        };
        Self { fault: fault.clone(), injected, hits: 0, ends: None }
    }

    fn strike(&mut self, provider: &Provider) -> &'static Trouble {
        self.hits += 1;
        let time = if let Extent::Time(time) = self.fault.extent { time } else { FOREVER };
        self.ends.get_or_insert(Instant::now() + time);
        match self.fault.trouble.effect {
            Effect::Request(_) | Effect::FailedOperation(_) | Effect::CutBody => {}
            Effect::Unreachable => provider.link.cut_off(time),
            Effect::EntraDown => provider.link.fail_sign_in(time, SignInError::Unavailable("no answer".into())),
            Effect::EntraRefuses => provider.link.fail_sign_in(FOREVER, SignInError::Refused("AADSTS7000222".into())),
            Effect::Stop if time.is_zero() => provider.stop.cancel(),
            Effect::Stop => {
                let stop = provider.stop.clone();
                tokio::spawn(async move {
                    tokio::time::sleep(time).await;
                    stop.cancel();
                });
            }
        }
        self.fault.trouble
    }

    fn end_if_due(&mut self) {
        if self.ends.take_if(|ends| *ends <= Instant::now()).is_some() {
            self.injected.release();
        }
    }
}
