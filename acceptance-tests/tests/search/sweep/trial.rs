//! One change, with one fault or none, and what must hold afterwards.

use std::time::Duration;

use acceptance_tests::Simulator;
use acceptance_tests::simulator::Injected;
use azfix::value::{Json, Value};

use super::changes::Change;
use super::excuses::Excuse;
use super::faults::{BAD_REQUEST, Fault, Outlook, RETRY_AFTER, Strikes};
use super::private_endpoint;
use crate::cases::Case;
use crate::rig::{Core, Said, Sent, log};

pub struct Trial<'a> {
    change: &'a Change,
    pub case: Case,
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
    pub method: String,
    /// Its path, with `*` for what differs from run to run.
    pub pattern: String,
    /// The names of the members that it sends, and of those in `properties`.
    pub members: String,
    has_body: bool,
    begins_operation: bool,
    is_followed: bool,
    /// No evidence says what a restore that fails leaves behind, or how to heal that.
    pub is_restore: bool,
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

impl<'a> Trial<'a> {
    pub fn new(kind: &str, change: &'a Change) -> Self {
        let case = Case::new(kind);
        Self { change, steps: (change.steps)(&case), case }
    }

    /// State before the change, and the configuration that makes it.
    pub async fn prepare(&self) -> (Core, Value) {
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
            pattern: pattern(&logged.path),
            members: members(&logged.body),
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
        let mut said = core.apply(&config).await;
        assert!(injected.hits() > 0, "the fault did not strike");
        injected.release();
        let excuse = Excuse::of(self.case.resource.name, self.change, &clean.requests[..=position], fault);

        let mut is_kept = false;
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
                self.assert_told(&said, code, fault, clean);
                // A restored service is the one thing that a failed create leaves to an import.
                let is_restored = clean.requests[..=position].iter().any(|request| request.is_restore);
                if is_restored && said.failed() && self.case.exists() {
                    said.assert_error(&["import {"]);
                    assert!(core.state.is_null());
                    core.import(&self.case.id()).await.assert_success();
                }
                self.assert_truthful(&core, &prior, fault).await;
                if fault.strikes == Strikes::Operation && !core.is_tainted && !prior.is_null() {
                    let is_made_good = contents(&self.case.azure) == clean.azure;
                    assert!(is_made_good || core.has_changes(&config), "state holds a change whose operation failed");
                }
                // Terraform holds a create that ends in a mere warning to its plan, until the next refresh.
                if prior.is_null() && !said.failed() {
                    core.refresh().await.assert_success();
                }
                // Terraform keeps the prior state of a resource whose delete fails.
                if code == BAD_REQUEST && fault.strikes == Strikes::Once && !config.is_null() {
                    private_endpoint::assert_state_is_exact(&self.case, &core);
                }
                core.refresh().await.assert_success();
                if core.plan(&config, false).1.errors.contains("terraform untaint") {
                    assert!(core.is_tainted && self.case.exists() && !self.case.is_cheap());
                    core.is_tainted = false;
                    is_kept = true;
                }
                let next = core.apply(&config).await;
                next.assert_success();
                said.warnings += &next.warnings;
            }
        }
        core.assert_settled(&config).await;
        if self.case.resource.name == "private_endpoint" {
            assert_eq!(core.refresh().await.warnings, "");
            private_endpoint::assert_state_is_exact(&self.case, &core);
        }
        // A service that is kept by `terraform untaint` keeps its samples too.
        let excuse =
            if is_kept && self.case.resource.name == "api_management" { Some(Excuse::Samples) } else { excuse };
        self.assert_azure_is_clean(clean, excuse, &said);
        assert_same(&steady(&core.state.to_json()), &clean.state, "state");
    }

    /// Azure holds what it holds without the fault, but for a part that is excused and that the user was told of.
    fn assert_azure_is_clean(&self, clean: &Clean, excuse: Option<Excuse>, said: &Said) {
        let (mut actual, mut expected) = (contents(&self.case.azure), clean.azure.clone());
        if let Some(excuse) = excuse {
            let [part, clean_part] = [&mut actual, &mut expected].map(|all| excuse.take_part(all));
            if part != clean_part {
                excuse.assert_told(said, &part, &clean_part);
            }
        }
        assert_same(&actual, &expected, "Azure");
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
    fn assert_told(&self, said: &Said, code: &str, fault: &Fault, clean: &Clean) {
        if said.failed() {
            said.assert_error(&[&self.case.id(), code]);
        } else if fault.strikes == Strikes::Operation && contents(&self.case.azure) != clean.azure {
            assert!(said.warnings.contains(code), "an operation failed unnoticed: {said:?}");
        }
    }

    /// What exists is in state, and each argument there is as it was or as Azure has it.
    async fn assert_truthful(&self, core: &Core, prior: &Value, fault: &Fault) {
        let exists = self.case.exists();
        assert!(!exists || !core.state.is_null(), "it exists and is not in state");
        if !exists || core.is_tainted || prior.is_null() {
            return;
        }
        let mut azure = core.forgetful();
        azure.refresh().await.assert_success();
        for field in core.resource.fields.iter().filter(|field| !field.is_computed()) {
            let [held, had, has] = [&core.state, prior, &azure.state].map(|state| &state[field.name]);
            // If nothing can be read after a rename, either group may be the one that exists, so state keeps both.
            let keeps_both = field.name == "private_dns_zone_group"
                && fault.strikes == Strikes::FromThenOn
                && field.semantically_equal(held, &had.items().iter().chain(has.items()).cloned().collect());
            assert!(
                field.semantically_equal(held, had) || field.semantically_equal(held, has) || keeps_both,
                "`{}` is {held} in state and {has} in Azure",
                field.name
            );
        }
    }
}

