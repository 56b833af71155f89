//! Traffic Manager. Endpoints live inside the profile's document, so all writers to one profile share a lock.

pub(super) mod endpoint;
mod extension;
pub(super) mod geography;
mod priorities;
pub(super) mod profile;

pub(super) use extension::{Endpoint, Profile};
pub(super) use priorities::Priorities;

use super::common::network;
use crate::id::ResourceType;
use crate::schema::{Field, blocks, check, string};

const API_VERSION: &str = "2022-04-01";
const PROFILE: ResourceType = network(&["trafficManagerProfiles"]);

fn custom_headers(path: &str) -> Field {
    let members = [
        string("name", "The header's name.").required().at("name").check(check::not_blank()),
        string("value", "Its value.").required().at("value").cleared_as("".into()),
    ];
    blocks("custom_header", "Headers to send with health checks.", members).at(path).keyed_by(&["name"])
}
