//! Azure or Entra is out of reach for a while. Once Azure has answered in a call, that is sat out.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use acceptance_tests::Simulator;
use acceptance_tests::simulator::{IN_PROCESS_HOST, SUBSCRIPTION_ID, TENANT_ID, arm_error};
use azfix::arm::auth::{Issuer, SignInError, Token, Tokens};
use azfix::arm::{Cause, Options, Registration, Transport, TransportError};
use azfix::provider::Connection;
use serde_json::json;
use tokio::time::Instant;

use crate::cases::{APIM, KINDS, SLOW};
use crate::rig::{MINUTE, Said, Subject, assert_fails, assert_silent, breakdown, paused, provider_block};

const TOKEN_LIFE: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug)]
struct Outage {
    cause: Cause,
    length: Duration,
}

/// A network that is down from the moment that the first write is answered.
struct Network {
    link: Box<dyn Transport>,
    outage: Outage,
    down_since: OnceLock<Instant>,
}

#[async_trait::async_trait]
impl Transport for Network {
    async fn carry(&self, request: reqwest::Request) -> Result<reqwest::Response, TransportError> {
        if self.down_since.get().is_some_and(|since| since.elapsed() < self.outage.length) {
            return Err(TransportError { cause: self.outage.cause, reason: "connection reset".into() });
        }
        if ["PUT", "PATCH", "DELETE"].contains(&request.method().as_str()) {
            self.down_since.get_or_init(Instant::now);
        }
        self.link.carry(request).await
    }
}

/// Gives a token at the start, and then this error until that minute.
struct Entra {
    azure: Simulator,
    start: Instant,
    trouble: Option<(SignInError, u32)>,
}

#[async_trait::async_trait]
impl Issuer for Entra {
    fn way(&self) -> &'static str {
        "a test's token"
    }

    async fn issue(&self, _: Option<&str>) -> Result<Token, SignInError> {
        match &self.trouble {
            Some((error, until)) if (MINUTE..*until * MINUTE).contains(&self.start.elapsed()) => Err(error.clone()),
            _ => Ok(Token { secret: self.azure.issue_token(TENANT_ID), expires: SystemTime::now() + TOKEN_LIFE }),
        }
    }
}

async fn apply_through(it: &mut Subject, transport: Box<dyn Transport>, trouble: Option<(SignInError, u32)>) -> Said {
    let options = Options {
        transport,
        arm: format!("https://{IN_PROCESS_HOST}").parse().unwrap(),
        tokens: Tokens::new(Entra { azure: it.azure.clone(), start: Instant::now(), trouble }, Vec::new()),
        correlation_id: None,
        registration: Registration::Any,
        busy_codes: Vec::new(),
        jitter_seed: Some(0),
    };
    let block = provider_block(&json!({}));
    it.restart();
    it.core.provider.calls.configure_with(&block, Some(Connection { options, subscription: SUBSCRIPTION_ID.into() }));
    it.core.apply(&it.config()).await
}

async fn apply_in(it: &mut Subject, outage: Outage, down_since: OnceLock<Instant>) -> Said {
    let network = Network { link: Box::new(it.core.provider.link.clone()), outage, down_since };
    apply_through(it, Box::new(network), None).await
}

async fn apply_while_entra_fails(it: &mut Subject, error: SignInError, until_minute: u32) -> Said {
    let link = Box::new(it.core.provider.link.clone());
    apply_through(it, link, Some((error, until_minute))).await
}

fn assert_sat_out(length: Duration) {
    for kind in KINDS {
        for cause in [Cause::Unreachable, Cause::NoAnswer] {
            let mut it = Subject::new(kind);
            paused(async {
                for config in [it.case.first.clone(), it.case.second(), json!(null)] {
                    it.config = config;
                    let said = apply_in(&mut it, Outage { cause, length }, OnceLock::new()).await;
                    said.assert_success();
                    // One warning tells of a wait of more than a minute, and nothing else is worth one.
                    assert_eq!(said.warnings.matches("s for Azure").count(), usize::from(length > MINUTE), "{said:?}");
                    assert_eq!(said.is_silent(), length <= MINUTE, "{said:?}");
                    it.assert_settled().await;
                }
            });
            assert!(!it.exists());
        }
    }
}

#[test]
fn an_outage_of_seconds_is_sat_out() {
    assert_sat_out(Duration::from_secs(6));
}

#[test]
fn an_outage_of_minutes_is_sat_out() {
    assert_sat_out(15 * MINUTE);
}

#[test]
fn an_outage_without_end_lasts_until_the_timeout_and_loses_nothing() {
    for kind in KINDS {
        let mut it = Subject::new(kind);
        it.set(&json!({"timeouts": {"create": "20m"}}));
        paused(async {
            let (outage, start) = (Outage { cause: Cause::Unreachable, length: Duration::MAX }, Instant::now());
            assert_fails(&apply_in(&mut it, outage, OnceLock::new()).await);
            assert!((20 * MINUTE..21 * MINUTE).contains(&start.elapsed()), "it took {:?}", start.elapsed());
        });
        it.assert_in_state();
    }
}

