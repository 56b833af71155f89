//! Deleting the sample API and products of a new service. Only the create itself does that: by a later apply, a
//! product named `starter` may be one that the configuration declares.

use super::CHILD_API_VERSION;
use super::tier::CLASSIC;
use crate::arm::Request;
use crate::engine::{Context, Fallible, Task, object};
use crate::id;
use crate::schema::{Operation, Requirement, lens};

pub(super) const TASK: &str = "samples";

struct Samples {
    collection: &'static str,
    /// The query flag that deletes what depends on a sample.
    cascade: &'static str,
    /// What the classic tiers come with.
    usual_names: &'static [&'static str],
}

const SAMPLES: [Samples; 2] = [
    Samples { collection: "apis", cascade: "deleteRevisions", usual_names: &["echo-api"] },
    Samples { collection: "products", cascade: "deleteSubscriptions", usual_names: &["starter", "unlimited"] },
];

pub(super) struct DeleteSamples;

#[async_trait::async_trait]
impl Task for DeleteSamples {
    fn describe(&self, is_create: bool) -> &'static str {
        match is_create {
            true => "DELETE {id}/apis/* and DELETE {id}/products/* for the samples that Azure adds",
            false => "leave any sample API and products that the create did not delete",
        }
    }

    /// Nobody has declared this task, so whatever stays is a warning.
    async fn take(&self, cx: &Context<'_>) -> Fallible {
        let mut reason = "The create ended before azfix had deleted them.".to_owned();
        if cx.operation == Operation::Create {
            let Err(failure) = delete(cx).await else { return Ok(()) };
            reason = failure.to_string();
        }
        let advice = "azfix will not try again. If you do not use the API `echo-api` or the products `starter` and \
                      `unlimited`, delete them in Azure.";
        cx.warn("The service may still have Azure's sample API and products", format!("{reason}\n\n{advice}"));
        Ok(())
    }
}

async fn delete(cx: &Context<'_>) -> Fallible {
    for Samples { collection, cascade, usual_names } in SAMPLES {
        let path = format!("{}/{collection}", cx.id.object);
        let listed = cx.list(&Request::get(&path, CHILD_API_VERSION)).await?;
        let mut names: Vec<&str> = listed.iter().map(|item| lens::text(item, "name")).collect();
        if names.is_empty() && !Requirement::fails(Some(CLASSIC), cx.planned) {
            // The list of a service that has only just been made may lag.
            names = usual_names.to_vec();
        }
        for name in names.into_iter().filter(|name| id::is_segment(name)) {
            let delete = Request::delete(format!("{path}/{name}"), CHILD_API_VERSION);
            object::delete_at(cx, delete.flag(cascade).header("if-match", "*")).await?;
        }
    }
    Ok(())
}
