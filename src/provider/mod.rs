//! The provider block, and Terraform's calls in domain values.

mod arguments;
mod calls;
mod connection;
mod features;
mod inputs;
mod planning;
mod settings;
mod sign_in;
pub mod state;
mod variables;

pub use arguments::{fields, own as own_fields};
pub use calls::{Answer, Import, PlannedChange, Provider};
pub use connection::Connection;
pub use features::{NO_EFFECT, overwriting_warning};
pub use variables::list_variable;

use crate::plan;
use crate::schema::tags;
use crate::value::{Diagnostics, Path, Value};

/// Checks the block by itself, without the environment and without credentials.
pub fn validate(config: &Value) -> Diagnostics {
    let mut diagnostics = plan::validate(&fields(), config);
    let path = Path::from("default_tags").index(0).attribute("tags");
    tags::validate(&config["default_tags"][0]["tags"], &path, &mut diagnostics);
    diagnostics.extend(overwriting_warning(config));
    diagnostics
}

fn strings(list: &Value) -> Vec<String> {
    list.items().iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
