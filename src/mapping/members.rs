//! Which members of ARM's JSON an edit writes, as far as a plan can tell without asking Azure.

use std::collections::BTreeSet;

use serde_json::json;

use super::overlay::Overlay;
use super::{Edit, Live};
use crate::id::ResourceId;
use crate::schema::{Field, lens};
use crate::value::{Json, Value};

/// The members that a create sends. `config` tells an argument that is not known yet from a value that Azure will choose.
pub fn created_members(edit: &Edit, config: &Value) -> Vec<String> {
    let mut body = written(edit, &edit.planned, None, edit.resource.fixed_body.clone());
    mark(&mut body, own_fields(edit, None).into_iter().filter(|field| config.get(field.name).is_unknown()));
    let has_tags = ["tags", "tags_all"].iter().any(|name| !edit.planned.get(name).is_empty());
    paths(&body).iter().map(|path| name(path)).chain(has_tags.then(|| "tags".into())).collect()
}

/// The members that change in a sub-resource, or with `None` in the object itself, which takes the tags along. If one of
/// the paths in `together` changes, each that has a value counts.
pub fn changed_members(edit: &Edit, sub_resource: Option<&str>, together: &[&str]) -> Vec<String> {
    let [before, after] = [&edit.prior, &edit.planned].map(|side| written(edit, side, sub_resource, json!({})));
    let mut unknown = json!({});
    mark(&mut unknown, edit.changed(sub_resource).into_iter().filter(|field| edit.planned[field.name].has_unknown()));

    let mut changed = &paths(&before) | &paths(&after);
    changed.retain(|path| lens::get(&before, path) != lens::get(&after, path));
    changed.extend(paths(&unknown));
    if together.iter().any(|path| changed.contains(*path)) {
        changed.extend(together.iter().filter(|path| !lens::get(&after, path).is_null()).map(ToString::to_string));
    }
    changed.extend((sub_resource.is_none() && edit.changes_tags()).then(|| "tags".into()));
    changed.iter().map(|path| name(path)).collect()
}

fn own_fields<'a>(edit: &Edit<'a>, sub_resource: Option<&str>) -> Vec<&'a Field> {
    edit.resource.fields.iter().filter(|field| field.sub_resource == sub_resource && !field.is_computed()).collect()
}

/// `body` with all that one side of the edit would write to a new object.
fn written(edit: &Edit, side: &Value, sub_resource: Option<&str>, mut body: Json) -> Json {
    let whole = Edit { planned: side.clone(), ..edit.clone() };
    // No write takes anything from the ID, which may not be known yet.
    let id =
        ResourceId { kind: edit.resource.kind, subscription: String::new(), group: String::new(), names: Vec::new() };
    Overlay::new(&whole, &Live::new(id, Json::Null)).apply(&own_fields(edit, sub_resource), &mut body, true);
    body
}

/// Gives `body` the members that these fields lie in, without a value.
fn mark<'f>(body: &mut Json, fields: impl Iterator<Item = &'f Field>) {
    fields.filter_map(|field| field.lens.as_ref()).for_each(|lens| lens.set(body, Json::Null));
}

pub(super) fn paths(body: &Json) -> BTreeSet<String> {
    let keys = |object: &Json| object.as_object().into_iter().flat_map(|it| it.keys().cloned()).collect::<Vec<_>>();
    let outer = keys(body).into_iter().filter(|key| key != "properties");
    outer.chain(keys(&body["properties"]).into_iter().map(|key| format!("properties/{key}"))).collect()
}

fn name(path: &str) -> String {
    path.trim_start_matches("properties/").to_owned()
}
