//! Each argument is planned, written and read back, against an Azure that stores just what it is sent.

use std::collections::BTreeSet;

use azfix::mapping::{self, Edit, Live, Reading, Scope};
use azfix::plan::{OnUnknown, Plan, plan};
use azfix::resources;
use azfix::schema::{Access, Change, Field, Resource, Shape, Update, tags::Policy};
use azfix::value::{Json, Value};
use serde_json::json;

use super::sample::{Variant, config};

struct Stored<'a> {
    resource: &'a Resource,
    live: Live,
    state: Value,
}

impl<'a> Stored<'a> {
    fn create(resource: &'a Resource, config: &Value) -> Self {
        let planned = plan_from(resource, &Value::Null, config).planned;
        let live = Live::new(resource.id_for("s", &planned).unwrap(), Json::Null);
        let mut stored = Self { resource, live, state: Value::Null };
        let edit = Edit::create(resource, &planned);
        stored.live.body = mapping::create_body(&edit, &stored.live, &Policy::default());
        stored.finish(&edit, &planned);
        stored
    }

    fn update(&mut self, config: &Value) {
        let Plan { planned, replace, .. } = self.plan(config);
        assert_eq!(replace, [], "{}", self.resource.name);
        let edit = Edit::update(self.resource, &self.state, &planned, &all_blocks(self.resource));
        let write = mapping::update(&edit, &self.live, None, &self.live.body, self.resource.update, &Policy::default());
        assert_eq!(write.is_some(), planned != self.state, "{} writes just when it changes", self.resource.name);
        write.into_iter().for_each(|body| store(&mut self.live.body, self.resource.update, body));
        self.finish(&edit, &planned);
    }

    /// Writes the parts, and reads everything back.
    fn finish(&mut self, edit: &Edit, planned: &Value) {
        for sub_resource in &self.resource.sub_resources {
            let mut json = match self.live.sub_resources.get(sub_resource.name) {
                Some(Reading::Found(json)) => json.clone(),
                _ => json!({"properties": {}}),
            };
            match (sub_resource.access, edit.changed(Some(sub_resource.name)).first()) {
                (Access::Setting(how), _) => {
                    let write =
                        mapping::update(edit, &self.live, Some(sub_resource.name), &json, how, &Policy::default());
                    write.into_iter().for_each(|body| store(&mut json, how, body));
                }
                (Access::SingletonChild, Some(block)) if edit.planned[block.name].is_empty() => json = json!([]),
                (Access::SingletonChild, Some(block)) => {
                    json = json!([mapping::singleton_child_body(edit, &self.live, block, &json)])
                }
                _ => continue,
            }
            self.live.sub_resources.insert(sub_resource.name, Reading::Found(json));
        }
        let actual = self.read(&edit.planned, Scope::Managed);
        assert_eq!(mapping::unstored(edit, &actual), [], "{}", self.resource.name);
        self.state = mapping::resolve(&self.resource.fields, planned, &actual);
    }

    fn read(&self, prior: &Value, scope: Scope) -> Value {
        mapping::read_resource(self.resource, &self.live, prior, scope, &Policy::default())
    }

    fn plan(&self, config: &Value) -> Plan {
        plan_from(self.resource, &self.state, config)
    }

    fn assert_settled(&mut self, config: &Value) {
        self.state = self.read(&self.state, Scope::Managed);
        assert_eq!(self.plan(config).planned, self.state, "{}", self.resource.name);
    }
}

fn all_blocks(resource: &Resource) -> BTreeSet<String> {
    resource.fields.iter().map(|field| field.name.to_owned()).collect()
}

fn plan_from(resource: &Resource, prior: &Value, config: &Value) -> Plan {
    plan(resource, prior, config, &all_blocks(resource), &Policy::default(), OnUnknown::Replace)
}

fn store(object: &mut Json, how: Update, mut body: Json) {
    match how {
        Update::Put { .. } => *object = body,
        Update::Patch { .. } => {
            let properties = body.as_object_mut().unwrap().remove("properties").unwrap_or(json!({}));
            object.as_object_mut().unwrap().extend(body.as_object().unwrap().clone());
            object["properties"].as_object_mut().unwrap().extend(properties.as_object().unwrap().clone());
        }
    }
}

#[test]
fn each_argument_is_set_changed_and_removed_and_the_next_plan_is_empty() {
    for resource in resources::all() {
        let [full, changed, bare] = [Variant::Full, Variant::Changed, Variant::Bare].map(|kind| config(resource, kind));
        let mut stored = Stored::create(resource, &full);
        stored.assert_settled(&full);
        for config in [changed, bare, full] {
            stored.update(&config);
            stored.assert_settled(&config);
        }
    }
}

#[test]
fn an_import_reads_every_argument_but_the_secrets() {
    for resource in resources::all() {
        let stored = Stored::create(resource, &config(resource, Variant::Full));
        let imported = stored.read(&Value::Null, Scope::Everything);
        let change = Change { fields: &resource.fields, prior: &imported, planned: &stored.state };
        let missed = change.differences().into_iter().filter(|difference| !difference.field.holds_secret());
        let missed: Vec<String> = missed.map(|difference| difference.path.to_string()).collect();
        // A certificate is known by its contents, and no key of `custom_properties` is managed until it is named.
        let expected: &[&str] = if resource.name == "api_management" { &["custom_properties"] } else { &[] };
        assert_eq!(missed, expected, "{}", resource.name);
    }
}

#[test]
fn what_azfix_does_not_model_survives_an_update() {
    for resource in resources::all() {
        let mut stored = Stored::create(resource, &config(resource, Variant::Full));
        stored.live.body["novelty"] = json!("kept");
        stored.live.body["properties"]["novelty"] = json!({"kept": [1]});
        stored.update(&config(resource, Variant::Changed));
        assert_eq!(stored.live.body["novelty"], "kept", "{}", resource.name);
        assert_eq!(stored.live.body["properties"]["novelty"], json!({"kept": [1]}), "{}", resource.name);
    }
}

#[test]
fn the_empty_form_of_an_argument_means_the_same_as_null() {
    for resource in resources::all() {
        let bare = config(resource, Variant::Bare);
        let mut stored = Stored::create(resource, &bare);
        let mut spelled_out = bare.clone();
        let is_omitted = |field: &&Field| bare[field.name].is_null() && !field.is_computed() && field.default_is_unset;
        for field in resource.fields.iter().filter(is_omitted).filter(|field| !matches!(field.shape, Shape::Number)) {
            spelled_out.set(field.name, field.default.clone());
        }
        stored.assert_settled(&spelled_out);
    }
}

#[test]
fn any_argument_may_be_unknown_and_any_json_may_come_back() {
    for resource in resources::all() {
        let full = config(resource, Variant::Full);
        let mut stored = Stored::create(resource, &full);
        for field in resource.fields.iter().filter(|field| field.lens.is_some() && !field.is_computed()) {
            let mut config = full.clone();
            config.set(field.name, Value::Unknown);
            let planned = stored.plan(&config).planned;
            assert!(planned[field.name].is_unknown() || field.name == "zone_redundant", "{}", field.name);
        }
        for odd in [json!(7), json!("text"), json!([[null]]), json!({"a": {}})] {
            let properties = stored.live.body["properties"].as_object_mut().unwrap();
            properties.values_mut().for_each(|member| *member = odd.clone());
            assert_eq!(stored.read(&stored.state, Scope::Everything)["id"], stored.state["id"]);
        }
    }
}
