//! What goes wrong during a plan or an apply.

use std::fmt;
use std::time::Duration;

use acceptance_tests::simulator::{Injected, On, arm_error, nested_error};
use fastrand::Rng;
use serde_json::json;

use super::configuration::Configuration;
use super::slices::object_of;
use super::{chance, pick};

const ANY: &[&str] = &["*", "*", "GET", "PUT|PATCH|DELETE", "PUT", "DELETE"];
const WRITES: &[&str] = &["PUT|PATCH|DELETE", "PUT|PATCH|DELETE", "PUT|PATCH", "DELETE"];

pub struct Trouble {
    pub name: &'static str,
    /// The choice of methods that it can meet.
    methods: &'static [&'static str],
    pub effect: Effect,
}

#[derive(Clone, Copy)]
pub enum Effect {
    /// The simulator does this to the request.
    Request(fn(On) -> Injected),
    /// The same, and the operation that the request begins fails.
    FailedOperation(fn(On) -> Injected),
    /// The answer has its status, and half of its body.
    CutBody,
    /// After the request, no connection can be made.
    Unreachable,
    /// The request's token has expired, and Entra does not answer.
    EntraDown,
    /// The request's token has expired, and Entra refuses another.
    EntraRefuses,
    /// After the request, Terraform is stopped.
    Stop,
}

const fn request(name: &'static str, methods: &'static [&'static str], inject: fn(On) -> Injected) -> Trouble {
    Trouble { name, methods, effect: Effect::Request(inject) }
}

const fn operation(name: &'static str, inject: fn(On) -> Injected) -> Trouble {
    Trouble { name, methods: WRITES, effect: Effect::FailedOperation(inject) }
}

pub static STOP: Trouble = Trouble { name: "a stop", methods: ANY, effect: Effect::Stop };

pub static TROUBLES: [Trouble; 20] = [
    request("429", ANY, |on| on.header("retry-after", "7").answer(429, arm_error("TooManyRequests", "Throttled."))),
    request("500", ANY, |on| on.answer(500, arm_error("InternalServerError", "An error occurred."))),
    request("503 in HTML", ANY, |on| on.answer(503, json!("<html>Service Unavailable</html>"))),
    request("504 before the effect", ANY, |on| on.answer(504, arm_error("GatewayTimeout", "No response in time."))),
    request("504 after the effect", ANY, On::lose_reply),
    request("a reset before the effect", ANY, On::drop_request),
    request("a reset after the effect", ANY, On::drop_connection),
    Trouble { name: "a cut-off body", methods: ANY, effect: Effect::CutBody },
    request("403", ANY, |on| on.answer(403, arm_error("AuthorizationFailed", "The client has no authorization."))),
    request("404 for the subscription", ANY, |on| on.answer(404, arm_error("SubscriptionNotFound", "Not found."))),
    request("404 from a proxy", ANY, |on| on.answer(404, json!("<html>Not Found</html>"))),
    // From a polling URL, these would be Azure's word on the operation.
    request("422", WRITES, |on| on.answer(422, arm_error("ManagementApiRequestFailed", "No connection."))),
    request("409 busy", WRITES, |on| on.answer(409, arm_error("AnotherOperationInProgress", "Busy."))),
    request("a slow operation", WRITES, On::hold_operation),
    operation("a failed operation", |on| on.fail_operation(arm_error("OperationFailed", "It failed."))),
    operation("a canceled operation", |on| on.fail_operation(arm_error("Canceled", "It was canceled."))),
    operation("an operation that may be retried", |on| {
        on.fail_operation(nested_error("RetryableError", "ReferencedResourceNotProvisioned", "Busy."))
    }),
    Trouble { name: "no route to Azure", methods: ANY, effect: Effect::Unreachable },
    Trouble { name: "an expired token while Entra is down", methods: ANY, effect: Effect::EntraDown },
    Trouble { name: "an expired token that Entra will not renew", methods: ANY, effect: Effect::EntraRefuses },
];

#[derive(Clone)]
pub struct Fault {
    pub trouble: &'static Trouble,
    pub methods: &'static str,
    /// As the simulator matches paths.
    pub pattern: String,
    /// The ID of the one resource whose requests it meets.
    pub concerning: Option<String>,
    /// How many matching requests pass first.
    pub after: usize,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug)]
pub enum Extent {
    Requests(usize),
    /// From its first strike. For a stop, this is the time until the stop.
    Time(Duration),
    RestOfRun,
}

impl Fault {
    /// One that is likely to meet a request for the resource at this position.
    pub fn draw(rng: &mut Rng, trouble: &'static Trouble, configuration: &Configuration, position: usize) -> Self {
        let (id, children) =
            (object_of(&configuration.id(position)).to_owned(), configuration.resources[position].kind.children);
        let (pattern, concerning) = match rng.usize(..6) {
            0 | 3 if !children.is_empty() => (pick(rng, children).to_string(), None),
            1 => (id, None),
            // The simulator knows requests by their top-level resource.
            2 => ("*".into(), Some(id.split('/').take(9).collect::<Vec<_>>().join("/"))),
            _ => ("*".into(), None),
        };
        let methods = *pick(rng, trouble.methods);
        let is_broad = pattern == "*" && ["*", "GET"].contains(&methods);
        let horizon = if is_broad { *pick(rng, &[4, 12, 30]) } else { *pick(rng, &[1, 1, 2, 4]) };

        let seconds = |rng: &mut Rng, choice: &[u64]| Extent::Time(Duration::from_secs(*pick(rng, choice)));
        let extent = match trouble.effect {
            Effect::Stop => seconds(rng, &[0, 0, 0, 1, 5, 40]),
            Effect::Request(_) | Effect::FailedOperation(_) | Effect::CutBody if rng.bool() => {
                Extent::Requests(*pick(rng, &[1, 1, 3]))
            }
            _ if chance(rng, 30) => Extent::RestOfRun,
            _ => seconds(rng, &[2, 6, 45, 200]),
        };
        Self { trouble, methods, pattern, concerning, after: rng.usize(..horizon), extent }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { trouble, methods, pattern, concerning, after, extent } = self;
        let subject = concerning.as_ref().map(|id| format!(" for {id}")).unwrap_or_default();
        write!(f, "{} at {methods} {pattern}{subject} number {}, {extent:?}", trouble.name, after + 1)
    }
}
