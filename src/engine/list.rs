//! Listing resources for `terraform query`.

use super::{Context, Engine, PrivateState, import, read};
use crate::arm::{Call, Request};
use crate::mapping::Scope;
use crate::schema::{Address, Field, Operation, Resource, check, lens, string, timeouts};
use crate::value::{Diagnostic, Diagnostics, Json, Value};

pub struct Listed {
    pub name: String,
    /// The state that an import would give or, if that was not asked for, only the ID.
    pub state: Value,
    pub warnings: Diagnostics,
}

/// The arguments of a `list` block.
pub fn list_fields() -> Vec<Field> {
    vec![
        string("subscription_id", "The subscription to search. The provider's by default.").check(check::guid()),
        string("resource_group_name", "The resource group to search. All of them by default.").check(check::segment()),
    ]
}

impl Engine {
    pub(crate) async fn list(
        &self,
        resource: &Resource,
        config: &Value,
        in_full: bool,
        limit: usize,
    ) -> Result<Vec<Listed>, Diagnostic> {
        let bodies = self.list_bodies(resource, config).await?;
        let identified =
            bodies.into_iter().filter_map(|body| Some((resource.parse_id(lens::text(&body, "id"))?, body)));

        let mut listed = Vec::new();
        for (id, body) in identified.take(limit).collect::<Vec<_>>() {
            let (name, stub) = (id.object.name().to_owned(), import::stub(resource, &id));
            let (state, warnings) = if in_full {
                let cx = Context::on(self, resource, Operation::Read, [&stub, &Value::Null])?;
                let read = read::refresh(&cx, body, Vec::new(), &mut PrivateState::default(), Scope::Managed).await;
                read.map_err(|failure| cx.error(&failure))?
            } else {
                (stub, Diagnostics::default())
            };
            listed.push(Listed { name, state, warnings });
        }
        Ok(listed)
    }

    async fn list_bodies(&self, resource: &Resource, config: &Value) -> Result<Vec<Json>, Diagnostic> {
        let given = |name: &str| config[name].as_str().filter(|text| !text.is_empty());
        let subscription = given("subscription_id").unwrap_or(&self.subscription);
        let group = given("resource_group_name").map(|group| format!("/resourceGroups/{group}")).unwrap_or_default();
        let (namespace, collection) = (resource.kind.namespace, resource.kind.outermost().levels.concat());
        let path = format!("/subscriptions/{subscription}{group}/providers/{namespace}/{collection}");

        let arm = self.arm.for_call(Call { subject: resource.name.to_owned(), ..Call::default() });
        let listing = async { Ok(arm.list(&Request::get(&path, resource.api_version)).await?) };
        let bodies = self.bounded(&arm, timeouts::READ, listing).await;
        let bodies = bodies.map_err(|why| Diagnostic::error(format!("Could not list {path}"), why.to_string()))?;
        Ok(match resource.address {
            Address::InParent { children, .. } => {
                bodies.iter().flat_map(|parent| lens::items(lens::get(parent, children))).cloned().collect()
            }
            Address::InGroup | Address::Slice(_) => bodies,
        })
    }
}
