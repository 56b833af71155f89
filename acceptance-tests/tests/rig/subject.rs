//! One resource over several runs of Terraform, each with a provider process of its own.

use std::time::Duration;

use acceptance_tests::{Requests, Simulator};
use azfix::value::{Json, Value};
use serde_json::json;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::cases::slices::shown_by;
use crate::cases::{BUS_KEY, Case, ENDPOINT, HUBS_KEY};
use crate::declarations::generated::generated;
use crate::rig::{Action, Core, Provider, Said};

pub struct Subject {
    pub case: Case,
    pub azure: Simulator,
    /// The ID of its object, which for a slice is the host.
    pub id: String,
    pub core: Core,
    /// The provider block.
    pub settings: Json,
    /// The configuration. Null destroys.
    pub config: Json,
    /// How many requests came before the last run.
    earlier_requests: usize,
}

impl Subject {
    /// Not created yet, with the case's first configuration.
    pub fn new(kind: &str) -> Self {
        // A failing test's output then says how far its loop had got.
        println!("{kind}");
        let case = Case::new(kind);
        let (azure, id, core, config) = (case.azure.clone(), case.object_id(), case.core(), case.first.clone());
        Self { case, azure, id, core, settings: json!({}), config, earlier_requests: 0 }
    }

    /// A private endpoint with no zone group, so that a create, an update and a delete are one write each.
    pub fn bare_endpoint() -> Self {
        let mut it = Self::new(ENDPOINT);
        it.set(&json!({"private_dns_zone_group": []}));
        it
    }

    pub async fn created(kind: &str) -> Self {
        Self::created_with(kind, &json!({})).await
    }

    pub async fn created_with(kind: &str, arguments: &Json) -> Self {
        let mut it = Self::new(kind);
        it.set(arguments).apply().await.assert_success();
        it
    }

    /// Edits these arguments and blocks of the configuration.
    pub fn set(&mut self, arguments: &Json) -> &mut Self {
        for (name, value) in arguments.as_object().unwrap() {
            self.config[name] = value.clone();
        }
        self
    }

    /// Moves on to the case's second configuration.
    pub fn edit(&mut self) -> &mut Self {
        self.config = self.case.second();
        self
    }

    pub fn remove(&mut self) -> &mut Self {
        self.config = Json::Null;
        self
    }

    pub fn config(&self) -> Value {
        self.case.config(&self.config)
    }

    /// Begins another run.
    pub fn restart(&mut self) {
        self.core.provider = Provider::configured(&self.azure, &self.settings);
        self.earlier_requests = self.azure.request_count();
    }

    pub async fn refresh(&mut self) -> Said {
        self.restart();
        self.core.refresh().await
    }

    /// `terraform plan`, with the warnings of its refresh too.
    pub async fn plan(&mut self) -> (Action, Said) {
        let refreshed = self.refresh().await;
        refreshed.assert_success();
        let (plan, mut said) = self.core.plan(&self.config(), false);
        said.extend(refreshed);
        (plan.action, said)
    }

    /// `terraform apply`, with the warnings of its refresh and its plan too.
    pub async fn apply(&mut self) -> Said {
        let mut said = self.refresh().await;
        said.assert_success();
        // A plan that is refused has no apply, which would have a provider process of its own.
        let (_, planned) = self.core.plan(&self.config(), false);
        said.extend(if planned.failed() { planned } else { self.apply_unrefreshed().await });
        said
    }

    /// An apply with no error and no warning, but for the one that says what a destroy has left in Azure.
    pub async fn apply_quietly(&mut self) {
        let said = self.apply().await;
        if self.config.is_null() && self.outlives_destroy() {
            said.assert_success();
            assert_warns(&said, "stays in Azure");
        } else {
            assert_silent(&said);
        }
    }

    pub fn outlives_destroy(&self) -> bool {
        [HUBS_KEY, BUS_KEY].contains(&self.case.resource.name)
    }

    /// `terraform apply` of a plan that was made from the state as it is.
    pub async fn apply_unrefreshed(&mut self) -> Said {
        self.restart();
        self.core.apply(&self.config()).await
    }

    /// An apply with Ctrl-C after this long.
    pub async fn apply_for(&mut self, time: Duration) -> Said {
        self.restart();
        let (config, stop) = (self.config(), self.core.provider.stop.clone());
        tokio::join!(self.core.apply(&config), stop_after(time, &stop)).0
    }

    /// An apply with Ctrl-C while its nth request is under way. `None` if it makes fewer.
    pub async fn apply_until_request(&mut self, nth: usize) -> Option<Said> {
        println!("stopped at request {nth}");
        self.restart();
        let stop = stop_at_request(&self.azure, &self.core.provider, nth);
        let said = self.core.apply(&self.config()).await;
        stop.is_cancelled().then_some(said)
    }

    /// An apply that must succeed without a replacement, and leave an empty plan.
    pub async fn converge(&mut self) {
        let group = "application_security_group_id";
        let is_asked_for = self.core.state.get(group).text() != self.config[group].as_str().unwrap_or_default();
        assert!(self.plan().await.0 != Action::Replace || is_asked_for, "it is replaced");
        self.converge_by_any_means().await;
    }

