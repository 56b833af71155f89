//! One change, with one fault or none, and what must hold afterwards.

use std::time::Duration;

use acceptance_tests::Simulator;
use acceptance_tests::simulator::Injected;
use azfix::value::{Json, Value};

use super::changes::Change;
use super::faults::{Fault, Outlook, RETRY_AFTER, Strikes};
use crate::cases::Case;
use crate::rig::{Core, Said, Sent, log};

pub struct Trial {
    case: Case,
    steps: Vec<Json>,
}

/// How the change goes without a fault.
pub struct Clean {
    pub requests: Vec<Planned>,
    azure: Json,
    state: Json,
    warnings: String,
}

/// A request that the change makes.
pub struct Planned {
    pub line: String,
    method: String,
    /// Its path, with `*` for what differs from run to run.
    pattern: String,
    has_body: bool,
    begins_operation: bool,
    is_followed: bool,
    /// No evidence says what a restore that fails leaves behind, or how to heal that.
    is_restore: bool,
}

impl Planned {
    pub fn can_meet(&self, fault: &Fault) -> bool {
        match fault.strikes {
            Strikes::Once | Strikes::EveryRepeat | Strikes::FromThenOn => true,
            Strikes::Body => self.has_body,
            Strikes::Operation => self.begins_operation,
            Strikes::PolledOperation => self.begins_operation && self.is_followed && !self.is_restore,
        }
    }
}

impl Trial {
    pub fn new(kind: &str, change: &Change) -> Self {
        let case = Case::new(kind);
        Self { steps: (change.steps)(&case), case }
    }

    /// State before the change, and the configuration that makes it.
    async fn prepare(&self) -> (Core, Value) {
        let (last, earlier) = self.steps.split_last().unwrap();
        let mut core = self.case.core();
        for step in earlier {
            core.apply(&self.case.config(step)).await.assert_success();
        }
        core.provider.link.take();
        log::take();
        (core, self.case.config(last))
    }

    pub async fn without_fault(self) -> Clean {
        let (mut core, config) = self.prepare().await;
        let (azure, before) = (&self.case.azure, self.case.azure.request_count());
        let said = core.apply(&config).await;
        said.assert_success();
        let logged = azure.requests_after(before);
        let requests = core.provider.link.take().into_iter().zip(logged.iter()).map(|(sent, logged)| Planned {
            line: logged.to_string(),
            pattern: steady(&logged.path.as_str().into())
                .as_str()
                .unwrap()
                .split('/')
                .map(wildcard)
                .collect::<Vec<_>>()
                .join("/"),
            has_body: sent.has_body,
            begins_operation: logged.began_operation,
            is_followed: sent.is_followed,
            is_restore: logged.body["properties"]["restore"] == true,
            method: sent.method,
        });
        let requests = requests.collect();
        core.assert_settled(&config).await;
        Clean { requests, azure: contents(azure), state: steady(&core.state.to_json()), warnings: said.warnings }
    }

    pub async fn with_fault(self, clean: &Clean, position: usize, fault: &Fault) {
        let (mut core, config) = self.prepare().await;
        let prior = core.state.clone();
        let injected = self.inject(&clean.requests, position, fault);
        let said = core.apply(&config).await;
        assert!(injected.hits() > 0, "the fault did not strike");
        injected.release();

        match fault.outlook {
            Outlook::Transient(reason) => {
                said.assert_success();
                assert_eq!(said.warnings, clean.warnings);
                assert_retry(&core.provider.link.take(), position, reason);
                let result = core.state.clone();
                core.refresh().await.assert_success();
                assert_same(&result.to_json(), &core.state.to_json(), "the result");
            }
            Outlook::Final(code) => {
                self.case.azure.finish_operations();
                self.assert_told(&said, code, fault);
                self.assert_truthful(&core, &prior, &config, fault).await;
                core.refresh().await.assert_success();
                core.apply(&config).await.assert_success();
            }
        }
        core.assert_settled(&config).await;
        // These say what is left to do by hand.
        let chores = ["Could not delete the sample", "Could not purge", "and not purged", "Check them there"];
        let leaves_chore = chores.iter().any(|chore| said.warnings.contains(chore) || said.errors.contains(chore));
        let is_failed_restore = clean.requests[position].is_restore && fault.strikes == Strikes::Operation;
        if !leaves_chore && !is_failed_restore {
            assert_same(&contents(&self.case.azure), &clean.azure, "Azure");
        }
        assert_same(&steady(&core.state.to_json()), &clean.state, "state");
    }

