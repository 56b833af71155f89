//! The endpoint's connection to its target. Azure keeps it in one of two lists, by whether it needs approval.

use serde_json::json;

use super::{INTERFACE, addresses, link_name};
use crate::id::ResourceType;
use crate::resources::common::network;
use crate::schema::{Change, ChangedBy, Field, Lens, block, bool, check, lens, list, string};
use crate::value::{Diagnostic, Diagnostics, Json, Path, Value};

const BLOCK: &str = "private_service_connection";
const BY_ID: &str = "private_connection_resource_id";
const BY_ALIAS: &str = "private_connection_resource_alias";
const SUBRESOURCES: &str = "subresource_names";

/// A member of our own, which stands for the list that a connection is in.
const IS_MANUAL: &str = "isManual";
const LISTS: [(&str, bool); 2] =
    [("properties/privateLinkServiceConnections", false), ("properties/manualPrivateLinkServiceConnections", true)];

pub(super) fn field() -> Field {
    let message = Lens::new(
        |connection| {
            if connection[IS_MANUAL] == true { connection["properties"]["requestMessage"].clone() } else { Json::Null }
        },
        |connection, message| lens::put(connection, "properties/requestMessage", message),
    );
    let alias = check::string("an alias that ends in `.azure.privatelinkservice`", |alias| {
        alias.to_lowercase().ends_with(".azure.privatelinkservice")
    });
    // Azure can change nothing of a connection but its message.
    let members = [
        string("name", "The connection's name.")
            .required()
            .at("name")
            .ignore_case()
            .check(link_name())
            .requires_replace(),
        bool("is_manual_connection", "Whether the target's owner has to approve the connection.")
            .required()
            .at(IS_MANUAL)
            .requires_replace(),
        string(BY_ID, "The target. Give this or the alias.").at(target_lens(true)).any_id().requires_replace(),
        string(BY_ALIAS, "The alias of a private link service.")
            .quotable()
            .at(target_lens(false))
            .ignore_case()
            .check(alias)
            .requires_replace(),
        list(SUBRESOURCES, "The parts of the target to connect to, such as `blob`.")
            .quotable()
            .at("properties/groupIds")
            .ignore_case()
            .check(check::string("empty, which stands for none, or more than white space", |name| {
                name.is_empty() || !name.trim().is_empty()
            }))
            .requires_replace(),
        string("request_message", "A message to the target's owner, for a manual connection.")
            .at(message)
            .check(check::length(1..=140)),
        string("private_ip_address", "The endpoint's first address.")
            .in_sub_resource(INTERFACE, "properties/ipConfigurations/0/properties/privateIPAddress")
            .recomputed(ChangedBy::When(addresses::are_released))
            .advice_if_set("To choose the address, declare an `ip_configuration` block."),
        string("status", "`Approved`, `Pending`, `Rejected` or `Disconnected`.")
            .at("properties/privateLinkServiceConnectionState/status")
            .computed(),
    ];
    block(BLOCK, "The connection to the target.", members).required().at(Lens::new(from_lists, into_lists))
}

/// The connection as the data source has it.
pub(super) fn computed() -> Field {
    let response = string("request_response", "What the target's owner answered.")
        .at("properties/privateLinkServiceConnectionState/description");
    field()
        .narrowed_to(&["name", "private_ip_address", "status"])
        .with_nested(|nested| nested.fields.push(response))
        .computed()
}

fn from_lists(endpoint: &Json) -> Json {
    let first = |(path, is_manual): (&str, bool)| {
        let mut connection = lens::items(lens::get(endpoint, path)).first()?.clone();
        lens::put(&mut connection, IS_MANUAL, json!(is_manual));
        Some(connection)
    };
    LISTS.into_iter().find_map(first).unwrap_or_default()
}

fn into_lists(endpoint: &mut Json, mut connection: Json) {
    let is_manual = lens::take(&mut connection, IS_MANUAL);
    for (path, _) in LISTS.into_iter().filter(|(_, manual)| is_manual == *manual) {
        let others = lens::items(lens::get(endpoint, path)).iter().skip(1).cloned();
        let connections = std::iter::once(connection.clone()).chain(others).collect();
        lens::put(endpoint, path, connections);
    }
}

