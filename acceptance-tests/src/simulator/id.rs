//! Resource IDs, which ARM reads in any letter case.

use serde_json::Value;

use super::json::text;

/// The form in which IDs are compared.
pub fn key(id: &str) -> String {
    id.trim_end_matches('/').to_lowercase()
}

pub fn name(id: &str) -> &str {
    id.rsplit('/').next().unwrap_or_default()
}

/// The first `count` segments.
pub fn prefix(id: &str, count: usize) -> &str {
    id.match_indices('/').nth(count).map_or(id, |(end, _)| &id[..end])
}

pub fn subscription(id: &str) -> &str {
    prefix(id, 2)
}

pub fn group(id: &str) -> &str {
    prefix(id, 4)
}

/// The top-level resource that `id` is, or is under.
pub fn top(id: &str) -> &str {
    prefix(id, 8)
}

pub fn parent(id: &str) -> &str {
    id.rsplitn(3, '/').nth(2).unwrap_or_default()
}

/// The segments below the top-level resource, in lower case and joined by `/`.
pub fn below_top(id: &str) -> String {
    key(id[top(id).len()..].trim_start_matches('/'))
}

/// The resource type as the ID spells it, such as `Microsoft.Network/virtualNetworks/subnets`.
pub fn type_of(id: &str) -> String {
    let mut segments = id.split('/').skip(6);
    let namespace = segments.next();
    namespace.into_iter().chain(segments.step_by(2)).collect::<Vec<_>>().join("/")
}

pub fn is_a(id: &str, resource_type: &str) -> bool {
    type_of(id).eq_ignore_ascii_case(resource_type)
}

/// The ID of a top-level resource with its fixed words spelled as Azure spells them.
pub fn canonical(id: &str, resource_type: &str) -> String {
    format!("{}/resourceGroups/{}/providers/{resource_type}/{}", key(subscription(id)), name(group(id)), name(id))
}

pub fn with_group_as(id: &str, spell: fn(&str) -> String) -> String {
    let segments = id.split('/').enumerate();
    segments.map(|(at, segment)| if at == 4 { spell(segment) } else { segment.into() }).collect::<Vec<_>>().join("/")
}

/// The ID of a stored object.
pub fn of(object: &Value) -> &str {
    text(&object["id"])
}