    pub async fn converge_by_any_means(&mut self) {
        self.apply().await.assert_success();
        self.assert_settled().await;
    }

    /// `terraform untaint`, which the plan must ask for in place of a replacement.
    pub async fn untaint_as_advised(&mut self) {
        assert!(self.core.is_tainted);
        self.plan().await.1.assert_error(&["terraform untaint", &self.id]);
        self.core.is_tainted = false;
    }

    pub async fn assert_settled(&mut self) {
        self.core.provider = Provider::configured(&self.azure, &self.settings);
        self.core.assert_settled(&self.config()).await;
    }

    /// Begins another run, whose plan must be empty and must warn of nothing.
    pub async fn assert_settled_quietly(&mut self) {
        assert_silent(&self.plan().await.1);
        self.assert_settled().await;
    }

    /// The writes of the last run.
    pub fn writes(&self) -> Requests {
        self.azure.requests_after(self.earlier_requests).writes()
    }

    pub fn exists(&self) -> bool {
        self.azure.find(&self.id).is_some() && self.case.exists()
    }

    /// What Azure has at this JSON pointer.
    pub fn live(&self, pointer: &str) -> Json {
        self.azure.get(&self.id).pointer(pointer).cloned().unwrap_or_default()
    }

    /// The `properties` of the child at this path.
    pub fn child(&self, path: &str) -> Json {
        self.azure.get(&format!("{}/{path}", self.id))["properties"].clone()
    }

    /// The names in one of the resource's collections.
    pub fn children(&self, collection: &str) -> Vec<String> {
        let listed = self.azure.get(&format!("{}/{collection}", self.id));
        listed["value"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap().into()).collect()
    }

    /// Imports the object anew, and keeps the configuration.
    pub async fn import(&mut self) {
        self.restart();
        self.core.import(&self.id).await.assert_success();
    }

    /// Imports the object anew, and asserts that the configuration generated for it is valid and plans empty.
    pub async fn import_with_generated_configuration(&mut self) {
        self.import().await;
        self.config = generated(&self.case.resource.fields, &self.core.state).to_json();
        self.assert_plans(Action::Keep).await;
    }

    /// Gives the plan's warnings.
    pub async fn assert_plans(&mut self, expected: Action) -> String {
        let (action, said) = self.plan().await;
        said.assert_success();
        assert_eq!(action, expected);
        said.warnings
    }

    /// What state has at this JSON pointer.
    pub fn state(&self, pointer: &str) -> Json {
        self.core.state.to_json().pointer(pointer).cloned().unwrap_or_default()
    }

    /// Takes a member out of what a GET shows.
    pub fn hide(&self, parent: &str, member: &str) {
        self.azure.edit(&self.id, |object| {
            object.pointer_mut(parent).and_then(Json::as_object_mut).unwrap().remove(member).unwrap();
        });
    }

    /// The names of the slice's entries that its host has.
    pub fn shown(&self) -> Vec<String> {
        shown_by(&self.azure.get(&self.id), self.case.resource.name)
    }

    #[track_caller]
    pub fn assert_in_state(&self) {
        let held = self.case.resource.parse_id(self.core.state.get("id").text());
        assert_eq!(held.map(|id| id.object.to_string()), Some(self.id.clone()), "it is not in state");
    }

    /// Asserts that a stopped create is in state. One that is cheap to replace is tainted, and the user untaints it.
    #[track_caller]
    pub fn keep_after_stop(&mut self, said: &Said) {
        if self.case.is_cheap() {
            self.assert_tainted(said)
        } else {
            self.assert_kept(said)
        }
        self.core.is_tainted = false;
    }

    /// Asserts that the apply has failed, and left the resource in state and tainted.
    #[track_caller]
    pub fn assert_tainted(&self, said: &Said) {
        assert_fails(said);
        self.assert_in_state();
        assert!(self.core.is_tainted);
    }

    /// Asserts that the apply has left the resource in state and untainted, with no error.
    #[track_caller]
    pub fn assert_kept(&self, said: &Said) {
        said.assert_success();
        self.assert_in_state();
        assert!(!self.core.is_tainted);
    }
}

pub async fn stop_after(time: Duration, stop: &CancellationToken) {
    sleep(time).await;
    stop.cancel();
}

/// Stops the provider once its nth request from now has left, and before the answer is back.
pub fn stop_at_request(azure: &Simulator, provider: &Provider, nth: usize) -> CancellationToken {
    provider.link.delay(Duration::from_millis(10));
    let stop = provider.stop.clone();
    azure.on("*", "*").nth(nth).first(move || stop.cancel());
    provider.stop.clone()
}

#[track_caller]
pub fn assert_warns(said: &Said, word: &str) {
    assert!(!word.is_empty() && said.warnings.contains(word), "expected a warning with {word:?}: {said:#?}");
}

#[track_caller]
pub fn assert_fails(said: &Said) {
    assert!(said.failed(), "expected an error: {said:#?}");
}

#[track_caller]
pub fn assert_silent(said: &Said) {
    assert!(said.is_silent(), "expected no error and no warning: {said:#?}");
}
