//! How a create or an update ends. After an error, a timeout or a stop, state holds whatever exists, and a create
//! reports an error only where Terraform should destroy that.

use std::time::Duration;

use super::context::within;
use super::lag::LAG;
use super::unfinished::Stage;
use super::{Context, Failure, Fallible, Outcome, Sent, slice, sub_resources};
use crate::arm::{Cause, ProvisioningState};
use crate::mapping::{self, Scope, tags};
use crate::schema::Operation;
use crate::value::{Diagnostic, Json, Value};

/// How long the look at Azure after an error may take.
const LAST_LOOK: Duration = LAG.saturating_add(Duration::from_secs(20));
/// How long it may go on after a timeout or a stop. A CI runner kills a job some seconds after it asks it to stop.
const LAST_GLANCE: Duration = Duration::from_secs(3);
/// Retries that hold a call up for longer than this are worth a warning.
const NOTABLE_DELAY: Duration = Duration::from_secs(60);

/// What is left after a failure.
#[derive(Default)]
struct Remains {
    /// Null if the resource does not exist.
    state: Value,
    /// Its JSON, if the last look has shown it.
    body: Option<Json>,
}

pub(super) async fn conclude(cx: &Context<'_>, result: Fallible<Value>) -> Outcome {
    let (state, last_word) = match result {
        Ok(actual) => (mapping::resolve(&cx.resource.fields, cx.planned, &actual), delay_warning(cx)),
        Err(failure) => {
            let (state, diagnostic) = Box::pin(salvage(cx, &failure)).await;
            (state, Some(diagnostic))
        }
    };
    let progress = std::mem::take(&mut *cx.progress());
    let (mut private, mut diagnostics) = (progress.private, progress.warnings);
    private.is_ours = true;
    private.applied.retain(|block| state.get(block).is_set());
    private.shared_tags = cx.resource.has_tags().then(|| tags::shared_names(&cx.engine.settings.tags, &state));
    diagnostics.extend(last_word);
    Outcome { state, private, diagnostics }
}

/// A long wait is otherwise silent, and looks like a slow Azure.
pub(super) fn delay_warning(cx: &Context<'_>) -> Option<Diagnostic> {
    let journal = cx.arm.journal();
    let (delay, reason) = journal.delay().filter(|(delay, _)| *delay > NOTABLE_DELAY)?;
    let summary = format!("The {} of the {} waited {}s for Azure", cx.operation, cx.resource.noun, delay.as_secs());
    let advice = "It has succeeded. `TF_LOG_PROVIDER=INFO` shows each retry as it happens.";
    Some(cx.warning(summary, format!("The last reason to wait was:\n{reason}\n\n{advice}")))
}

async fn salvage(cx: &Context<'_>, failure: &Failure) -> (Value, Diagnostic) {
    let undone = undo(cx, failure).await;
    let mut error = cx.error(failure);
    error.detail += &undone;
    note_refused(cx);
    let remains = what_exists(cx, failure).await;
    if cx.operation != Operation::Create || remains.state.is_null() {
        return (remains.state, error);
    }

    let stage = cx.progress().private.unfinished.stage;
    let is_unseen = cx.sent() == Sent::Possibly && remains.body.is_none() && !cx.engine.stop.is_cancelled();
    if stage == Stage::Restoring && is_unseen {
        // In state it would be tainted, and destroyed with its content if it does come back.
        error.detail += "\n\nAzure has not shown it. If the restore goes through all the same, import it.";
        return (Value::Null, error);
    }
    if stage != Stage::Restoring && (is_unseen || deserves_taint(cx, failure, &remains)) {
        // From here on the taint decides whether it is replaced, so that `terraform untaint` keeps it.
        cx.progress().private.unfinished.stage = Stage::Unconfirmed;
        error.detail += &taint_advice(remains.body.as_ref());
        return (remains.state, error);
    }

    // Without an error, Terraform holds the result to the plan. The next refresh shows what is really there.
    let state = mapping::resolve(&cx.resource.fields, cx.planned, &remains.state);
    let private = &mut cx.progress().private;
    private.has_unsent = stage == Stage::Restoring;
    let summary = match (stage, &remains.body) {
        (Stage::Restoring, Some(_)) => "Restored, but not brought in line with the configuration".to_owned(),
        _ => format!("The create of the {} {:?} is not finished", cx.resource.noun, cx.id.object.name()),
    };
    let to_do = private.unfinished.describe(cx.extension, &state);
    let detail = format!("{failure}{undone}\n\nIt is in state, and not tainted. The next apply will:{to_do}");
    (state, cx.warning(summary, detail))
}

/// Whether a create that has made something ends in an error, upon which Terraform replaces what it made.
fn deserves_taint(cx: &Context<'_>, failure: &Failure, remains: &Remains) -> bool {
    let shows_failure = |body: &Json| ProvisioningState::has_failed(body) && !cx.is_outdated(&cx.get(), body);
    let has_failed = cx.sent() == Sent::Failed || remains.body.as_ref().is_some_and(shows_failure);
    let unwritten = cx.progress().private.unfinished.blocks.clone();
    let mut protections = cx.resource.fields.iter().filter(|it| it.is_weaker.is_some() && cx.planned[it.name].is_set());
    match failure {
        Failure::Stopped => false,
        Failure::TimedOut { .. } | Failure::BlockRefused(_) | Failure::Unstored(_) | Failure::LeftFailed(_) => true,
        // The stop came after the error, and has Terraform exit non-zero without a taint.
        _ if cx.engine.stop.is_cancelled() => has_failed,
        _ => has_failed || protections.any(|field| unwritten.contains(field.name)),
    }
}

