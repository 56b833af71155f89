//! A small part of the geographic hierarchy, with all four of its levels.

use serde_json::{Value, json};

use crate::simulator::reply::Reply;

/// Code, name and the code of the parent.
const REGIONS: [(&str, &str, &str); 14] = [
    ("WORLD", "World", ""),
    ("GEO-EU", "Europe", "WORLD"),
    ("DE", "Germany", "GEO-EU"),
    ("FR", "France", "GEO-EU"),
    ("GB", "United Kingdom", "GEO-EU"),
    ("GEO-NA", "North America / Central America / Caribbean", "WORLD"),
    ("CA", "Canada", "GEO-NA"),
    ("US", "United States", "GEO-NA"),
    ("US-CA", "California", "US"),
    ("US-WA", "Washington", "US"),
    ("GEO-AS", "Asia", "WORLD"),
    ("JP", "Japan", "GEO-AS"),
    ("GEO-AP", "Australia / Pacific", "WORLD"),
    ("AU", "Australia", "GEO-AP"),
];

pub fn is_code(code: &str) -> bool {
    REGIONS.iter().any(|(known, ..)| known.eq_ignore_ascii_case(code))
}

pub fn hierarchy() -> Reply {
    Reply::ok(json!({
        "id": "/providers/Microsoft.Network/trafficManagerGeographicHierarchies/default",
        "name": "default",
        "type": "Microsoft.Network/trafficManagerGeographicHierarchies",
        "properties": {"geographicHierarchy": below("")[0]},
    }))
}

fn below(parent: &str) -> Value {
    let children = REGIONS.iter().filter(|(.., above)| *above == parent);
    children.map(|(code, name, _)| json!({"code": code, "name": name, "regions": below(code)})).collect()
}
