//! How a create or an update ends. After an error, a timeout or a stop, state holds whatever exists.

use std::time::Duration;

use serde_json::json;

use super::context::within;
use super::reread::LAG;
use super::unfinished::{Stage, Unfinished};
use super::verdict::{self, Facts, Verdict};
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

/// `type_name` is the name under which the configuration declares a new resource.
pub(super) async fn conclude(cx: &Context<'_>, type_name: &str, result: Fallible<Value>) -> Outcome {
    let (state, last_word) = match result {
        Ok(actual) => {
            let blocks = cx.progress().put_off.clone();
            cx.progress().private.unfinished = Unfinished { blocks, ..Unfinished::default() };
            (mapping::resolve(&cx.resource.fields, cx.planned, &actual), delay_warning(cx))
        }
        Err(failure) => {
            let (state, diagnostic) = Box::pin(salvage(cx, type_name, &failure)).await;
            (state, Some(diagnostic))
        }
    };
    let progress = std::mem::take(&mut *cx.progress());
    let (mut private, mut diagnostics) = (progress.private, progress.warnings);
    (private.is_ours, private.arrival) = (true, None);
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

async fn salvage(cx: &Context<'_>, type_name: &str, failure: &Failure) -> (Value, Diagnostic) {
    let undone = undo(cx, failure).await;
    let mut error = cx.error(failure);
    error.detail += &undone;
    note_refused(cx);
    let remains = what_exists(cx, failure).await;
    if cx.operation != Operation::Create {
        return (remains, error);
    }

    let stage = cx.progress().private.unfinished.stage;
    let verdict = verdict::of(Facts {
        has_made: !remains.is_null(),
        is_restored: stage == Stage::Restoring,
        is_stopped: cx.is_stopped(),
        is_costly: cx.resource.is_costly,
        was_seen_made: stage != Stage::Provisioning && cx.resource.slice().is_none(),
    });
    let unfinished = &mut cx.progress().private.unfinished;
    unfinished.tainted_on_doubt = verdict == Verdict::TaintedOnDoubt;
    let (state, advice) = match verdict {
        Verdict::NothingMade if matches!(failure, Failure::Exists) => {
            (Value::Null, format!("{}\n\n{NAME_IS_TAKEN}", import_advice(cx, type_name)))
        }
        Verdict::NothingMade => return (Value::Null, error),
        Verdict::Import => (Value::Null, format!("{RESTORED} {}", import_advice(cx, type_name))),
        Verdict::TaintedOnDoubt => (remains, TAINTED_ON_DOUBT.to_owned()),
        Verdict::Tainted => (remains, TAINTED.to_owned()),
        Verdict::Unfinished => {
            let summary = format!("The create of the {} {:?} is not finished", cx.resource.noun, cx.id.object.name());
            let detail = format!("{failure}{undone}\n\n{UNFINISHED}{}", unfinished.describe(cx.extension));
            // Without an error, Terraform holds the result to the plan. The next refresh shows what is really there.
            return (mapping::resolve(&cx.resource.fields, cx.planned, &remains), cx.warning(summary, detail));
        }
    };
    error.detail += &format!("\n\n{advice}");
    (state, error)
}

const NAME_IS_TAKEN: &str = "If it is in state already, do not import it. This is then a replacement under \
    `create_before_destroy`, its own or a dependent resource's, which cannot make a second one of the same name. Keep \
    the one in state with `terraform untaint`, or remove it first with `terraform destroy -target`, or give the new \
    one another name.";
const RESTORED: &str = "Azure has restored it from soft delete, or may be doing so, with the settings that it had then. \
    It is not in state, where a taint would have its content purged.";
const TAINTED: &str = "It is recorded in state as tainted, so the next apply replaces it and a destroy removes it. To \
    keep it instead, run `terraform untaint` with its address and apply again. Under `create_before_destroy` it cannot \
    be replaced under its own name, so destroy it with -target first.";
const TAINTED_ON_DOUBT: &str = "It is recorded in state as tainted. If Azure has finished it after all, the next plan \
    does not replace it, and asks for `terraform untaint`.";
const UNFINISHED: &str = "It is in state, and not tainted. Make the next apply with azfix, since azurerm knows nothing \
    of what remains. That apply will:";

fn import_advice(cx: &Context<'_>, type_name: &str) -> String {
    let id = json!(cx.id.to_string()).to_string().replace("${", "$${").replace("%{", "%%{");
    let provider = if type_name.starts_with("azfix_") { "" } else { "    provider = azfix\n" };
    format!(
        "To manage it here, add this block, with the resource's own name in place of `this`:\n\n  \
         import {{\n    to = {type_name}.this\n    id = {id}\n{provider}  }}"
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
            Ok(true) => format!("\n\nazfix has {}.", undo.what()),
            Err(failure) => {
                format!("\n\nazfix could not {}. Apply again to finish the change.\n{failure}", undo.what())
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
        progress.private.refused.extend(progress.in_flight.iter().cloned());
    }
}

/// Whether an object found at the resource's ID is the one that this create has made.
pub(super) fn is_ours(sent: Sent, body: &Json) -> bool {
    sent.may_have_landed() || (sent == Sent::Refused && ProvisioningState::has_failed(body))
}

/// What Azure has now, or failing that what it had confirmed. Null if the resource does not exist.
async fn what_exists(cx: &Context<'_>, failure: &Failure) -> Value {
    let (is_create, sent) = (cx.operation == Operation::Create, cx.sent());
    if is_create && sent == Sent::Nothing {
        return Value::Null;
    }
    let mut confirmed = mapping::resolve(&cx.resource.fields, &cx.progress().confirmed, cx.prior);
    let doubtful_child = add_claimed_child(cx, &mut confirmed);
    let limit = LAST_LOOK.min(cx.timeout.saturating_sub(cx.began.elapsed()).saturating_add(LAST_GLANCE));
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
        _ if is_create && sent == Sent::Refused => Value::Null,
        Ok(None) if is_create && !may_yet_appear => Value::Null,
        _ => confirmed.clone(),
    };
    if let Some(block) = doubtful_child.filter(|_| !remains.is_null()) {
        // A list that lags does not have the child yet, which would then pass for someone else's.
        if remains[block].is_empty() {
            remains.set(block, confirmed[block].clone());
        }
        if remains[block] == confirmed[block] {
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

async fn last_look(cx: &Context<'_>, confirmed: &Value, failure: &Failure) -> Fallible<Option<Value>> {
    let (is_create, sent, get) = (cx.operation == Operation::Create, cx.sent(), cx.get());
    let is_expected = is_create && sent.may_have_landed() && !matches!(failure, Failure::Gone(_));
    let found = if is_expected { slice::find_expected(cx).await? } else { cx.arm.find(&get).await? };
    let is_on_its_way = |host: &Json| !cx.exists_in(host) && slice::is_pending(Stage::Provisioning, host);
    if is_expected && found.as_ref().is_some_and(is_on_its_way) {
        return Ok(Some(confirmed.clone()));
    }
    let is_it = |body: &Json| cx.exists_in(body) && (!is_create || is_ours(sent, body));
    let Some(body) = found.filter(is_it) else { return Ok(None) };

    let (live, _) = sub_resources::read_for(cx, body, &cx.resource.fields, confirmed, Scope::Managed).await;
    let mut state = cx.state_of(&live, confirmed, Scope::Managed);
    cx.progress().private.copy_refused(confirmed, &mut state);
    Ok(Some(state))
}