/// The service itself does not show that an update has failed, so only the operation can tell.
#[test]
fn an_operation_that_fails_during_an_outage_is_reported() {
    for cause in [Cause::Unreachable, Cause::NoAnswer] {
        let mut it = paused(Subject::created(APIM));
        it.azure.on("PUT|PATCH", "*").fail_operation(breakdown());
        it.config = it.case.retagged();
        let outage = Outage { cause, length: 5 * MINUTE };
        paused(apply_in(&mut it, outage, OnceLock::new())).assert_error(&["OperationFailed"]);
    }
}

#[test]
fn polls_that_alone_get_no_answer_are_no_outage() {
    let mut it = Subject::new(APIM);
    let polls = it.azure.on("GET", "*/operationsstatuses/*").drop_request();
    let said = paused(it.apply());
    it.assert_kept(&said);
    assert!((1..=MOST_TRIES).contains(&polls.hits()), "there were {} polls", polls.hits());
    paused(it.assert_settled());
}

#[test]
fn an_azure_that_has_never_answered_is_given_up_soon() {
    for kind in KINDS {
        let mut it = Subject::new(kind);
        paused(async {
            let (outage, start) = (Outage { cause: Cause::Unreachable, length: Duration::MAX }, Instant::now());
            apply_in(&mut it, outage, start.into()).await.assert_error(&["connection reset"]);
            assert!(start.elapsed() < MINUTE, "it took {:?}", start.elapsed());
        });
        assert!(it.core.state.is_null());
    }
}

fn taking_minutes(minutes: u32) -> Subject {
    let it = Subject::new(APIM);
    it.azure.behave(|azure| azure.operation_time = minutes * MINUTE);
    it
}

#[test]
fn the_old_token_serves_while_its_renewal_fails() {
    for error in [SignInError::Unavailable("503".into()), SignInError::Refused("AADSTS7000222".into())] {
        let mut it = taking_minutes(58);
        assert_silent(&paused(apply_while_entra_fails(&mut it, error, 1000)));
    }
}

#[test]
fn an_outage_of_entra_that_outlasts_the_token_is_sat_out() {
    let mut it = taking_minutes(90);
    let said = paused(apply_while_entra_fails(&mut it, SignInError::Unavailable("503".into()), 80));
    it.assert_kept(&said);
    assert!(said.warnings.contains("waited") && said.warnings.contains("503"), "{said:?}");
}

#[test]
fn entras_refusal_ends_the_wait() {
    paused(async {
        let mut it = Subject::created(APIM).await;
        it.azure.on("PATCH", &it.id).hold_operation();
        let (refusal, start) = (SignInError::Refused("AADSTS7000222".into()), Instant::now());
        apply_while_entra_fails(it.edit(), refusal, 1000).await.assert_error(&["AADSTS7000222"]);
        assert!(start.elapsed() < TOKEN_LIFE + 5 * MINUTE, "it took {:?}", start.elapsed());
        it.assert_in_state();
    });
}

/// Azure is making a healthy service, and neither refused anything nor ran out of time.
#[test]
fn entras_refusal_during_an_accepted_create_replaces_nothing() {
    let mut it = taking_minutes(90);
    let said = paused(apply_while_entra_fails(&mut it, SignInError::Refused("AADSTS7000222".into()), 1000));
    said.assert_error(&["AADSTS7000222"]);
    it.azure.finish_operations();
    paused(it.untaint_as_advised());
    paused(it.converge());
}

/// One budget of about ten tries, and as many again for the last look after the error.
const MOST_TRIES: usize = 20;

#[test]
fn one_retry_budget_serves_a_create() {
    for kind in KINDS {
        let mut it = Subject::new(kind);
        let broken = it.azure.on("GET", &it.id).answer(500, arm_error("InternalServerError", "Broken."));
        paused(it.apply()).assert_error(&["InternalServerError"]);
        assert!(broken.hits() <= MOST_TRIES, "the GET was sent {} times", broken.hits());
    }
}

#[test]
fn one_retry_budget_serves_an_update() {
    for kind in SLOW {
        let mut it = paused(Subject::created(kind));
        let broken = it.azure.on("GET", &it.id).answer(500, arm_error("InternalServerError", "Broken."));
        paused(it.edit().apply_unrefreshed()).assert_error(&["InternalServerError"]);
        assert!(broken.hits() <= MOST_TRIES, "the GET was sent {} times", broken.hits());
    }
}

/// A `Location` poll reports a failed operation by its status, and so does an Azure that is failing every request.
#[test]
fn a_500_from_a_location_poll_is_no_proof_that_a_create_has_failed() {
    let mut it = Subject::new(APIM);
    it.azure.behave(|azure| azure.apim_polls_by_location_only = true);
    // The first two look for a deleted service and for a live one.
    let fault = it.azure.on("GET", "*").after(2).answer(500, arm_error("InternalServerError", "An error occurred."));
    let said = paused(it.apply());
    it.assert_tainted(&said);
    fault.release();
    paused(it.untaint_as_advised());
    paused(it.converge());
}
