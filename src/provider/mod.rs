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
pub use calls::{Answer, PlannedChange, Provider};
pub use connection::Connection;
pub use features::{NO_EFFECT, overwriting_warning};
pub use variables::list_variable;

use crate::engine::Settings;
use crate::plan;
use crate::schema::tags;
use crate::value::{Diagnostics, Path, Value};

/// Checks the block by itself, without the environment and without credentials.
pub fn validate(config: &Value) -> Diagnostics {
    let mut diagnostics = plan::validate(fields(), config);
    let path = Path::from("default_tags").index(0).attribute("tags");
    tags::validate(&config["default_tags"][0]["tags"], &path, &mut diagnostics);
    diagnostics.extend(overwriting_warning(config));
    diagnostics
}

/// The settings with one argument as its variables give it, which takes no provider block and no sign-in.
pub(crate) fn by_variables(argument: &str) -> Answer<Settings> {
    let blank = Value::object(fields().iter().map(|field| (field.name, Value::Null)));
    let wanted: Vec<_> = own_fields().into_iter().filter(|field| field.name == argument).collect();
    Ok(settings::of(&variables::apply_own(&wanted, &blank, variables::Environment::PROCESS)?))
}

fn strings(list: &Value) -> Vec<String> {
    list.items().iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
