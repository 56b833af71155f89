//! What an apply has to do, as a pure function of the declaration, the plan and the pending work.

use std::collections::BTreeSet;

use super::{PrivateState, Stage};
use crate::mapping::Edit;
use crate::schema::{Field, Requirement, Resource, Role, SubResource, Update};
use crate::value::Value;

#[derive(Clone)]
pub(crate) enum Step<'a> {
    /// Brings the object into being, and waits until it is at rest.
    Create,
    /// Reads what state only supposes or withholds, and lists the steps of the update from there.
    Rebase,
    /// Writes a sub-resource, such as a firewall.
    Block(&'a SubResource),
    /// Turns off what nobody has declared, such as sign-up on a new service. Its failure is only a warning.
    Reset(&'a SubResource),
    /// Writes the arguments that change in the object itself, and takes the tags along.
    Object,
    /// Writes the object in this way even if it shows the edit already, since a `Failed` object's values prove nothing.
    Rewrite(Update),
    /// Writes a `Failed` object unchanged, so that its sub-resources can be written. Only `Run::remedy` adds it.
    Heal,
    Tags,
    /// A [`Task`](super::Task), by its name.
    Task(String),
    /// Reads back what was written.
    Confirm,
    /// Goes on with this edit, as from a closed namespace to an open one.
    Then(Box<Edit<'a>>),
    Delete,
}

/// The edit to begin with, and the steps. `config` has the arguments that `ignore_changes` keeps out of `planned`.
pub(crate) fn of<'a>(
    resource: &'a Resource,
    [prior, planned, config]: [&Value; 3],
    private: &PrivateState,
) -> (Edit<'a>, Vec<Step<'a>>) {
    let (pending, tasks) = (&private.pending, private.pending.tasks.iter().cloned().map(Step::Task));
    if prior.is_null() {
        return of_create(resource, planned);
    }
    if planned.is_null() {
        // A slice's task is about its host, which stays.
        let tasks = tasks.filter(|_| resource.slice().is_some());
        return (Edit::update(resource, prior, prior, &BTreeSet::new()), tasks.chain([Step::Delete]).collect());
    }

    let mut edit = Edit::update(resource, prior, planned, &private.applied);
    if pending.stage != Stage::Confirmed {
        // State only supposes the arguments of an object whose create was not seen to end well.
        let is_argument =
            |field: &Field| matches!(field.role, Role::Required | Role::Optional(_)) && field.lens.is_some();
        edit.add_pending(
            |field| is_argument(field) && field.sub_resource.is_none() && planned[field.name].is_set(),
            planned,
        );
    }
    // A block that the plan itself adds is written whole. No refresh has shown what else Azure has in it.
    let is_added = |field: &Field| {
        field.choice_to_manage().is_some() && prior[field.name].is_empty() && planned[field.name].is_set()
    };
    edit.add_pending(|field| pending.blocks.contains(field.name) && !is_added(field), config);
    let mut steps = of_update(&edit, tasks.collect());
    if pending.stage != Stage::Confirmed || !private.refused.is_empty() {
        steps.insert(0, Step::Rebase);
    }
    (edit, steps)
}

fn of_create<'a>(resource: &'a Resource, planned: &Value) -> (Edit<'a>, Vec<Step<'a>>) {
    let first = (resource.created_as)(planned);
    let edit = Edit::create(resource, &first);
    let tasks = (resource.create_tasks)(planned).into_iter().map(|name| Step::Task(name.to_owned())).collect();

    let mut steps = vec![Step::Create];
    for sub_resource in resource.sub_resources.iter().filter(|it| !Requirement::fails(it.requirement, &edit.planned)) {
        let Some(block) = edit.changed(Some(sub_resource.name)).pop() else { continue };
        steps.push(if planned[block.name].is_set() { Step::Block(sub_resource) } else { Step::Reset(sub_resource) });
    }
    if first == *planned {
        return (edit, [steps, tasks, vec![Step::Confirm]].concat());
    }
    // A firewall is written whole again, since the read that its write starts from may lag behind the first write.
    let mut made = planned.without_unknowns();
    made.set("id", Value::Unknown);
    let mut rest = Edit::update(resource, &made, &made, &BTreeSet::new());
    rest.add_pending(|field| first[field.name] != planned[field.name], planned);
    let later = of_update(&rest, tasks);
    (edit, [steps, vec![Step::Confirm, Step::Then(rest.into())], later].concat())
}