    fn inject(&self, requests: &[Planned], position: usize, fault: &Fault) -> Injected {
        let (azure, Planned { method, pattern, .. }) = (&self.case.azure, &requests[position]);
        let earlier = requests[..position].iter().filter(|other| other.method == *method && other.pattern == *pattern);
        let on = match fault.strikes {
            Strikes::EveryRepeat => azure.on(method, pattern).after(earlier.count()),
            Strikes::FromThenOn => azure.on("*", "*").after(position),
            _ => azure.on("*", "*").nth(position + 1),
        };
        (fault.inject)(on)
    }

    /// An error names the resource and the cause. A fault that the apply gets round needs none.
    fn assert_told(&self, said: &Said, code: &str, fault: &Fault) {
        if said.failed() {
            said.assert_error(&[&self.case.id(), code]);
        } else if fault.strikes == Strikes::Operation {
            assert!(said.warnings.contains(code), "an operation failed unnoticed: {said:?}");
        }
    }

    /// What exists is in state, and each argument there is as it was or as Azure has it.
    async fn assert_truthful(&self, core: &Core, prior: &Value, config: &Value, fault: &Fault) {
        let exists = self.case.azure.find(&self.case.id()).is_some();
        assert!(!exists || !core.state.is_null(), "it exists and is not in state");
        if !exists || core.is_tainted || prior.is_null() {
            return;
        }
        let mut azure = core.forgetful();
        azure.refresh().await.assert_success();
        for field in core.resource.fields.iter().filter(|field| !field.is_computed()) {
            let [held, had, has] = [&core.state, prior, &azure.state].map(|state| &state[field.name]);
            assert!(
                field.semantically_equal(held, had) || field.semantically_equal(held, has),
                "`{}` is {held} in state and {has} in Azure",
                field.name
            );
        }
        if fault.strikes == Strikes::Operation {
            assert!(core.has_changes(config), "state holds a change whose operation failed");
        }
    }
}

/// The retry is logged with its wait and its reason, and a repeat of the request waits as long as Azure asked.
fn assert_retry(sent: &[Sent], position: usize, reason: &str) {
    let log = log::take();
    assert!(log.lines().any(|line| line.starts_with("Retrying in ") && line.contains(reason)), "{log}");
    if reason == format!("{RETRY_AFTER}.00s") {
        let struck = &sent[position];
        let repeat = sent[position + 1..].iter().find(|it| it.method == struck.method && it.url == struck.url);
        assert!(repeat.is_some_and(|repeat| repeat.at - struck.at >= Duration::from_secs(RETRY_AFTER)), "{log}");
    }
}

#[track_caller]
fn assert_same(actual: &Json, expected: &Json, path: &str) {
    if let (Json::Object(a), Json::Object(b)) = (actual, expected) {
        a.keys().chain(b.keys()).for_each(|key| assert_same(&actual[key], &expected[key], &format!("{path}/{key}")));
    } else {
        assert_eq!(actual, expected, "{path} (left) is not as it should be");
    }
}

fn contents(azure: &Simulator) -> Json {
    steady(&azure.objects().into_iter().collect())
}

fn wildcard(segment: &str) -> &str {
    if segment.contains('~') { "*" } else { segment }
}

/// The JSON with `~` for what Azure makes up anew each time.
fn steady(json: &Json) -> Json {
    let is_made_up = |key: &str| {
        let key = key.to_lowercase().replace('_', "");
        [
            "etag",
            "primarykey",
            "primary",
            "secondarykey",
            "secondary",
            "connectionstring",
            "ipaddresses",
            "atutc",
            "createdat",
            "updatedat",
            "date",
        ]
        .iter()
        .any(|end| key.ends_with(end))
    };
    let text = |text: &str| {
        let pieces = text.split_inclusive(['/', '.', ':']).map(|piece| match piece.split_at_checked(36) {
            Some((start, rest)) if uuid::Uuid::try_parse(start).is_ok() => ["~", rest].concat(),
            _ => piece.to_owned(),
        });
        pieces.collect::<String>()
    };
    match json {
        Json::String(string) => text(string).into(),
        Json::Array(items) => items.iter().map(steady).collect(),
        Json::Object(members) => (members.iter())
            .map(|(key, json)| (text(key), if is_made_up(key) && !json.is_null() { "~".into() } else { steady(json) }))
            .collect(),
        other => other.clone(),
    }
}
