//! Finish with a GET. A write's own answer may only echo what was sent.

use std::collections::BTreeSet;
use std::time::Duration;

use super::reread::{BRIEF_LAG, Doubt, LAG};
use super::sub_resources::{self, Unread};
use super::{Context, Failure, Fallible};
use crate::arm::ProvisioningState;
use crate::mapping::{self, Edit, Live, Reading, Scope, Unstored, tags};
use crate::schema::{Field, Operation};
use crate::value::Value;

/// One read of all that the edit may have changed.
struct Look {
    live: Live,
    state: Value,
    unread: Unread,
    /// What Azure has not stored, where that fails the call.
    errors: Vec<Unstored>,
    /// What it has not stored, where that is only drift for the next plan.
    adjusted: Vec<Unstored>,
}

/// Reads the resource back, and compares it with what was written. Gives its state, and the etag to keep. A block in
/// `deferred` has been warned of, and a reset that Azure has not stored is added there.
pub(super) async fn confirm(
    cx: &Context<'_>,
    edit: &Edit<'_>,
    deferred: &mut BTreeSet<String>,
) -> Fallible<(Value, Option<String>)> {
    cx.unlock();
    let change = edit.change();
    let is_in_doubt = |field: &&Field| edit.planned[field.name].has_unknown() || change.alters(field);
    let in_doubt: Vec<&Field> = change.fields.iter().filter(is_in_doubt).collect();

    let doubt = |look: &Look| Some(Doubt(look.patience(cx), "Azure does not show all of the write yet.".into()));
    let mut look = cx.read_until(|| look(cx, edit, &in_doubt, deferred), doubt).await?;
    if look.has_failed(cx) {
        return Err(Failure::LeftFailed(cx.id.object.to_string()));
    }
    if look.lacks_slice(cx) {
        let (host, noun) = (cx.resource.host().noun, cx.resource.noun);
        return Err(Failure::Message(format!("The {host} no longer has the {noun}. Plan again.")));
    }
    if !look.errors.is_empty() {
        return Err(Failure::Unstored(look.errors));
    }
    let written = if edit.is_create() { cx.planned } else { &edit.planned };
    look.unread.fail_if(|it| sub_resources::is_declared(cx, it, written))?;

    let is_reset = |field: &&Field| field.sub_resource.is_some() && cx.planned[field.name].is_empty();
    let resets = look.adjusted.iter().filter_map(|unstored| declared(cx, unstored)).filter(is_reset);
    deferred.extend(resets.map(|field| field.name.to_owned()));
    warn_of_adjustments(cx, edit, &look);
    cx.warnings.lock().extend(look.unread.warnings(cx));
    cx.note_overwritten(cx.get().path(), cx.first_seen().filter(|body| *body != look.live.body).as_ref());
    let etag = etag_to_keep(cx, &look, &in_doubt);
    Ok((look.state, etag))
}

/// The object and its settings as they were before the call wrote them.
fn before_writes(cx: &Context<'_>) -> Option<Live> {
    let mut live = Live::new(cx.id.clone(), cx.first_seen()?);
    for setting in &cx.resource.sub_resources {
        let seen = cx.log().first_seen(&cx.path_of(setting));
        live.sub_resources.extend(seen.map(|json| (setting.name, Reading::Found(json))));
    }
    Some(live)
}

