//! Listing resources for `terraform query`.

use super::job::Job;
use super::{Engine, PrivateState, identity};
use crate::arm::{Request, Secrets};
use crate::schema::{Address, Field, Resource, check, lens, string, timeouts};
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
    pub async fn list(
        &self,
        resource: &Resource,
        config: &Value,
        in_full: bool,
        limit: usize,
    ) -> Result<Vec<Listed>, Diagnostic> {
        let given = |name: &str| config[name].as_str().filter(|text| !text.is_empty());
        let subscription = given("subscription_id").unwrap_or(&self.subscription);
        let group = given("resource_group_name").map(|group| format!("/resourceGroups/{group}")).unwrap_or_default();
        let outermost = resource.kind.outermost();
        let path = format!(
            "/subscriptions/{subscription}{group}/providers/{}/{}",
            outermost.namespace,
            outermost.levels.concat()
        );

        let arm = self.arm.fork(Secrets::default());
        let listing = self
            .bounded(&arm, timeouts::READ, async { Ok(arm.list(&Request::get(&path, resource.api_version)).await?) });
        let mut bodies = listing
            .await
            .map_err(|failure| Diagnostic::error(format!("Could not list {path}"), failure.to_string()))?;
        if let Address::InParent { children, .. } = resource.address {
            bodies = bodies
                .iter()
                .flat_map(|parent| lens::items(lens::get(parent, children)))
                .cloned()
                .collect::<Vec<Json>>();
        }

        let mut listed = Vec::new();
        for body in bodies {
            let Some(id) = resource.kind.parse(lens::text(&body, "id")) else { continue };
            if listed.len() == limit {
                break;
            }
            let (name, stub) = (id.name().to_owned(), identity::stub(resource, &id));
            let (state, warnings) = match in_full {
                true => {
                    Job::new(self, resource, id, "read", &stub)
                        .refresh(body, Vec::new(), &mut PrivateState::default())
                        .await
                }
                false => (stub, Diagnostics::default()),
            };
            listed.push(Listed { name, state, warnings });
        }
        Ok(listed)
    }
}