/// The retry is logged with its wait and its reason, and a repeat of the request waits as long as Azure asked.
fn assert_retry(sent: &[Sent], position: usize, reason: &str) {
    let log = log::take();
    assert!(log.lines().any(|line| line.contains(": Retrying in ") && line.contains(reason)), "{log}");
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

pub fn members(body: &Json) -> String {
    let names = [body, &body["properties"]].into_iter().filter_map(Json::as_object).flat_map(|it| it.keys());
    names.filter(|name| *name != "properties").cloned().collect::<Vec<_>>().join(",")
}

fn pattern(path: &str) -> String {
    let path = without_uuids(path);
    let segments: Vec<_> = path.split('/').map(|segment| if segment.contains('~') { "*" } else { segment }).collect();
    segments.join("/")
}

/// The JSON with `~` for what Azure makes up anew each time.
fn steady(json: &Json) -> Json {
    let member = |(key, json): (&String, &Json)| {
        let value = if is_made_up(key) && !json.is_null() { "~".into() } else { steady(json) };
        (without_uuids(key), value)
    };
    match json {
        Json::String(text) => without_uuids(text).into(),
        Json::Array(items) => items.iter().map(steady).collect(),
        Json::Object(members) => members.iter().map(member).collect(),
        other => other.clone(),
    }
}

fn is_made_up(key: &str) -> bool {
    let secrets = ["primarykey", "primary", "secondarykey", "secondary", "connectionstring"];
    let times = ["atutc", "createdat", "updatedat", "date"];
    let key = key.to_lowercase().replace('_', "");
    ["etag", "ipaddresses"].iter().chain(&secrets).chain(&times).any(|end| key.ends_with(end))
}

fn without_uuids(text: &str) -> String {
    let pieces = text.split_inclusive(['/', '.', ':']).map(|piece| match piece.split_at_checked(36) {
        Some((start, rest)) if uuid::Uuid::try_parse(start).is_ok() => ["~", rest].concat(),
        _ => piece.to_owned(),
    });
    pieces.collect()
}
