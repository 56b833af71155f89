//! Deleting the sample API and products of a new service.
//!
//! A step is a collection, such as `products`, until it has been listed, and then each sample in it, such as
//! `products/starter`. So a later apply never deletes what a user has made in place of a sample that is gone.

use super::CHILD_API_VERSION;
use super::tier::CLASSIC;
use crate::arm::Request;
use crate::engine::{Context, Fallible};
use crate::id;
use crate::schema::{Operation, Requirement, lens};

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

pub(super) fn steps() -> Vec<String> {
    SAMPLES.map(|samples| samples.collection.to_owned()).into()
}

pub(super) async fn take_step(cx: &Context<'_>, step: &str) -> Fallible<Vec<String>> {
    let (collection, name) = step.split_once('/').unwrap_or((step, ""));
    let Some(samples) = SAMPLES.iter().find(|samples| samples.collection == collection) else { return Ok(Vec::new()) };
    let path = format!("{}/{step}", cx.id.object);
    if id::is_segment(name) {
        cx.delete(Request::delete(path, CHILD_API_VERSION).flag(samples.cascade).header("if-match", "*")).await?;
        return Ok(Vec::new());
    }

    let listed = cx.list(&Request::get(path, CHILD_API_VERSION)).await?;
    let mut names: Vec<&str> = listed.iter().map(|item| lens::text(item, "name")).collect();
    if names.is_empty() && !Requirement::fails(Some(CLASSIC), cx.planned) {
        // The list of a service that has only just been made may lag.
        names = samples.usual_names.to_vec();
    }
    // After the create itself, the service may have content of its own.
    let is_sample = |name: &&str| cx.operation == Operation::Create || samples.usual_names.contains(name);
    let names = names.into_iter().filter(|name| id::is_segment(name)).filter(is_sample);
    Ok(names.map(|name| format!("{collection}/{name}")).collect())
}
