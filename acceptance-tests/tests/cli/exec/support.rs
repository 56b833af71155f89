//! What the tests of `exec` share.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::{Duration, Instant};

use acceptance_tests::declare::Declared;
use acceptance_tests::harness::Tool;
use acceptance_tests::{Simulator, Workspace};
use serde_json::Value;

pub use acceptance_tests::tasks::peers::simulator;

/// A forwarded type that sends no request.
pub const CLIENT: &str = "data \"azurerm_client_config\" \"current\" {}\n";

/// A forwarded type that azurerm creates with one PUT.
pub const GROUP: &str =
    "resource \"azurerm_resource_group\" \"other\" {\nname = \"other\"\nlocation = var.location\n}\n";

/// A folder with this configuration, in which `init` has installed azurerm and commands run under `exec`.
pub fn initialized(azure: &Simulator, cli: Tool, declarations: &[&dyn Display]) -> Workspace {
    let mut tf = azure.workspace();
    declare(tf.use_cli(cli).mirror_azurerm().with_exec(), declarations).init();
    tf
}

/// Declares these under azurerm's names.
pub fn declare<'a>(tf: &'a mut Workspace, declarations: &[&dyn Display]) -> &'a mut Workspace {
    tf.declare(declarations.iter().map(|it| it.to_string().replace("azfix_", "azurerm_")))
}

pub fn address(resource: &Declared) -> String {
    resource.replace("azfix_", "azurerm_")
}

#[track_caller]
pub fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(180);
    while !holds() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A line for each place where two documents differ, such as `tags: null / {}`.
pub fn differences(path: &str, a: &Value, b: &Value) -> Vec<String> {
    match (a, b) {
        (Value::Object(left), Value::Object(right)) => {
            let keys: BTreeSet<_> = left.keys().chain(right.keys()).collect();
            let member = |key: &String| match (left.get(key), right.get(key)) {
                (Some(a), Some(b)) => differences(&format!("{path}.{key}"), a, b),
                _ => vec![format!("{path}.{key}: on one side only")],
            };
            keys.into_iter().flat_map(member).collect()
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => {
            (0..left.len()).flat_map(|n| differences(&format!("{path}.{n}"), &left[n], &right[n])).collect()
        }
        _ if a == b => Vec::new(),
        _ => vec![format!("{}: {a} / {b}", path.trim_start_matches('.'))],
    }
}
