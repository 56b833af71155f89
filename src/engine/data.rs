//! Reading a data source.

use super::{Context, Engine, Failure, Fallible, sub_resources};
use crate::arm::{Call, Request};
use crate::mapping::{self, Scope};
use crate::schema::{DataSource, Field, Lookup, Operation, timeouts};
use crate::value::{Diagnostic, Diagnostics, Value};

impl Engine {
    /// The data source's value, and any warnings.
    pub async fn read_data(&self, source: &DataSource, config: &Value) -> Result<(Value, Diagnostics), Diagnostic> {
        match source.lookup {
            Lookup::Resource(ref resource) => {
                let cx = Context::on_named(self, resource, Operation::Read, config)?;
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
    // Stale values are all that a resource in transition has for some fields, so it is waited for.
    let body = match fields.iter().any(|field| field.needs_settled) {
        true => cx.arm.settled(&cx.get()).await?.map(|answer| answer.body),
        false => cx.find(&cx.get()).await?,
    };
    let missing = "It does not exist. Check `name`, `resource_group_name` and the provider's subscription.";
    let body = body.ok_or_else(|| Failure::Message(missing.into()))?;
    let (live, unread) = sub_resources::read_for(cx, body, fields, &Value::Null, Scope::Everything).await;
    Ok((mapping::read(fields, &live, config, Scope::Everything), unread.warnings(cx)))
}