async fn look(cx: &Context<'_>, edit: &Edit<'_>, in_doubt: &[&Field], unwritten: &BTreeSet<String>) -> Fallible<Look> {
    let body = cx.get_at_rest(&cx.get()).await?.body;
    let fields: Vec<&Field> = in_doubt.iter().copied().filter(|field| !unwritten.contains(field.name)).collect();
    let (live, unread) = sub_resources::read_for(cx, body, fields, &edit.planned, Scope::Managed).await;
    let state = cx.state_of(&live, &edit.planned, Scope::Managed);

    let is_block = |unstored: &Unstored| declared(cx, unstored).is_some_and(|field| field.nested().is_some());
    // In a create, a value that a policy has made no less secure is not worth a taint. A missing block is.
    let is_error = |unstored: &Unstored| {
        let is_lacking = unstored.is_weaker || (state[unstored.field].is_empty() && is_block(unstored));
        cx.operation != Operation::Create || (is_lacking && cx.planned[unstored.field].is_set())
    };
    let mut unstored = mapping::unstored(edit, &state);
    if let Some(before) = before_writes(cx).filter(|_| !edit.is_create()) {
        let weakened = mapping::weakened(edit, &cx.state_of(&before, &edit.prior, Scope::Managed), &state);
        let further: Vec<_> =
            weakened.into_iter().filter(|it| unstored.iter().all(|known| known.path != it.path)).collect();
        unstored.extend(further);
    }
    unstored.retain(|it| !unwritten.contains(it.field));
    let (errors, mut adjusted): (Vec<_>, Vec<_>) = unstored.into_iter().partition(is_error);
    adjusted.extend(tags::unstored(edit, &cx.engine.settings.tags, &live.body));
    Ok(Look { live, state, unread, errors, adjusted })
}

impl Look {
    fn has_failed(&self, cx: &Context) -> bool {
        ProvisioningState::has_failed(&self.live.body) && cx.log().has_sent_below("")
    }

    /// No comparison of values shows this, if the edit only takes things away.
    fn lacks_slice(&self, cx: &Context) -> bool {
        !cx.exists_in(&self.live.body)
    }

    /// How long to go on reading in the hope of a better answer.
    fn patience(&self, cx: &Context) -> Duration {
        // An outdated body of the object itself has been ruled out already. That of a sub-resource has not.
        let is_in_sub_resource = |it: &Unstored| declared(cx, it).is_some_and(|field| field.sub_resource.is_some());
        let is_wrong = self.lacks_slice(cx) || !self.errors.is_empty();
        if self.has_failed(cx) {
            Duration::ZERO
        } else if is_wrong || self.adjusted.iter().any(is_in_sub_resource) || self.unread.may_lag() {
            LAG
        } else if !self.adjusted.is_empty() || self.unread.has_link() {
            BRIEF_LAG
        } else {
            Duration::ZERO
        }
    }
}

fn declared<'a>(cx: &Context<'a>, unstored: &Unstored) -> Option<&'a Field> {
    cx.resource.fields.iter().find(|field| field.name == unstored.field)
}

fn warn_of_adjustments(cx: &Context, edit: &Edit, look: &Look) {
    for unstored in &look.adjusted {
        let detail = format!(
            "Azure accepted the write, and {unstored}.\n\nA policy may have changed it. The next plan shows the \
             difference. To leave it to Azure, use `ignore_changes`, or for a tag `ignore_tags` (AZFIX_IGNORE_TAGS_KEYS)."
        );
        let warning = cx.warning(format!("Azure has stored another value for {}", unstored.path), detail);
        cx.warnings.lock().push(warning.at(unstored.field));
    }
    let removed = tags::TagEdit::new(edit, &cx.engine.settings.tags).removed;
    for (name, _) in tags::of(&look.live.body).iter().filter(|(name, _)| removed.has(name)) {
        let advice = "A policy may put it back. If so, name it in `ignore_tags` (AZFIX_IGNORE_TAGS_KEYS).";
        cx.warn(format!("The removed tag {name:?} is still there"), advice);
    }
}

/// The etag that lets a refresh skip the linked sub-resources, if state will hold just what they have shown.
fn etag_to_keep(cx: &Context, look: &Look, in_doubt: &[&Field]) -> Option<String> {
    let result = mapping::resolve(&cx.resource.fields, cx.planned, &look.state);
    let shows_link =
        |field: &Field| sub_resources::needed(cx, [field], cx.planned, Scope::Managed).iter().any(|it| it.is_linked());
    let is_as_read = in_doubt.iter().all(|field| !shows_link(field) || result[field.name] == look.state[field.name]);
    sub_resources::etag_of_links(cx, &look.live).filter(|_| is_as_read)
}
