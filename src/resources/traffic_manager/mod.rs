//! Traffic Manager. Endpoints live inside the profile's document, so all writers to one profile queue.

pub mod endpoint;
pub mod geography;
pub mod profile;

use super::common::network;
use crate::id::{ResourceId, ResourceType};
use crate::schema::{Field, blocks, check, string};
use crate::value::Value;

const API_VERSION: &str = "2022-04-01";
const PROFILE: ResourceType = network(&["trafficManagerProfiles"]);

fn profile_of(id: &ResourceId, _: &Value) -> String {
    id.outermost().to_string()
}

fn custom_headers(path: &str) -> Field {
    let members = [
        string("name", "The header's name.").required().at("name").check(check::not_blank()),
        string("value", "Its value.").required().at("value").cleared_as("".into()),
    ];
    blocks("custom_header", "Headers to send with health checks.", members).at(path).keyed_by(&["name"])
}
