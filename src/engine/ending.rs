//! How an apply ends. After an error, a timeout or a stop, state holds whatever exists, and private state what remains.

use std::time::Duration;

use serde_json::json;

use super::apply::Run;
use super::context::within;
use super::private_state::Pending;
use super::steps::Step;
use super::verdict::{self, Facts, Verdict};
use super::{Context, Failure, Outcome, PrivateState, Sent, Stage, last_look};
use crate::mapping::{self, tags};
use crate::schema::Operation;
use crate::value::{Diagnostic, Value};

/// Retries that hold a call up for longer than this are worth a warning.
const NOTABLE_DELAY: Duration = Duration::from_secs(60);

pub(super) async fn conclude(cx: &Context<'_>, mut run: Run<'_>, type_name: &str, failure: Option<Failure>) -> Outcome {
    let (state, last_word) = match failure {
        None => {
            if cx.operation == Operation::Delete {
                cx.lifecycle.after_delete(cx).await;
            }
            run.private.pending = Pending { blocks: run.deferred, ..Pending::default() };
            (run.private.refused, run.private.has_unsent) = Default::default();
            (run.result, delay_warning(cx))
        }
        Some(failure) => {
            let mut error = cx.error(&failure);
            error.detail += &undo(cx, &failure).await;
            let state = match cx.operation {
                Operation::Delete => after_failed_delete(cx, &mut run.private, &failure, &mut error),
                Operation::Create => {
                    let remains = last_look::what_exists(cx, &mut run, &failure).await;
                    after_failed_create(cx, &mut run.private, remains, type_name, &failure, &mut error)
                }
                _ => {
                    note_refused(cx, &mut run, &failure);
                    last_look::what_exists(cx, &mut run, &failure).await
                }
            };
            run.private.etag = None;
            (state, Some(error))
        }
    };
    let (mut private, mut diagnostics) = (run.private, std::mem::take(&mut *cx.warnings.lock()));
    (private.is_ours, private.arrival) = (true, None);
    private.applied.retain(|block| state.get(block).is_set());
    private.shared_tags = cx.resource.has_tags().then(|| tags::shared_names(&cx.engine.settings.tags, &state));
    diagnostics.extend(last_word);
    Outcome { state, private, diagnostics }
}

/// A long wait is otherwise silent, and looks like a slow Azure.
pub(super) fn delay_warning(cx: &Context<'_>) -> Option<Diagnostic> {
    let (delay, reason) = cx.arm.journal.lock().delay.clone().filter(|(delay, _)| *delay > NOTABLE_DELAY)?;
    let summary = format!("The {} of the {} waited {}s for Azure", cx.operation, cx.resource.noun, delay.as_secs());
    let advice = "It has succeeded. `TF_LOG_PROVIDER=INFO` shows each retry as it happens, and `explain` afterwards.";
    Some(cx.warning(summary, format!("The last reason to wait was:\n{reason}\n\n{advice}")))
}

/// Takes back a half-made step, even after a stop, and says how that went.
async fn undo(cx: &Context<'_>, failure: &Failure) -> String {
    let undo = cx.undo.lock().take();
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
fn note_refused(cx: &Context<'_>, run: &mut Run<'_>, failure: &Failure) {
    // An operation that has succeeded is not in doubt because a read after it is refused.
    let is_only_unread = cx.sent() == Sent::Succeeded && matches!(failure, Failure::Azure(_));
    let (arguments, has_tags) = match run.todo.front() {
        _ if !cx.sent().may_have_landed() || is_only_unread => return,
        Some(step @ (Step::Object | Step::Rewrite(_) | Step::Tags)) => (step.fields(&run.edit), true),
        _ => (Vec::new(), matches!(failure, Failure::LeftFailed(_))),
    };
    let tags = cx.resource.fields.iter().filter(|field| has_tags && ["tags", "tags_all"].contains(&field.name));
    arguments.into_iter().chain(tags).for_each(|field| run.private.note_refused(field, &run.edit));
}

/// A configuration that has the resource again must not plan as done, whatever `ignore_changes` hides.
fn after_failed_delete(
    cx: &Context<'_>,
    private: &mut PrivateState,
    failure: &Failure,
    error: &mut Diagnostic,
) -> Value {
    // A child that went first may not be back, and Azure may go on deleting.
    for child in cx.resource.sub_resources.iter().filter(|it| cx.log().has_sent_below(&cx.path_of(it))) {
        private.pending.blocks.extend(cx.resource.block_in(child).map(|block| block.name.to_owned()));
    }
    if cx.sent() == Sent::Failed || matches!(failure, Failure::LeftFailed(_)) {
        private.pending.stage = Stage::Failed;
    } else if cx.sent().may_have_landed() {
        private.pending.stage = Stage::Provisioning;
    }
    error.detail.extend(cx.lifecycle.failed_delete_advice().map(|advice| format!("\n\n{advice}")));
    cx.prior.clone()
}

/// Gives the state that the verdict calls for, and turns `error` into what the user is told.
fn after_failed_create(
    cx: &Context<'_>,
    PrivateState { pending, .. }: &mut PrivateState,
    remains: Value,
    type_name: &str,
    failure: &Failure,
    error: &mut Diagnostic,
) -> Value {
    let verdict = verdict::of(Facts {
        has_made: !remains.is_null(),
        is_restored: cx.log().has_restored(),
        is_stopped: cx.is_stopped(),
        is_costly: cx.resource.is_costly,
        was_seen_made: pending.stage != Stage::Provisioning && cx.resource.slice().is_none(),
    });
    pending.tainted_on_doubt = verdict == Verdict::TaintedOnDoubt;
    let (state, advice) = match verdict {
        Verdict::NothingMade if matches!(failure, Failure::Exists) => {
            (Value::Null, format!("{}\n\n{NAME_IS_TAKEN}", import_advice(cx, type_name)))
        }
        Verdict::NothingMade => return Value::Null,
        Verdict::Import => (Value::Null, format!("{RESTORED} {}", import_advice(cx, type_name))),
        Verdict::TaintedOnDoubt => (remains, TAINTED_ON_DOUBT.to_owned()),
        Verdict::Tainted => (remains, TAINTED.to_owned()),
        Verdict::Unfinished => {
            let summary = format!("The create of the {} {:?} is not finished", cx.resource.noun, cx.id.object.name());
            *error = Diagnostic::warning(summary, &error.detail);
            // Without an error, Terraform holds the result to the plan. The next refresh shows what is really there.
            let state = mapping::resolve(&cx.resource.fields, cx.planned, &remains);
            (state, format!("{UNFINISHED}{}", pending.describe(&cx.engine.settings.extensions)))
        }
    };
    error.detail += &format!("\n\n{advice}");
    state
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
    let is_implied = type_name.starts_with("azfix_") || cx.engine.settings.is_under_exec;
    let provider = if is_implied { "" } else { "    provider = azfix\n" };
    format!(
        "To manage it here, add this block, with the resource's own name in place of `this`:\n\n  \
         import {{\n    to = {type_name}.this\n    id = {id}\n{provider}  }}"
    )
}
