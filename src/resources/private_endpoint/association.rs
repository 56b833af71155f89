//! `azfix_private_endpoint_application_security_group_association`.

use std::time::Duration;

use serde_json::json;

use super::connection;
use crate::engine::{Context, Failure, Fallible, Lifecycle, Step};
use crate::explain::ID;
use crate::id::ResourceType;
use crate::mapping::Edit;
use crate::resources::common::network;
use crate::schema::{Deletion, Lens, Resource, Slice, Suffix, TerraformId, lens, string};
use crate::value::Json;

pub(crate) const NAME: &str = "private_endpoint_application_security_group_association";
const GROUP: ResourceType = network(&["applicationSecurityGroups"]);
const GROUPS: &str = "properties/applicationSecurityGroups";
const ARGUMENT: &str = "application_security_group_id";

const DO_WITHOUT_GROUP: &str = "An endpoint joins a security group only by a full write. While its target refuses \
                                those, name the endpoint's address in the security rules in place of the group.";
const FORGET_ASSOCIATION: &str = "An endpoint leaves a security group only by a full write. To destroy the endpoint \
                                  while its target refuses those, run `terraform state rm` on this association first. \
                                  The membership then ends with the endpoint.";

const DISCONNECTED: &str = "The endpoint is Disconnected, so it carries no traffic and takes no write. The membership \
                            ends when the endpoint is deleted or replaced.";

/// A slice whose only route is a PUT, which the endpoint's target may refuse.
pub(crate) struct Association(pub &'static Slice);

#[async_trait::async_trait]
impl Lifecycle for Association {
    fn exists_in(&self, cx: &Context<'_>, endpoint: &Json) -> bool {
        self.0.exists_in(cx, endpoint)
    }

    fn preview(&self, step: &Step<'_>, _: &Edit<'_>, usual: Vec<String>) -> Vec<String> {
        match step {
            Step::Create | Step::Delete => {
                vec![format!("PUT {ID} as Azure has it, changing applicationSecurityGroups")]
            }
            _ => usual,
        }
    }

    async fn begin(&self, cx: &Context<'_>) -> Fallible {
        self.0.begin(cx).await
    }

    async fn create(&self, cx: &Context<'_>, edit: &Edit<'_>) -> Fallible {
        self.0.create(cx, edit).await.map_err(|failure| advised(failure, DO_WITHOUT_GROUP))
    }

    async fn delete(&self, cx: &Context<'_>) -> Fallible {
        let Err(failure) = self.0.delete(cx).await else { return Ok(()) };
        let is_refused = matches!(&failure, Failure::Azure(error) if error.has_status(400));
        if !is_refused || !connection::is_disconnected(&cx.get_at_rest(&cx.get()).await?.body) {
            return Err(advised(failure, FORGET_ASSOCIATION));
        }
        cx.warn(
            "The security group association leaves state and stays in Azure",
            format!("{failure}\n\n{DISCONNECTED}"),
        );
        Ok(())
    }
}

/// The failure, with this advice if the endpoint's target has refused.
fn advised(failure: Failure, advice: &str) -> Failure {
    match &failure {
        Failure::Azure(error) if error.mentions("call to microsoft.") || error.mentions("geo replicated") => {
            failure.advised(advice)
        }
        _ => failure,
    }
}

pub(crate) fn resource() -> Resource {
    let slice = Slice {
        host: super::resource(),
        host_argument: "private_endpoint_id",
        suffix: Suffix::Joined { argument: ARGUMENT, kind: GROUP },
        exists: |endpoint, id| groups(endpoint).iter().any(|group| is(group, id.joined())),
        is_built_in: |_| false,
        check_host: None,
        deletion: Deletion::Removes(leave),
    };
    let group = string(ARGUMENT, "The application security group.")
        .required()
        .at(Lens::new(|_| Json::Null, join))
        .from_id(|id| id.joined().to_owned())
        .id_of(GROUP)
        .requires_replace();
    Resource {
        name: NAME,
        noun: "security group association",
        description: "Puts a private endpoint in an application security group. A busy subnet or target is waited for.",
        timeout: Duration::from_secs(30 * 60),
        unfinished_marker: Some("id"),
        ..Resource::slice_of(slice, vec![group])
    }
}

fn groups(endpoint: &Json) -> &[Json] {
    lens::items(lens::get(endpoint, GROUPS))
}

fn is(group: &Json, id: &str) -> bool {
    lens::text(group, "id").eq_ignore_ascii_case(id)
}

fn join(endpoint: &mut Json, id: Json) {
    if id.as_str().is_some_and(|id| !groups(endpoint).iter().any(|group| is(group, id))) {
        lens::put(endpoint, GROUPS, [groups(endpoint), &[json!({"id": id})]].concat().into());
    }
}

fn leave(endpoint: &mut Json, id: &TerraformId) {
    let others: Vec<Json> = groups(endpoint).iter().filter(|group| !is(group, id.joined())).cloned().collect();
    if others.len() < groups(endpoint).len() {
        lens::put(endpoint, GROUPS, others.into());
    }
}
