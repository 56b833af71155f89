//! A made-up resource with one field of each sort, for the examples of planning and mapping.

use azfix::id::{ResourceId, ResourceType};
use azfix::mapping::Live;
use azfix::schema::{
    ChangedBy, Omitted, Removal, Resource, TagRoute, Update, block, blocks, bool, number, string, tags,
};
use azfix::value::{Json, Value};
use serde_json::json;

/// In the examples' JSON, this stands for a value that is not known until apply.
pub const UNKNOWN: &str = "(unknown)";

const TYPE: ResourceType = ResourceType { namespace: "Example", levels: &["widgets"] };

pub fn widget() -> Resource {
    let rule = [string("name", "").required().at("name"), number("port", "").at("port")];
    let switch = || [bool("enabled", "").required().at("enabled")];
    let switched_off = Value::object([("enabled", false.into())]);
    let mut fields = vec![
        string("region", "").required().at("location").ignore_case().requires_replace(),
        number("size", "").default(1).at("properties/size"),
        string("note", "").at("properties/note"),
        number("slot", "").at("properties/slot").when_omitted(Omitted::Assigned),
        bool("zonal", "").at("properties/zonal").create_only(),
        string("serial", "").at("properties/serial").computed(),
        string("address", "").at("properties/address").recomputed(ChangedBy::Fields(&["size"])),
        blocks("rule", "", rule).at("properties/rules").keyed_by(&["name"]),
        block("alarm", "", switch()).at("properties/alarm").by_choice(Removal::Resets(switched_off)),
        block("seal", "", switch()).at("properties/seal").by_choice(Removal::Refused("Azure keeps it for good.")),
    ];
    fields.extend(tags::fields());
    let update = Update::Patch { together: &[] };
    Resource { tag_routes: &[TagRoute::Patch], ..Resource::new(TYPE, "2025-01-01", update, fields) }
}

/// The configuration `region = "west"`, with these `changes`.
pub fn config(changes: &Json) -> Value {
    value(json!({"region": "west", "rule": [], "alarm": [], "seal": []}), changes)
}

/// The state of a widget that was made from that configuration, with these `changes`.
pub fn state(changes: &Json) -> Value {
    let state = json!({
        "id": id().to_string(), "region": "west", "size": 1, "note": "", "slot": 7, "zonal": false, "serial": "S1",
        "address": "10.0.0.1", "rule": [], "alarm": [], "seal": [], "tags": {}, "tags_all": {},
    });
    value(state, changes)
}

/// What Azure has for that widget, with these `changes`. Members of `properties` are changed one by one.
pub fn live(changes: &Json) -> Live {
    let properties = json!({"size": 1, "slot": 7, "zonal": false, "serial": "S1", "address": "10.0.0.1"});
    let mut body = with(json!({"id": id().to_string(), "location": "west"}), changes);
    body["properties"] = with(properties, &changes["properties"]);
    Live::new(id(), body)
}

/// The top-level fields in which `after` differs from `before`.
pub fn differences(before: &Value, after: &Value) -> Json {
    let changed = after.entries().filter(|&(name, value)| value != before.get(name));
    changed.map(|(name, value)| (name, if value.is_unknown() { json!(UNKNOWN) } else { value.to_json() })).collect()
}

fn id() -> ResourceId {
    TYPE.parse("/subscriptions/s/resourceGroups/g/providers/Example/widgets/w").unwrap()
}

fn with(mut object: Json, changes: &Json) -> Json {
    for (name, change) in changes.as_object().into_iter().flatten() {
        object[name] = change.clone();
    }
    object
}

fn value(object: Json, changes: &Json) -> Value {
    let mut known = with(object, changes);
    let members = known.as_object_mut().unwrap();
    let unknown: Vec<String> = members.keys().filter(|&name| members[name] == UNKNOWN).cloned().collect();
    members.retain(|_, member| member != UNKNOWN);
    let mut value = Value::from_json(&known, &widget().ty()).expect("not a widget");
    for name in unknown {
        value.set(&name, Value::Unknown);
    }
    value
}
