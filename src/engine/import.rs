//! The start of an import.

use super::{Context, Engine};
use crate::schema::{Field, Operation, Resource, TerraformId, lens};
use crate::value::{Diagnostic, Value};

impl Engine {
    /// The state that an import starts from. Its ID has Azure's spelling, whatever letter case the user typed.
    pub(crate) async fn import(&self, resource: &Resource, mut id: TerraformId) -> Result<Value, Diagnostic> {
        let as_typed = stub(resource, &id);
        let cx = Context::on(self, resource, Operation::Read, [&as_typed, &Value::Null])?;
        let found = cx.bounded(cx.find(&cx.get())).await.map_err(|failure| cx.error(&failure))?;
        if let Some(mut spelled) = found.and_then(|body| resource.kind.parse(lens::text(&body, "id"))) {
            // Some resource providers return the group in lower case, and then a spelling in mixed case knows better.
            let typed = id.object.group;
            if spelled.group == spelled.group.to_lowercase() && typed != typed.to_uppercase() {
                spelled.group = typed;
            }
            id.object = spelled;
        }
        Ok(stub(resource, &id))
    }
}

/// State that holds only an ID, for a read to fill in.
pub(super) fn stub(resource: &Resource, id: &TerraformId) -> Value {
    let empty = |field: &Field| if field.as_block().is_some() { field.default.clone() } else { Value::Null };
    let mut state = Value::object(resource.fields.iter().map(|field| (field.name, empty(field))));
    state.set("id", id.to_string());
    state
}