/// Azure has an ID and an alias in the same member.
fn target_lens(is_id: bool) -> Lens {
    let if_it_fits = move |target: Json| {
        if target.as_str().is_some_and(|text| text.starts_with('/') == is_id) { target } else { Json::Null }
    };
    Lens::from("properties/privateLinkServiceId").convert(if_it_fits, |target| target)
}

/// The ID or the alias of the endpoint's target.
pub(super) fn target(endpoint: &Value) -> &str {
    let connection = &endpoint[BLOCK][0];
    if connection[BY_ID].is_set() { connection[BY_ID].text() } else { connection[BY_ALIAS].text() }
}

pub(super) fn is_by_alias(endpoint: &Value) -> bool {
    endpoint.get(BLOCK)[0].get(BY_ALIAS).is_set()
}

pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let path = Path::from(BLOCK).index(0);
    for connection in config[BLOCK].items() {
        let (id, alias) = (&connection[BY_ID], &connection[BY_ALIAS]);
        if id.is_set() && alias.is_set() {
            diagnostics
                .error(path.attribute(BY_ALIAS), format!("and `{BY_ID}` are both set. Give exactly one of them."));
        } else if id.is_empty() && alias.is_empty() {
            diagnostics.error(path.clone(), format!("has no target. Give exactly one of `{BY_ID}` and `{BY_ALIAS}`."));
        }
        if connection["request_message"].is_set() && connection["is_manual_connection"].as_bool() == Some(false) {
            let problem =
                "is shown to no one on an automatic connection. Remove it, or set `is_manual_connection = true`.";
            diagnostics.error(path.attribute("request_message"), problem);
        }
        validate_subresources(connection, path.attribute(SUBRESOURCES), diagnostics);
    }
}

/// Azure's refusal would come only after the replacement has destroyed the working endpoint.
fn validate_subresources(connection: &Value, path: Path, diagnostics: &mut Diagnostics) {
    const STORAGE: ResourceType = ResourceType { namespace: "Microsoft.Storage", levels: &["storageAccounts"] };
    let count = connection[SUBRESOURCES].items().iter().filter(|name| name.is_set()).count();
    let target = connection[BY_ID].text();
    let is_own_service = connection[BY_ID].is_empty() || network(&["privateLinkServices"]).parse(target).is_some();
    if count < 2 || is_own_service {
        return;
    }
    let remedy = "Declare one endpoint for each.";
    if STORAGE.parse(target).is_some() {
        diagnostics.harmful(path, format!("has {count} names, and a storage account takes one. {remedy}"));
    } else {
        diagnostics.warn(path, format!("has {count} names, and most of Azure's services take one. {remedy}"));
    }
}

pub(super) fn is_disconnected(endpoint: &Json) -> bool {
    ["privateLinkServiceConnections", "manualPrivateLinkServiceConnections"].iter().any(|list| {
        let path = format!("properties/{list}/0/properties/privateLinkServiceConnectionState/status");
        lens::text(endpoint, &path).eq_ignore_ascii_case("Disconnected")
    })
}

/// Warns of a connection that carries no traffic and will not recover by itself.
pub(super) fn check_plan(change: &Change, diagnostics: &mut Diagnostics) {
    let status = change.prior[BLOCK][0]["status"].text();
    let (cause, first) = match status.to_lowercase().as_str() {
        "rejected" => ("The target's owner has rejected it", "Ask them to accept a new request"),
        "disconnected" => {
            ("The target's owner has removed it, or the target was deleted", "Make sure that the target exists")
        }
        _ => return,
    };
    let detail = format!(
        "The private endpoint {} carries no traffic to {}. {cause}, and Azure cannot repair a connection in place. \
         {first}, then recreate the endpoint with `terraform apply -replace=ADDRESS`.",
        change.prior["name"],
        target(change.prior)
    );
    diagnostics.push(Diagnostic::warning(format!("The private endpoint's connection is {status}"), detail).at(BLOCK));
}
