//! The faults that the sweep injects.

use acceptance_tests::simulator::{Injected, On, arm_error, nested_error};
use serde_json::{Value, json};

pub const RETRY_AFTER: u64 = 3;

pub struct Fault {
    pub name: &'static str,
    pub strikes: Strikes,
    pub outlook: Outlook,
    pub inject: fn(On) -> Injected,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Strikes {
    Once,
    /// Once, and only a request whose answer has a body.
    Body,
    /// That request, and each repeat of it.
    EveryRepeat,
    /// That request, and all that follow.
    FromThenOn,
    /// Once, and only a request that begins an operation.
    Operation,
    /// Once, and only where the operation can be polled. Nothing else shows an error's code.
    PolledOperation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Outlook {
    /// The same apply succeeds, and its log gives this as the reason to try again.
    Transient(&'static str),
    /// If the apply fails, its error has this in it.
    Final(&'static str),
}

fn forbidden(on: On) -> Injected {
    on.answer(403, arm_error("AuthorizationFailed", "The client does not have authorization to perform this action."))
}

fn throttled() -> Value {
    arm_error("TooManyRequests", "The request is being throttled.")
}

const fn transient(name: &'static str, reason: &'static str, inject: fn(On) -> Injected) -> Fault {
    Fault { name, strikes: Strikes::Once, outlook: Outlook::Transient(reason), inject }
}

const fn refusal(name: &'static str, strikes: Strikes) -> Fault {
    Fault { name, strikes, outlook: Outlook::Final("AuthorizationFailed"), inject: forbidden }
}

const FAULTS: [Fault; 16] = [
    transient("429 with Retry-After", "3.00s", |on| {
        on.header("retry-after", &RETRY_AFTER.to_string()).answer(429, throttled())
    }),
    transient("429 without Retry-After", "429", |on| on.answer(429, throttled())),
    transient("500", "500", |on| on.answer(500, arm_error("InternalServerError", "An error occurred."))),
    transient("503 in HTML", "503", |on| on.answer(503, json!("<html><h1>Service Unavailable</h1></html>"))),
    transient("504 after the effect", "504", |on| on.lose_reply()),
    transient("connection dropped before the effect", "No usable answer", |on| on.drop_request()),
    transient("connection dropped after the effect", "No usable answer", |on| on.drop_connection()),
    Fault { strikes: Strikes::Body, ..transient("body cut off", "No usable answer", |on| on.cut_body()) },
    transient("token expired", "401", |on| on.expire_tokens()),
    Fault {
        strikes: Strikes::PolledOperation,
        ..transient("operation Failed, retryable", "operation failed", |on| {
            on.fail_operation(nested_error("RetryableError", "ReferencedResourceNotProvisioned", "Busy."))
        })
    },
    Fault {
        strikes: Strikes::PolledOperation,
        ..transient("operation Canceled, superseded", "operation failed", |on| {
            on.fail_operation(nested_error("Canceled", "CanceledAndSupersededDueToAnotherOperation", "Superseded."))
        })
    },
    refusal("403 once", Strikes::Once),
    refusal("403 on every repeat", Strikes::EveryRepeat),
    refusal("403 from then on", Strikes::FromThenOn),
    Fault {
        name: "operation Failed",
        strikes: Strikes::Operation,
        outlook: Outlook::Final("ailed"),
        inject: |on| on.fail_operation(arm_error("OperationFailed", "It failed.")),
    },
    Fault {
        name: "operation Canceled",
        strikes: Strikes::Operation,
        outlook: Outlook::Final("ailed"),
        inject: |on| on.fail_operation(arm_error("Canceled", "It was canceled.")),
    },
];

/// A 403 has ways round it that a 400 lacks. The private endpoint, which has the most routes, meets both.
pub const BAD_REQUEST: &str = "SimulatedRefusal";

const fn bad_request(name: &'static str, strikes: Strikes) -> Fault {
    let inject = |on: On| on.answer(400, arm_error(BAD_REQUEST, "Azure will not do this."));
    Fault { name, strikes, outlook: Outlook::Final(BAD_REQUEST), inject }
}

pub fn of(kind: &str) -> Vec<Fault> {
    let mut faults = Vec::from(FAULTS);
    if kind == "private_endpoint" {
        faults.extend([bad_request("400 once", Strikes::Once), bad_request("400 from then on", Strikes::FromThenOn)]);
    }
    faults
}
