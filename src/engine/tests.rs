//! The one way to write and the one way to read again, against a script of answers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde_json::json;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{Context, Engine, LAG, Sent, Write};
use crate::arm::auth::{Issuer, SignInError, Token, Tokens};
use crate::arm::{Cause, Client, Options, Registration, Request, Transport, TransportError};
use crate::schema::Operation;
use crate::value::{Json, Value};
use crate::{provider, resources};

const ID: &str = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/g/providers/Microsoft.ServiceBus/namespaces/bus";
/// In place of a status.
const NO_REPLY: u16 = 0;

/// The method that must come next, and the status and the body that answer it.
type Entry = (&'static str, u16, Json);

/// The last entry repeats.
#[derive(Clone)]
struct Script(Arc<Mutex<VecDeque<Entry>>>);

#[async_trait::async_trait]
impl Transport for Script {
    async fn carry(&self, request: reqwest::Request) -> Result<reqwest::Response, TransportError> {
        let mut script = self.0.lock();
        let (method, status, body) = if script.len() == 1 { script[0].clone() } else { script.pop_front().unwrap() };
        assert_eq!(request.method(), method);
        if status == NO_REPLY {
            return Err(TransportError { cause: Cause::NoAnswer, reason: "reset".into() });
        }
        Ok(hyper::Response::builder().status(status).body(body.to_string()).unwrap().into())
    }
}

#[async_trait::async_trait]
impl Issuer for Script {
    fn way(&self) -> &'static str {
        "a script"
    }

    async fn issue(&self, _: Option<&str>) -> Result<Token, SignInError> {
        Ok(Token { secret: "token".into(), expires: SystemTime::now() + Duration::from_hours(1) })
    }
}

/// Runs `work` in an update of a namespace. It must get to the script's last entry.
async fn scripted<T>(entries: Vec<Entry>, work: impl AsyncFnOnce(&Context<'_>) -> T) -> T {
    let script = Script(Arc::new(Mutex::new(entries.into())));
    let arm = Client::new(Options {
        transport: Box::new(script.clone()),
        arm: "https://arm.invalid".parse().unwrap(),
        tokens: Tokens::new(script.clone(), Vec::new()),
        correlation_id: None,
        registration: Registration::Any,
        busy_codes: Vec::new(),
        jitter_seed: Some(0),
    });
    let settings = provider::by_variables("").unwrap();
    let engine = Engine::new(arm, String::new(), settings, Arc::default(), CancellationToken::new());
    let resource = resources::find("azfix_servicebus_namespace").unwrap();
    let state = Value::from_json(&json!({"id": ID}), &resource.ty()).unwrap();
    let result = work(&Context::on(&engine, resource, Operation::Update, [&state, &state]).unwrap()).await;
    assert_eq!(script.0.lock().len(), 1);
    result
}

fn shows(colour: &str) -> Entry {
    ("GET", 200, json!({"colour": colour}))
}

fn put(status: u16, code: &str) -> Entry {
    ("PUT", status, json!({"error": {"code": code}}))
}

async fn paint_blue(cx: &Context<'_>) -> bool {
    let request = Request::put(ID, "1", json!({"colour": "blue"}));
    let build =
        |body: Option<Json>| std::future::ready(Ok((body.unwrap()["colour"] != "blue").then(|| request.clone())));
    Box::pin(cx.write(Write::of(cx.get()), build)).await.is_ok()
}

#[tokio::test(start_paused = true)]
async fn each_try_starts_from_a_get_and_the_log_says_what_became_of_the_write() {
    let (red, blue, lost, taken) = (|| shows("red"), || shows("blue"), || put(NO_REPLY, ""), || put(200, ""));
    let table = [
        (vec![blue()], (true, Sent::Nothing)),
        (vec![red(), taken()], (true, Sent::Accepted)),
        (vec![red(), put(409, "AnotherOperationInProgress"), red(), taken()], (true, Sent::Accepted)),
        (vec![red(), put(400, "BadRequest")], (false, Sent::Refused)),
        (vec![red(), lost(), blue()], (true, Sent::Accepted)),
        (vec![red(), lost(), red(), taken()], (true, Sent::Accepted)),
        (vec![red(), lost(), red(), put(400, "BadRequest")], (false, Sent::Possibly)),
    ];
    for (row, (script, expected)) in table.into_iter().enumerate() {
        assert_eq!(scripted(script, async |cx| (paint_blue(cx).await, cx.sent())).await, expected, "row {row}");
    }
}

#[tokio::test(start_paused = true)]
async fn the_body_from_before_a_write_is_believed_only_once_no_replica_can_lag() {
    let read_back = async |cx: &Context<'_>| {
        assert!(paint_blue(cx).await);
        let began = Instant::now();
        (cx.get_at_rest(&cx.get()).await.ok().unwrap().body["colour"].clone(), began.elapsed() >= LAG)
    };
    let gone = ("GET", 404, json!({"error": {"code": "ResourceNotFound"}}));
    let lagging = vec![shows("red"), put(200, ""), shows("red"), gone, shows("blue")];
    assert_eq!(scripted(lagging, read_back).await, (json!("blue"), false));
    assert_eq!(scripted(vec![shows("red"), put(200, ""), shows("red")], read_back).await, (json!("red"), true));
}
