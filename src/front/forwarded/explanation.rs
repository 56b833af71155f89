//! What `explain` says of a forwarded resource: which fixes cover it, and what azfix did around azurerm's write.

use bytes::Bytes;

use super::answer::Answer;
use super::state::State;
use super::tag_edit::changes_only_tags;
use super::write::{PRIOR_STATE, Write};
use super::{Fix, Forwarded, row};
use crate::engine::preview;
use crate::explain;
use crate::front::azurerm::Fault;
use crate::front::explains;
use crate::front::wire::methods;
use crate::value::Diagnostic;

/// A field of the reply to a plan.
const PLANNED_STATE: u32 = 1;

impl Forwarded<'_> {
    /// Answers `PlanResourceChange`.
    pub(crate) async fn plan(&self, request: Bytes) -> Result<Bytes, Fault> {
        let reply = self.plan_keeping_ignored(request.clone()).await?;
        if !explains()? || methods::has_errors("PlanResourceChange", &reply) {
            return Ok(reply);
        }
        let (prior, planned) = (State::read(&request, PRIOR_STATE), State::read(&reply, PLANNED_STATE));
        if prior == planned {
            return Ok(reply);
        }
        Ok(methods::with_diagnostics("PlanResourceChange", &reply, self.coverage(&prior, &planned)?))
    }

    fn coverage(&self, prior: &State, planned: &State) -> Result<Diagnostic, Fault> {
        let routes = row::find(self.type_name).map_or(&[][..], |(family, _)| family.tag_routes);
        if self.gets(Fix::TagsAlone) && !planned.is_null() && changes_only_tags(prior, planned) {
            let line = preview::tag_edit(routes) + "\nIf Azure does not take the tags: azurerm makes its own write";
            let summary = format!("What azfix will send to update {}", self.subject(prior));
            return Ok(explain::listing(summary, prior.text("id"), &[line]));
        }
        let policy = self.tag_policy(prior)?;
        let ignores_tags = !(policy.ignored_keys.is_empty() && policy.ignored_prefixes.is_empty());
        let fixes = [
            (self.gets(Fix::WaitWhileBusy), "While Azure says that it is busy, azfix has azurerm try again."),
            (self.gets(Fix::NoOrphans), "What a failed create has made is kept in state."),
            (self.gets(Fix::TagsAlone), "An edit of nothing but tags sends tags alone."),
            (ignores_tags, "The tags in `ignore_tags` stay as Azure has them."),
        ];
        let lines: String = fixes.iter().filter(|(covers, _)| *covers).map(|(_, fix)| format!("\n  - {fix}")).collect();
        // These are the same for each resource of the type, so Terraform is left to fold them.
        Ok(match lines.is_empty() {
            true => explain::warning(
                format!("No fix of azfix's covers {}", self.type_name),
                "azurerm makes this change, as it would without azfix.".into(),
            ),
            false => explain::warning(
                format!("What azfix adds to {}", self.type_name),
                format!("azurerm makes this change, with these fixes:\n{lines}"),
            ),
        })
    }

    fn subject(&self, state: &State) -> String {
        explain::subject(self.type_name, state.text("name"))
    }
}

impl Write<'_> {
    /// The answer with what azfix has done for it, if any fix could have had a part in that.
    pub(super) fn explained(&self, Answer(reply): Answer) -> Bytes {
        if self.family.is_none() || !self.call.is_chosen {
            return reply;
        }
        let state = self.planned.or(&self.prior);
        let summary = format!("What azfix did to {} {}", self.operation, self.call.subject(state));
        let listing = explain::listing(summary, state.text("id").or(self.id.as_deref()), &self.trace.lines());
        methods::with_diagnostics("ApplyResourceChange", &reply, listing)
    }
}
