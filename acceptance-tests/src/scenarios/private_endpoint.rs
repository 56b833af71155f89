//! Private endpoints.

use serde_json::json;

use crate::Context;
use crate::harness::Action;

scenarios! {
    a_tag_edit_sends_tags_only: Cheap,
}

const ENDPOINT: &str = "azfix_private_endpoint.test";

/// An endpoint to the prerequisites' target, with `extra` arguments.
fn endpoint(name: &str, extra: &str) -> String {
    format!(
        r#"
        resource "azfix_private_endpoint" "test" {{
          name                = "{name}-${{var.suffix}}"
          location            = var.location
          resource_group_name = var.resource_group_name
          subnet_id           = var.subnet_id

          private_service_connection {{
            name                           = "target"
            private_connection_resource_id = var.target_id
            subresource_names              = ["namespace"]
            is_manual_connection           = false
          }}
          {extra}
        }}
        "#
    )
}

pub fn a_tag_edit_sends_tags_only(cx: &Context) {
    let mut tf = cx.workspace();
    tf.config(endpoint("tag-edit", r#"tags = { team = "red" }"#)).apply();
    let id = tf.id(ENDPOINT);

    tf.config(endpoint("tag-edit", r#"tags = { team = "blue" }"#));
    tf.plan().assert_only(ENDPOINT, Action::Update).assert_known("private_service_connection.0.private_ip_address");
    tf.apply().writes.assert_are(&["PATCH tags/default"]);
    assert_eq!(cx.arm.get(&id)["tags"], json!({"team": "blue"}));

    tf.destroy();
    assert_eq!(cx.arm.find(&id), None);
}