/// What protects the resource is in place before it opens up. Only a sub-resource that its tier lacks so far waits.
pub(super) fn of_update<'a>(edit: &Edit<'a>, tasks: Vec<Step<'a>>) -> Vec<Step<'a>> {
    let blocks = |has_it_now: bool| {
        let changed = edit.resource.sub_resources.iter().filter(|it| !edit.changed(Some(it.name)).is_empty());
        changed.filter(move |it| match Requirement::fails(it.requirement, &edit.prior) {
            false => has_it_now,
            true => !has_it_now && !Requirement::fails(it.requirement, &edit.planned),
        })
    };
    let mut steps: Vec<Step> = blocks(true).map(Step::Block).collect();
    steps.extend(edit.changes_object().then_some(Step::Object));
    steps.extend(edit.changes_tags().then_some(Step::Tags));
    steps.extend(blocks(false).map(Step::Block).chain(tasks).chain([Step::Confirm]));
    steps
}

impl<'a> Step<'a> {
    /// The fields whose planned values Azure has taken once the step is done.
    pub(crate) fn fields(&self, edit: &Edit<'a>) -> Vec<&'a Field> {
        match self {
            Self::Block(sub_resource) | Self::Reset(sub_resource) => edit.changed(Some(sub_resource.name)),
            Self::Object | Self::Rewrite(_) => edit.changed(None),
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::schema::complete;
    use crate::value::Json;

    /// The steps from one value of a Service Bus namespace to another, under this private state.
    fn steps(prior: &Json, planned: &Json, private: &Json) -> String {
        let resource = crate::resources::find("azfix_servicebus_namespace").unwrap();
        let [prior, planned] = [prior, planned].map(|json| Value::from_json(json, &resource.ty()).unwrap());
        let [prior, planned] =
            [prior, planned].map(|it| if it.is_null() { it } else { complete(&resource.fields, &it, &it) });
        let private = PrivateState::decode(json!({"azfix": private}).to_string().as_bytes());
        let name = |step: &Step| match step {
            Step::Create => "Create",
            Step::Rebase => "Rebase",
            Step::Block(_) => "Block",
            Step::Object => "Object",
            Step::Tags => "Tags",
            Step::Confirm => "Confirm",
            Step::Then(_) => "Then",
            Step::Delete => "Delete",
            _ => "another",
        };
        of(resource, [&prior, &planned, &planned], &private).1.iter().map(name).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_firewall_comes_before_the_namespace_opens_and_nothing_unchanged_is_written() {
        let (none, plain) = (&Json::Null, &json!({"id": "/x", "sku": "Standard"}));
        let rules = json!([{"default_action": "Deny", "ip_rules": ["192.0.2.1"]}]);
        let guarded = &json!({"id": "/x", "sku": "Standard", "network_rule_set": rules});
        let table = [
            (none, plain, json!({}), "Create Confirm"),
            (none, guarded, json!({}), "Create Block Confirm Then Block Object Confirm"),
            (plain, plain, json!({}), "Confirm"),
            (plain, &json!({"id": "/x", "sku": "Standard", "tags": {"a": "b"}}), json!({}), "Tags Confirm"),
            (plain, &json!({"id": "/x", "sku": "Basic", "network_rule_set": rules}), json!({}), "Block Object Confirm"),
            (guarded, guarded, json!({"unfinished": {"blocks": ["network_rule_set"]}}), "Block Confirm"),
            (plain, plain, json!({"refused": ["sku"]}), "Rebase Confirm"),
            (plain, none, json!({}), "Delete"),
        ];
        for (prior, planned, private, expected) in table {
            assert_eq!(steps(prior, planned, &private), expected, "{prior} to {planned} with {private}");
        }
    }
}
