//! What a history needs to know of a resource type. None of it comes from the provider's declarations, so a mistake
//! there cannot excuse itself.

use azfix::schema::Resource;
use azfix::value::Json;
use serde_json::json;

/// Pointers lead either into a configuration, as in a `.tf.json` file, or into a [picture](super::truth::picture).
pub struct Kind {
    pub resource: &'static Resource,
    /// The ID, with `{argument}` for an argument's value and `{group}` for the resource group's providers.
    pub id: &'static str,
    /// What it requires, but for `name`, `resource_group_name` and `location`.
    pub required: Json,
    /// An argument that may be given the ID of another resource in the history, and that resource's possible types.
    pub reference: Option<(&'static str, &'static [&'static str])>,
    /// Set for a slice. Unless it refers to a host in the history, it has one that is there from the start.
    pub host: Option<Host>,
    /// The blocks that may come and go, as they are when they come.
    pub blocks: Vec<(&'static str, Json)>,
    pub arguments: Vec<Argument>,
    /// What someone else may do to it: a member and its new value. Null deletes a child.
    pub drifts: Vec<(&'static str, Json)>,
    /// The children that faults aim at, as patterns of the simulator.
    pub children: &'static [&'static str],
    /// What a finished create leaves that no argument asks for, unless the block of this name is declared.
    pub undeclared: Vec<(&'static str, Json)>,
}

/// What a slice asks of the resource that it refers to.
pub struct Host {
    /// Arguments with the values that they must have.
    pub needs: Json,
    /// Arguments and blocks that no edit may touch.
    pub leaves_out: &'static [&'static str],
    /// Whether several such slices can share one.
    pub takes_many: bool,
}

/// An argument that histories edit.
pub struct Argument {
    pub pointer: &'static str,
    /// How the pointers of the members that it may change begin. The first is the one that `values` describe.
    pub members: Vec<&'static str>,
    /// Each value in the configuration, and what Azure must then hold. Null leaves the argument out.
    pub values: Vec<(Json, Json)>,
    pub replaces: bool,
}

impl Kind {
    pub fn new(name: &str, id: &'static str, required: Json) -> Self {
        Self {
            resource: azfix::resources::find(&format!("azfix_{name}")).expect("no such resource type"),
            id,
            required,
            reference: None,
            host: None,
            blocks: Vec::new(),
            arguments: Vec::new(),
            drifts: Vec::new(),
            children: &[],
            undeclared: Vec::new(),
        }
    }

    pub fn takes(&self, argument: &str) -> bool {
        self.resource.fields.iter().any(|field| field.name == argument)
    }
}

impl Argument {
    pub fn new(pointer: &'static str, member: &'static str, values: impl Into<Vec<(Json, Json)>>) -> Self {
        Self { pointer, members: vec![member], values: values.into(), replaces: false }
    }

    /// One whose values Azure holds as they are written.
    pub fn plain(pointer: &'static str, member: &'static str, values: Json) -> Self {
        let values = values.as_array().into_iter().flatten().map(|value| (value.clone(), value.clone()));
        Self::new(pointer, member, values.collect::<Vec<_>>())
    }

    /// A flag, with Azure's forms of `true` and `false`.
    pub fn flag(pointer: &'static str, member: &'static str, on: impl Into<Json>, off: impl Into<Json>) -> Self {
        Self::new(pointer, member, [(json!(true), on.into()), (json!(false), off.into())])
    }

    /// It may be left out, and Azure must then hold `default`.
    pub fn or_else(mut self, default: impl Into<Json>) -> Self {
        self.values.push((Json::Null, default.into()));
        self
    }

    /// Azure changes this member along with the first.
    pub fn and(mut self, member: &'static str) -> Self {
        self.members.push(member);
        self
    }

    /// Whether the block that it is in, if any, is declared.
    pub fn has_place_in(&self, config: &Json) -> bool {
        config.pointer(parent_of(self.pointer)).is_some_and(Json::is_object)
    }

    /// What Azure must hold under this configuration, unless that leaves it open.
    pub fn expected(&self, config: &Json) -> Option<&Json> {
        let given = at(config, self.pointer);
        let found = self.values.iter().find(|(value, _)| value == given);
        found.filter(|_| self.has_place_in(config)).map(|(_, held)| held)
    }

    /// Whether a plan shows a change to it.
    pub fn is_shown(&self, prior: &Json, planned: &Json) -> bool {
        at(prior, self.pointer) != at(planned, self.pointer)
    }
}

/// What is at the pointer, or null.
pub fn at<'a>(json: &'a Json, pointer: &str) -> &'a Json {
    json.pointer(pointer).unwrap_or(&Json::Null)
}

/// Sets or, with null, removes the member at the pointer. Nothing happens if its object is not there.
pub fn put(json: &mut Json, pointer: &str, value: Json) {
    let (parent, name) = pointer.rsplit_once('/').expect("a pointer begins with a slash");
    match json.pointer_mut(parent).and_then(Json::as_object_mut) {
        Some(members) if value.is_null() => drop(members.remove(name)),
        Some(members) => drop(members.insert(name.into(), value)),
        None => {}
    }
}

fn parent_of(pointer: &str) -> &str {
    pointer.rsplit_once('/').map_or("", |(parent, _)| parent)
}
