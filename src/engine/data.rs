//! Reading a data source.

use std::time::Duration;

use super::{Context, Engine, Failure, Fallible, sub_resources};
use crate::arm::{Call, ProvisioningState, Request};
use crate::mapping::{self, Live, Scope};
use crate::schema::{DataSource, Field, Lookup, Operation, SubResource, timeouts};
use crate::value::{Diagnostic, Diagnostics, Value};

/// How long a data source waits for someone else's update.
const UPDATE_PATIENCE: Duration = Duration::from_secs(30);

impl Engine {
    /// The data source's value, and any warnings.
    pub(crate) async fn read_data(
        &self,
        source: &DataSource,
        config: &Value,
    ) -> Result<(Value, Diagnostics), Diagnostic> {
        match source.lookup {
            Lookup::Resource(ref resource) => {
                let cx = Context::on(self, resource, Operation::Read, [&Value::Null, config])?;
                cx.bounded(look_up(&cx, &source.fields, config)).await.map_err(|failure| cx.error(&failure))
            }
            Lookup::Search { path, api_version, find, advice } => {
                let name = config["name"].text();
                let arm = self.arm.for_call(Call { subject: format!("{} {name:?}", source.name), ..Call::default() });
                let search = self.bounded(&arm, timeouts::allowed(config, Operation::Read, timeouts::READ), async {
                    let document = arm.read(&Request::get(path, api_version)).await?;
                    find(&document, name).ok_or_else(|| Failure::Message(advice.to_owned()))
                });
                let not_found = |failure: Failure| {
                    Diagnostic::error(format!("Could not find {name:?}"), failure.to_string()).at("name")
                };
                let mut state = config.clone();
                state.set("id", search.await.map_err(not_found)?);
                Ok((state, Diagnostics::default()))
            }
        }
    }
}

async fn look_up(cx: &Context<'_>, fields: &[Field], config: &Value) -> Fallible<(Value, Diagnostics)> {
    let missing = "It does not exist. Check `name`, `resource_group_name` and the provider's subscription.";
    let mut body = cx.find(&cx.get()).await?.ok_or_else(|| Failure::Message(missing.into()))?;

    // Some fields show their old values until an update has ended, which is worth a short wait and not a failed plan.
    let mut warnings = Diagnostics::default();
    let lagging: Vec<&str> = fields.iter().filter(|field| field.needs_settled).map(|field| field.name).collect();
    if !lagging.is_empty() && ProvisioningState::of(&body).is_in_progress() {
        match tokio::time::timeout(UPDATE_PATIENCE.min(cx.timeout / 3), cx.arm.settled(&cx.get())).await {
            Ok(settled) => body = settled?.ok_or_else(|| Failure::Message(missing.into()))?.body,
            Err(_) => {
                let names = lagging.join("` and `");
                let detail = format!("Azure is still working on it, so `{names}` may be about to change.");
                warnings.push(cx.warning(format!("The {} is being updated", cx.resource.noun), detail));
            }
        }
    }

    let (live, mut unread) = sub_resources::read_for(cx, body, fields, &Value::Null, Scope::Everything).await;
    unread.fail_if(SubResource::is_writable)?;
    warnings.extend(unread.warnings(cx));
    Ok((mapping::read(fields, &Live { is_settled: true, ..live }, config, Scope::Everything), warnings))
}
