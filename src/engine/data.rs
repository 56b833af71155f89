//! Reading a data source.

use super::Engine;
use super::failure::Failure;
use super::job::Job;
use crate::arm::{Request, Secrets};
use crate::mapping::{self, Scope};
use crate::schema::{DataSource, Field, Lookup, Resource, timeouts};
use crate::value::{Diagnostic, Diagnostics, Value};

impl Engine {
    /// The data source's value, and any warnings.
    pub async fn read_data(&self, source: &DataSource, config: &Value) -> Result<(Value, Diagnostics), Diagnostic> {
        match source.lookup {
            Lookup::Resource(ref resource) => self.look_up(resource, &source.fields, config).await,
            Lookup::Search { path, api_version, find, advice } => {
                let (arm, name) = (self.arm.fork(Secrets::default()), config["name"].text());
                let search = self.bounded(&arm, timeouts::allowed(config, "read", timeouts::READ), async {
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

    async fn look_up(
        &self,
        resource: &Resource,
        fields: &[Field],
        config: &Value,
    ) -> Result<(Value, Diagnostics), Diagnostic> {
        let job = Job::on_named(self, resource, "read", config)?;
        let read = job.bounded(async {
            // Stale values are all that a resource in transition has for some fields, so it is waited for.
            let get = job.get();
            let must_settle = fields.iter().any(|field| field.needs_settled);
            let body = if must_settle { job.arm.settled(&get).await } else { job.arm.find(&get).await }?;
            let missing = "It does not exist. Check `name`, `resource_group_name` and the provider's subscription.";
            let body = body.ok_or_else(|| Failure::Message(missing.into()))?;
            let (live, warnings) = job.read_parts(body, fields, &Value::Null, Scope::Everything).await;
            Ok((mapping::read(fields, &live, config, Scope::Everything), warnings))
        });
        read.await.map_err(|failure| job.error(&failure))
    }
}
