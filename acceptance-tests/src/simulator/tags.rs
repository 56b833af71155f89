//! Tags, and the Tags API. That API is no side store: it forwards a PATCH (the verb is assumed) to the resource.

use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{guid, members, or, text};
use super::reply::{Answer, Reply, refuse_if};
use super::{TagsApiReply, id, router};
use crate::Request;

/// Marks the PATCH that the Tags API forwards.
pub const FORWARDED: &str = "x-simulator-forwarded-by-tags-api";

/// The documented limits.
pub fn check(tags: &Value) -> Answer<()> {
    refuse_if(members(tags).count() > 50, "InvalidTagCount", "A resource can have at most 50 tags.")?;
    for (name, value) in members(tags) {
        // Azure's own `hidden-link:` tags have a path in their name (azurerm#16569).
        let forbidden = name.contains(['<', '>', '%', '&', '\\', '?', '/']) && !name.starts_with("hidden-link:");
        refuse_if(forbidden, "InvalidTagNameCharacters", format!("The tag name '{name}' has a reserved character."))?;
        let too_long = name.chars().count() > 512 || text(value).chars().count() > 256;
        refuse_if(too_long, "InvalidTag", format!("The name or value of the tag '{name}' is too long."))?;
        let repeated = members(tags).filter(|(other, _)| other.eq_ignore_ascii_case(name)).count() > 1;
        refuse_if(repeated, "DuplicateTagKey", format!("Tag names ignore case, and '{name}' is there twice."))?;
    }
    Ok(())
}

/// Tags as a GET gives them back.
pub fn stored(azure: &Azure, tags: &Value) -> Value {
    let spell =
        |name: &String| if azure.behaviour.tag_names_in_lower_case { name.to_lowercase() } else { name.clone() };
    members(tags).map(|(name, value)| (spell(name), value.clone())).collect()
}

pub fn serve(azure: &mut Azure, request: &Request) -> Answer {
    let scope = id::parent(id::parent(&request.path));
    let current = or(&router::route(azure, &Request::new("GET", scope, Value::Null))?.body["tags"], json!({}));
    let kind = "Microsoft.Resources/tags";
    let describe =
        |tags: &Value| json!({"id": request.path, "name": "default", "type": kind, "properties": {"tags": tags}});
    if request.method == "GET" {
        return Ok(Reply::ok(describe(&current)));
    }
    let tags = wanted(request, &current)?;
    check(&tags)?;
    let mut patch = Request { query: request.query.clone(), ..Request::new("PATCH", scope, json!({"tags": tags})) };
    patch.headers.insert(FORWARDED.into(), "true".into());
    // Recorded by the Azure SDK for .NET: the provider's status, with its JSON as a string in the message.
    router::route(azure, &patch)
        .map_err(|refusal| Reply::error(refusal.status, "ProviderError", refusal.body.to_string()))?;
    if azure.behaviour.tags_api_reply != TagsApiReply::Immediate {
        let provider = format!("{}{}/providers/Microsoft.Resources", azure.url, id::subscription(scope));
        let location = format!("{provider}/locations/westeurope/tagsoperationresults/{}?{}", guid(), request.query);
        return Ok(Reply::empty(202).header("location", location).header("retry-after", 0));
    }
    Ok(if request.method == "DELETE" { Reply::empty(200) } else { Reply::ok(describe(&tags)) })
}

fn wanted(request: &Request, current: &Value) -> Answer<Value> {
    let sent = &request.body["properties"]["tags"];
    let owned = |(name, value): (&String, &Value)| (name.clone(), value.clone());
    let sent_as =
        |name: &str| members(sent).find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    match (request.method.as_str(), text(&request.body["operation"]).to_lowercase().as_str()) {
        ("DELETE", _) => Ok(json!({})),
        ("PUT", _) | ("PATCH", "replace") => Ok(or(sent, json!({}))),
        ("PATCH", "merge") => {
            Ok(members(current).filter(|(name, _)| sent_as(name).is_none()).chain(members(sent)).map(owned).collect())
        }
        // The specification deletes "by name or name and value": a value that is given must match.
        ("PATCH", "delete") => {
            let goes =
                |name: &str, value: &Value| sent_as(name).is_some_and(|sent| sent == value || text(sent).is_empty());
            Ok(members(current).filter(|(name, value)| !goes(name, value)).map(owned).collect())
        }
        _ => Err(Reply::error(400, "InvalidRequestContent", "The operation must be Merge, Replace or Delete.")),
    }
}

pub fn poll(azure: &Azure) -> Answer {
    if azure.behaviour.tags_api_reply == TagsApiReply::AcceptedButPollFails {
        return Err(Reply::error(404, "InvalidResourceType", "The type 'tagsoperationresults' could not be found."));
    }
    Ok(Reply::empty(200))
}
