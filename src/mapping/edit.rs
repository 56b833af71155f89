//! What a planned change asks of Azure.

use std::collections::BTreeSet;

use crate::schema::{Change, Field, Omitted, Removal, Requirement, Resource, Role, TerraformId, blank, complete};
use crate::value::{Json, Value};

/// A change with every default spelled out, and with what each absent block that is managed by choice stands for.
#[derive(Clone)]
pub struct Edit<'a> {
    pub resource: &'a Resource,
    pub prior: Value,
    pub planned: Value,
    /// For the delete of a slice: takes it out of its host's JSON.
    pub removal: Option<fn(&mut Json, &TerraformId)>,
}

impl<'a> Edit<'a> {
    pub fn create(resource: &'a Resource, planned: &Value) -> Self {
        let mut edit = Self::update(resource, &blank(&resource.fields), planned, &BTreeSet::new());
        for field in &resource.fields {
            if field.choice_to_manage().is_some_and(|choice| choice.reset_at_create) && planned[field.name].is_empty() {
                edit.reset(field);
            }
        }
        edit
    }

    /// `applied` names the blocks that azfix has applied. Any other block that leaves is let go with no write.
    pub fn update(resource: &'a Resource, prior: &Value, planned: &Value, applied: &BTreeSet<String>) -> Self {
        let fields = &resource.fields;
        let mut edit = Self {
            resource,
            prior: complete(fields, prior, prior),
            planned: complete(fields, planned, planned),
            removal: None,
        };
        for field in fields.iter().filter(|field| field.choice_to_manage().is_some()) {
            if planned[field.name].is_empty() && prior[field.name].is_set() {
                if applied.contains(field.name) {
                    edit.reset(field);
                } else {
                    edit.prior.set(field.name, Value::List(Vec::new()));
                }
            }
        }
        for side in [&mut edit.prior, &mut edit.planned] {
            for field in fields {
                if Requirement::fails(field.effective_with, side) {
                    side.set(field.name, field.default.clone());
                }
            }
        }
        edit.planned = with_built_in(fields, &edit.prior, &edit.planned);
        edit
    }

    pub(super) fn reset(&mut self, field: &Field) {
        let (Some(nested), Some(choice)) = (field.nested(), field.choice_to_manage()) else { return };
        if let Removal::Resets(item) = &choice.removal {
            let item = complete(&nested.fields, item, &self.planned);
            self.planned.set(field.name, Value::List(vec![item]));
        }
    }

    pub fn is_create(&self) -> bool {
        self.prior["id"].is_null()
    }

    pub fn change(&self) -> Change<'_> {
        Change { fields: &self.resource.fields, prior: &self.prior, planned: &self.planned }
    }

    /// The paths of the arguments that the edit unsets.
    pub fn cleared(&self) -> Vec<String> {
        let differences = self.change().differences().into_iter();
        let cleared = differences.filter(|found| found.field.lens.is_some() && found.field.is_unset(found.planned()));
        cleared.map(|found| found.path.to_string()).collect()
    }

    /// Whether there is anything but tags to write to the resource's own object.
    pub fn changes_object(&self) -> bool {
        self.removal.is_some() || !self.changed(None).is_empty()
    }

    pub fn changes_tags(&self) -> bool {
        ["tags", "tags_all"].into_iter().any(|name| self.prior.get(name) != self.planned.get(name))
    }

    /// The arguments to write to a sub-resource, or with `None` to the resource itself.
    pub fn changed(&self, sub_resource: Option<&str>) -> Vec<&'a Field> {
        let is_argument = |field: &Field| matches!(field.role, Role::Required | Role::Optional(_));
        let fields =
            self.resource.fields.iter().filter(|field| field.lens.is_some() && field.sub_resource == sub_resource);
        fields.filter(|field| is_argument(field) && self.change().alters(field)).collect()
    }
}

/// `planned` with each of Azure's own items that it drops. Such an item cannot go, so it returns to its defaults.
fn with_built_in(fields: &[Field], prior: &Value, planned: &Value) -> Value {
    let mut result = planned.clone();
    for field in fields {
        let Some(nested) = field.as_block().filter(|_| !planned[field.name].is_unknown()) else { continue };
        let (prior, planned) = (&prior[field.name], &planned[field.name]);
        let dropped =
            nested.paired(prior, planned).filter(|(item, partner)| partner.is_null() && nested.is_built_in(item));
        let reset = dropped.map(|(item, _)| {
            Value::object(nested.fields.iter().map(|member| {
                let has_default = matches!(member.role, Role::Optional(Omitted::Default));
                (member.name, if has_default { &member.default } else { &item[member.name] }.clone())
            }))
        });
        let kept = nested.paired(planned, prior).map(|(planned, prior)| with_built_in(&nested.fields, prior, planned));
        result.set(field.name, reset.chain(kept).collect::<Value>());
    }
    result
}
