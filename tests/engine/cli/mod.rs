//! A sample of the other tests, with a real CLI, the provider's own process and HTTPS.

mod faults;
mod interruption;
mod secrets;
mod together;

use acceptance_tests::Workspace;
use azfix::value::Json;
use serde_json::json;

use crate::cases::{Case, KINDS};

impl Case {
    fn address(&self) -> String {
        format!("azfix_{}.subject", self.resource.name)
    }

    /// Makes `config` the workspace's one resource. Null leaves it none.
    fn declare<'a>(&self, tf: &'a mut Workspace, config: &Json) -> &'a Workspace {
        let declared = json!({"resource": {format!("azfix_{}", self.resource.name): {"subject": config}}});
        // One argument a line, since Terraform prints the line that a diagnostic is about, secrets and all.
        tf.file("main.tf.json", &format!("{:#}", if config.is_null() { json!({}) } else { declared }))
    }
}

/// Side by side, since most of the time goes on waiting.
fn for_each_resource(check: impl Fn(usize, Case) + Sync) {
    std::thread::scope(|scope| {
        for (position, kind) in KINDS.into_iter().enumerate() {
            let check = &check;
            scope.spawn(move || check(position, Case::new(kind)));
        }
    });
}