fn taint_advice(seen: Option<&Json>) -> String {
    let keeping = match seen.is_some_and(ProvisioningState::has_failed) {
        true => "Azure shows it as Failed, and `terraform untaint` would keep it that way.",
        false => "To keep it instead, run `terraform untaint` with its address and apply again.",
    };
    format!(
        "\n\nIt is recorded in state as tainted, so the next apply replaces it and a destroy removes it. {keeping} \
         Under `create_before_destroy` it cannot be replaced under its own name, so destroy it with -target first."
    )
}

/// Takes back a half-made step, even after a stop, and says how that went.
pub(super) async fn undo(cx: &Context<'_>, failure: &Failure) -> String {
    let undo = cx.progress().undo.clone();
    let mut report = String::new();
    if let Some(undo) = undo {
        let limit = cx.timeout.clamp(Duration::from_secs(20), Duration::from_secs(5 * 60));
        report = match within(&cx.arm, limit, undo.run(cx, failure)).await {
            Ok(false) => String::new(),
            Ok(true) => format!("\n\nazfix has put back {}.", undo.what()),
            Err(failure) => {
                format!("\n\nazfix could not put back {}. Apply again to finish the change.\n{failure}", undo.what())
            }
        };
    }
    cx.unlock();
    report
}

/// Azure may show the new values of a write that it has not finished, or has failed. They stay out of state.
fn note_refused(cx: &Context<'_>) {
    let may_show = cx.operation == Operation::Update && cx.sent().may_have_landed();
    let progress = &mut *cx.progress();
    progress.private.etag = None;
    if may_show {
        progress.private.refused.extend(progress.in_flight.iter().map(|name| (*name).to_owned()));
    }
}

/// Whether an object found at the resource's ID is the one that this create has made.
pub(super) fn is_ours(sent: Sent, body: &Json) -> bool {
    sent.may_have_landed() || (sent == Sent::Refused && ProvisioningState::has_failed(body))
}

/// What Azure has now, or failing that what it had confirmed.
async fn what_exists(cx: &Context<'_>, failure: &Failure) -> Remains {
    let (is_create, sent) = (cx.operation == Operation::Create, cx.sent());
    if is_create && sent == Sent::Nothing {
        return Remains::default();
    }
    let mut confirmed = mapping::resolve(&cx.resource.fields, &cx.progress().confirmed, cx.prior);
    let doubtful_child = add_claimed_child(cx, &mut confirmed);
    let limit = if matches!(failure, Failure::TimedOut { .. }) { LAST_GLANCE } else { LAST_LOOK };
    let hurry = async {
        cx.engine.stop.cancelled().await;
        tokio::time::sleep(LAST_GLANCE).await;
    };
    let seen = tokio::select! {
        biased;
        seen = within(&cx.arm, limit, last_look(cx, &confirmed, failure)) => seen,
        () = hurry => Err(Failure::Stopped),
    };

    // A create whose answer never came may not show yet. If it never does, the next refresh drops it.
    let may_yet_appear = match failure {
        Failure::Azure(error) => error.cause == Cause::NoAnswer || error.has_status(504),
        other => other.is_interruption(),
    };
    let mut remains = match seen {
        Ok(Some(remains)) => remains,
        _ if is_create && sent == Sent::Refused => Remains::default(),
        Ok(None) if is_create && !may_yet_appear => Remains::default(),
        _ => Remains { state: confirmed.clone(), body: None },
    };
    if let Some(block) = doubtful_child.filter(|_| !remains.state.is_null()) {
        // A list that lags does not have the child yet, which would then pass for someone else's.
        if remains.state[block].is_empty() {
            remains.state.set(block, confirmed[block].clone());
        }
        if remains.state[block] == confirmed[block] {
            cx.progress().private.unfinished.blocks.insert(block.to_owned());
        }
    }
    remains
}

/// A child that may have been made is ours, beside one under its old name, until a read shows which of them exists.
/// Gives its block.
fn add_claimed_child(cx: &Context<'_>, state: &mut Value) -> Option<&'static str> {
    let claimed = cx.progress().claimed.clone();
    let (block, _) = claimed.filter(|(_, path)| cx.sent_to(path).may_have_landed())?;
    let items: Value = state[block].items().iter().chain(cx.planned[block].items()).cloned().collect();
    state.set(block, items.without_unknowns());
    Some(block)
}

async fn last_look(cx: &Context<'_>, confirmed: &Value, failure: &Failure) -> Fallible<Option<Remains>> {
    let (is_create, sent, get) = (cx.operation == Operation::Create, cx.sent(), cx.get());
    let is_expected = is_create && sent.may_have_landed() && !matches!(failure, Failure::Gone(_));
    let found = if is_expected { slice::find_expected(cx).await? } else { cx.arm.find(&get).await? };
    let is_on_its_way =
        |host: &Json| !cx.resource.exists_in(host, &cx.id) && slice::is_pending(Stage::Provisioning, host);
    if is_expected && found.as_ref().is_some_and(is_on_its_way) {
        return Ok(Some(Remains { state: confirmed.clone(), body: None }));
    }
    let is_it = |body: &Json| cx.resource.exists_in(body, &cx.id) && (!is_create || is_ours(sent, body));
    let Some(body) = found.filter(is_it) else { return Ok(None) };

    let (live, _) = sub_resources::read_for(cx, body, &cx.resource.fields, confirmed, Scope::Managed).await;
    let mut state = cx.state_of(&live, confirmed, Scope::Managed);
    cx.progress().private.withhold_refused(confirmed, &mut state);
    Ok(Some(Remains { state, body: Some(live.body) }))
}
