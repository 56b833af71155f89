//! What real Azure holds, refuses and drops, as its recordings, its specifications and reports show it.

mod api_management;
mod hostnames;
mod identities;
mod namespaces;
mod network;
mod plans;

use azfix::value::Json;

use crate::generated::generated;
use crate::harm::subject::Subject;
use crate::rig::Action;

const ENDPOINT: &str = "private_endpoint";
const EVENT_HUBS: &str = "eventhub_namespace";
const SERVICE_BUS: &str = "servicebus_namespace";
const APIM: &str = "api_management";

impl Subject {
    /// Imports the object anew, and keeps the configuration.
    async fn import(&mut self) {
        self.restart();
        self.core.import(&self.id).await.assert_success();
    }

    /// Imports the object anew, and asserts that the configuration generated for it is valid and plans empty.
    async fn import_with_generated_configuration(&mut self) {
        self.import().await;
        self.config = generated(&self.case.resource.fields, &self.core.state).to_json();
        self.assert_plans(Action::Keep).await;
    }

    /// Gives the plan's warnings.
    async fn assert_plans(&mut self, expected: Action) -> String {
        let (action, said) = self.plan().await;
        said.assert_success();
        assert_eq!(action, expected);
        said.warnings
    }

    /// What state has at this JSON pointer.
    fn state(&self, pointer: &str) -> Json {
        self.core.state.to_json().pointer(pointer).cloned().unwrap_or_default()
    }

    /// Takes a member out of what a GET shows.
    fn hide(&self, parent: &str, member: &str) {
        self.azure.edit(&self.id, |object| {
            object.pointer_mut(parent).and_then(Json::as_object_mut).unwrap().remove(member).unwrap();
        });
    }
}
