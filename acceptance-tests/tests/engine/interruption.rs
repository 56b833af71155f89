//! A stop or a timeout at each request of each create. The network dies at that request, so the engine's last look at
//! Azure hangs as well, which is the slowest way for it to return.

use std::time::Duration;

use acceptance_tests::simulator::arm_error;
use azfix::value::Json;
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::cases::{Case, KINDS};
use crate::rig::{Core, Provider, Said, log, paused};

const MINUTE: Duration = Duration::from_secs(60);
const PROMPTLY: Duration = Duration::from_secs(5);

fn within_a_minute(case: &Case) -> Json {
    case.first_with(json!({"timeouts": {"create": "1m"}}))
}

/// Calls `check` for each number of answers that the create can have had.
fn at_each_request(check: impl AsyncFn(&Case, Core, usize)) {
    for kind in KINDS {
        let clean = Case::new(kind);
        let before = clean.azure.request_count();
        paused(clean.created());
        for answers in 0..clean.azure.request_count() - before {
            println!("{kind}, after {answers} answers");
            let case = Case::new(kind);
            let core = case.core();
            core.provider.link.die_after(answers);
            paused(check(&case, core, answers));
        }
    }
}

/// Applies again, after an untaint if the error advises one.
async fn assert_it_can_be_kept(case: &Case, mut core: Core, said: &Said) {
    let exists = case.azure.find(&case.id()).is_some();
    assert_eq!(core.state["id"].as_str(), exists.then_some(case.id().as_str()));
    assert_eq!(said.errors.contains("`terraform untaint`"), exists && said.failed(), "{said:?}");

    case.azure.finish_operations();
    (core.provider, core.is_tainted) = (Provider::of(&case.azure), false);
    let (config, before) = (case.config(&case.first), case.azure.request_count());
    core.refresh().await.assert_success();
    core.apply(&config).await.assert_success();
    core.assert_settled(&config).await;
    case.azure.requests_after(before).matching("DELETE", &case.id()).assert_none();
}

#[test]
fn a_stopped_create_returns_promptly_with_what_exists() {
    at_each_request(async |case, mut core, _| {
        let (provider, config, start) = (core.provider.clone(), case.config(&case.first), Instant::now());
        let stop = async {
            sleep(MINUTE).await;
            provider.stop.cancel();
        };
        let (said, ()) = tokio::join!(core.apply(&config), stop);
        assert!(start.elapsed() <= MINUTE + PROMPTLY, "it returned after {:?}", start.elapsed());
        let told = if core.state.is_null() || case.is_cheap() { &said.errors } else { &said.warnings };
        assert!(told.contains("interrupted"), "{said:?}");
        assert_eq!(core.is_tainted, case.is_cheap() && !core.state.is_null());
        assert_it_can_be_kept(case, core, &said).await;
    });
}

#[test]
fn a_create_that_times_out_returns_promptly_with_what_exists() {
    at_each_request(async |case, mut core, answers| {
        let start = Instant::now();
        let said = core.apply(&case.config(&within_a_minute(case))).await;
        assert!(start.elapsed() <= MINUTE + PROMPTLY, "it returned after {:?}", start.elapsed());
        if said.failed() {
            let last_word = if answers == 0 { "Azure has not answered" } else { "Azure's last answer was" };
            said.assert_error(&["timed out after", last_word]);
        } else {
            assert!(said.warnings.contains("Could not read the"), "only a side read may be given up: {said:?}");
        }
        assert_it_can_be_kept(case, core, &said).await;
    });
}

#[test]
fn a_timeout_quotes_azures_last_refusal_and_the_log_has_each_retry() {
    for kind in KINDS {
        let case = Case::new(kind);
        let busy =
            case.azure.on("PUT", &case.id()).answer(409, arm_error("AnotherOperationInProgress", "Wait for it."));
        log::take();
        let said = paused(case.core().apply(&case.config(&within_a_minute(&case))));
        said.assert_error(&["timed out", "AnotherOperationInProgress: Wait for it."]);
        let (log, retrying) = (log::take(), format!("{}: Retrying in ", case.id()));
        let retries = log.lines().filter(|line| line.starts_with(&retrying) && line.contains("s: Azure answered 409"));
        assert!(busy.hits() > 5 && retries.count() == busy.hits(), "{log}");
    }
}
