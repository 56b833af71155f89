//! ARM's front door: the checks that every request passes, and the choice of resource provider.

use serde_json::Value;

use super::azure::Azure;
use super::json::text;
use super::network::{parents, private_endpoint, subnets, zone_group};
use super::reply::{Answer, Reply, refuse_if};
use super::{OTHER_SUBSCRIPTION_ID, SUBSCRIPTION_ID};
use super::{
    apim, entra, generic, id, lag, namespaces, policy, regions, subscription, tags, throttle, traffic_manager,
};
use crate::Request;

/// Answers a request from the network.
pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let path = id::key(&request.path);
    match path.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["metadata", "endpoints"] => return Ok(entra::metadata(azure, request)),
        [tenant, "oauth2", "token"] | [tenant, "oauth2", "v2.0", "token"] => {
            return entra::token(azure, request, tenant);
        }
        [_, "serviceprincipals"] => return Ok(entra::service_principals()),
        _ => entra::authorize(azure, request)?,
    }
    let unversioned = request.parameter("api-version").is_none_or(|version| version.is_empty());
    refuse_if(unversioned, "MissingApiVersionParameter", "The api-version query parameter is required.")?;
    throttle::limited(azure, request, |azure| lag::serve(azure, request, |azure| route(azure, request)))
}

/// Like [`route`], and ends at once the operation that the request starts.
pub fn route_and_finish(azure: &mut Azure, request: &Request) -> Answer {
    let running = azure.operations.len();
    let answer = route(azure, request);
    (running..azure.operations.len()).for_each(|index| azure.finish(index));
    answer
}

/// Answers a request that needs no token, because it comes from ARM itself or from a test.
pub fn route(azure: &mut Azure, request: &Request) -> Answer {
    let path = id::key(&request.path);
    let segments: Vec<_> = path.split('/').skip(1).collect();
    let below_subscription = match &segments[..] {
        ["providers", "microsoft.network", "trafficmanagergeographichierarchies", "default"] => {
            return Ok(traffic_manager::geography::hierarchy());
        }
        ["subscriptions", id, rest @ ..] if [SUBSCRIPTION_ID, OTHER_SUBSCRIPTION_ID].contains(id) => rest,
        ["subscriptions", id, ..] => {
            return Err(Reply::error(
                404,
                "SubscriptionNotFound",
                format!("The subscription '{id}' could not be found."),
            ));
        }
        _ => return Err(unsupported(request)),
    };
    let malformed = request.is("PUT|PATCH", "*") && !request.body.is_object();
    refuse_if(malformed, "InvalidRequestContent", "The request needs a JSON object as its body.")?;
    tags::check(&request.body["tags"])?;
    match (request.method.as_str(), below_subscription) {
        (_, [.., "providers", "microsoft.resources", "tags", "default"]) => tags::serve(azure, request),
        ("GET", []) => Ok(subscription::describe(request)),
        ("GET", ["locations"]) => Ok(regions::list(request)),
        ("GET", ["providers"]) => Ok(subscription::providers(azure, request)),
        ("GET", ["providers", namespace]) => Ok(subscription::provider(azure, request, namespace)),
        ("POST", ["providers", namespace, "register"]) => Ok(subscription::register(azure, request, namespace)),
        ("GET", ["providers", _, "locations", _, "tagsoperationresults", _]) => tags::poll(azure),
        (_, ["providers", "microsoft.apimanagement", "locations", _, "deletedservices", _]) => {
            apim::deleted::serve(azure, request)
        }
        ("GET", ["providers", _, "locations", _, _, _]) => azure.poll(request),
        ("GET", ["providers", namespace, kind]) => {
            Ok(subscription::list(azure, request, id::subscription(&path), &format!("{namespace}/{kind}")))
        }
        ("GET", ["resourcegroups"]) => Ok(subscription::groups(azure, request)),
        (_, ["resourcegroups", _]) => subscription::group(azure, request),
        (method, ["resourcegroups", _, rest @ ..]) => {
            subscription::require_group(azure, &request.path)?;
            match (method, rest) {
                ("GET", ["resources"]) => Ok(subscription::resources(azure, request)),
                ("GET", ["providers", namespace, kind]) => {
                    Ok(subscription::list(azure, request, id::group(&path), &format!("{namespace}/{kind}")))
                }
                (_, ["providers", namespace, _, _, ..]) => resource(azure, request, namespace),
                _ => Err(unsupported(request)),
            }
        }
        _ => Err(unsupported(request)),
    }
}

fn resource(azure: &mut Azure, request: &Request, namespace: &str) -> Answer {
    let modified = policy::evaluate(azure, request);
    let request = modified.as_ref().unwrap_or(request);
    if request.is("PUT", "*") {
        subscription::require_registration(azure, namespace)?;
        if request.path == id::top(&request.path) {
            regions::check(&request.body["location"], azure.find(&request.path))?;
        }
    }
    check_preconditions(azure, request)?;
    parents::admit(azure, request)?;
    let is_child = request.path != id::top(&request.path);
    match id::key(&id::type_of(id::top(&request.path))).as_str() {
        "microsoft.network/privateendpoints" if is_child => zone_group::serve(azure, request),
        "microsoft.network/privateendpoints" => private_endpoint::serve(azure, request),
        "microsoft.network/virtualnetworks" => subnets::serve(azure, request),
        "microsoft.network/trafficmanagerprofiles" if is_child => traffic_manager::endpoint::serve(azure, request),
        "microsoft.network/trafficmanagerprofiles" => traffic_manager::profile::serve(azure, request),
        "microsoft.eventhub/namespaces" | "microsoft.servicebus/namespaces" => namespaces::serve(azure, request),
        "microsoft.apimanagement/service" if is_child => apim::children::serve(azure, request),
        "microsoft.apimanagement/service" => apim::serve(azure, request),
        _ => generic::serve(azure, request),
    }
}

/// From the resource provider contract. Assumed: objects that have no etag ignore both headers.
fn check_preconditions(azure: &Azure, request: &Request) -> Answer<()> {
    let etag = text(azure.find(&request.path).map_or(&Value::Null, |object| &object["etag"]));
    let is_stale = |sent: &str| sent != "*" && sent.trim_matches('"') != etag.trim_matches('"');
    let stale = request.header("if-match").is_some_and(is_stale);
    let exists = request.header("if-none-match") == Some("*") && azure.behaviour.if_none_match_honoured;
    if request.is_write() && !etag.is_empty() && (stale || exists) {
        let message = format!("The precondition failed: the current etag of {} is {etag}.", request.path);
        return Err(Reply::error(412, "PreconditionFailed", message));
    }
    Ok(())
}

pub fn unsupported(request: &Request) -> Reply {
    Reply::error(400, "NotSimulated", format!("The simulator has no {} for {}.", request.method, request.path))
}
