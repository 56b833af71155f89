//! The functions that a declaration is written with. A field is an optional argument until it says otherwise.

use serde_json::json;

use super::field::debug_assert_declared;
use super::{
    ByChoice, ChangedBy, Check, Condition, Equivalence, Field, Lens, Nested, Omitted, Origin, Reference, Removal,
    Replace, Requirement, Role, Shape, Strays, TerraformId, check,
};
use crate::id::ResourceType;
use crate::value::{Json, Value};

pub fn string(name: &'static str, description: impl Into<String>) -> Field {
    Field::new(name, description, Shape::String, "".into())
}

pub fn number(name: &'static str, description: impl Into<String>) -> Field {
    Field::new(name, description, Shape::Number, Value::Int(0))
}

pub fn bool(name: &'static str, description: impl Into<String>) -> Field {
    Field::new(name, description, Shape::Bool, Value::Null).default(false)
}

pub fn list(name: &'static str, description: impl Into<String>) -> Field {
    Field::new(name, description, Shape::List, Value::List(Vec::new())).cleared_as(json!([]))
}

pub fn set(name: &'static str, description: impl Into<String>) -> Field {
    Field { shape: Shape::Set, ..list(name, description) }
}

pub fn map(name: &'static str, description: impl Into<String>) -> Field {
    Field::new(name, description, Shape::Map, Value::object::<&str>([])).cleared_as(json!({}))
}

/// Any number of blocks, which are an array in Azure.
pub fn blocks(name: &'static str, description: impl Into<String>, fields: impl Into<Vec<Field>>) -> Field {
    let nested = Nested { fields: fields.into(), ..Nested::default() };
    Field { shape: Shape::Objects(Box::new(nested)), ..list(name, description) }
}

/// At most one block, which is an object in Azure.
pub fn block(name: &'static str, description: impl Into<String>, fields: impl Into<Vec<Field>>) -> Field {
    blocks(name, description, fields).at_most(1).with_nested(|nested| nested.is_single = true).cleared_as(Json::Null)
}

/// How a field is configured and planned.
impl Field {
    pub(super) fn new(name: &'static str, description: impl Into<String>, shape: Shape, empty: Value) -> Self {
        Self {
            name,
            description: description.into(),
            shape,
            role: Role::Optional(Omitted::Default),
            default: empty,
            default_is_unset: true,
            equivalence: Equivalence::Exact,
            choices: &[],
            checks: Vec::new(),
            requirement: None,
            effective_with: None,
            reference: None,
            advice_if_set: "Remove it.",
            replace: Replace::Never,
            lens: None,
            sub_resource: None,
            origin: Origin::Lens,
            cleared: Json::Null,
            sensitive: false,
            is_name: name == "name" || name == "id",
            alias: None,
            deprecated: false,
            needs_settled: false,
            repeats_argument: false,
            is_weaker: None,
        }
    }

    pub fn required(self) -> Self {
        Self { role: Role::Required, default_is_unset: false, ..self }
    }

    pub fn default(self, value: impl Into<Value>) -> Self {
        Self { default: value.into(), default_is_unset: false, ..self }
    }

    pub fn when_omitted(self, omitted: Omitted) -> Self {
        Self { role: Role::Optional(omitted), ..self }
    }

    pub fn create_only(self) -> Self {
        Self { role: Role::CreateOnly, ..self }
    }

    /// Makes the field, and everything in it, something that only Azure sets.
    pub fn recomputed(self, changed_by: ChangedBy) -> Self {
        let field = Self { role: Role::Computed(changed_by), replace: Replace::Never, deprecated: false, ..self };
        field.with_nested(|nested| {
            let members = std::mem::take(&mut nested.fields).into_iter().map(|member| member.recomputed(changed_by));
            *nested = Nested { is_attribute: true, strays: Strays::Drift, by_choice: None, ..nested.clone() };
            nested.fields = members.collect();
        })
    }

    /// A computed field that no update changes.
    pub fn computed(self) -> Self {
        self.recomputed(ChangedBy::Nothing)
    }

    pub fn requires_replace(self) -> Self {
        Self { replace: Replace::Always, ..self }
    }

    pub fn requires_replace_if(self, condition: Condition) -> Self {
        Self { replace: Replace::When(condition), ..self }
    }

    /// Marks what protects the resource, so that any other value than the declared one is less secure.
    pub fn protects(self) -> Self {
        self.weaker_if(|_, _| true)
    }

    /// Marks a switch that is more secure in this position.
    pub fn secure_when(self, position: bool) -> Self {
        self.weaker_if(if position { |declared, _| declared.is_true() } else { |_, stored| stored.is_true() })
    }

    pub fn weaker_if(self, is_weaker: fn(declared: &Value, stored: &Value) -> bool) -> Self {
        Self { is_weaker: Some(is_weaker), ..self }
    }

    pub fn repeating_argument(self) -> Self {
        Self { repeats_argument: true, ..self }
    }

    pub fn sensitive(self) -> Self {
        Self { sensitive: true, ..self }
    }

    pub fn quotable(self) -> Self {
        Self { is_name: true, ..self }
    }

    pub fn equivalence(self, equivalence: Equivalence) -> Self {
        Self { equivalence, ..self }
    }

    pub fn ignore_case(self) -> Self {
        self.equivalence(Equivalence::IgnoreCase)
    }

    /// An enum, in any letter case.
    pub fn one_of(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self.equivalence(Equivalence::Words) }
    }

    /// The ID of a resource of this type, in any letter case.
    pub fn id_of(self, kind: ResourceType) -> Self {
        self.refers_to(Reference::To(kind)).check(check::id_of(kind))
    }

    /// The ID of a resource of any type, in any letter case.
    pub fn any_id(self) -> Self {
        self.refers_to(Reference::Any).check(check::any_id())
    }

    fn refers_to(self, reference: Reference) -> Self {
        Self { reference: Some(reference), ..self.ignore_case() }
    }

    /// Warns of any value but the default, and sends none, while the resource does not meet `requirement`.
    pub fn effective_with(self, requirement: Requirement) -> Self {
        Self { effective_with: Some(requirement), ..self }
    }

    pub fn advice_if_set(self, advice_if_set: &'static str) -> Self {
        Self { advice_if_set, ..self }
    }

    /// Adds a check of the value, or of each value in a collection.
    pub fn check(mut self, check: Check) -> Self {
        self.checks.push(check);
        self
    }

    /// Refuses any value but the default, and sends none at create, where the resource does not meet `requirement`.
    pub fn needs(self, requirement: Requirement) -> Self {
        Self { requirement: Some(requirement), ..self }
    }

    /// The field under its present name and under the one that azurerm 5 has dropped.
    pub fn formerly(self, name: &'static str) -> [Self; 2] {
        let description = format!("The name that `{}` had before azurerm 5.", self.name);
        let former = Self { name, description, alias: Some(self.name), deprecated: true, ..self.clone() };
        [Self { alias: Some(name), ..self }, former]
    }
}

/// Where a field is in Azure.
impl Field {
    /// A path such as `properties/subnet/id`, or any other [`Lens`].
    pub fn at(self, lens: impl Into<Lens>) -> Self {
        Self { lens: Some(lens.into()), ..self }
    }

    /// The same field, for JSON in which its object lies at `outer`.
    pub fn within(self, outer: impl Into<Lens>) -> Self {
        Self { lens: self.lens.map(|inner| outer.into().then(inner)), ..self }
    }

    /// Like [`at`](Self::at), in the JSON of the named [`SubResource`](super::SubResource).
    pub fn in_sub_resource(self, sub_resource: &'static str, lens: impl Into<Lens>) -> Self {
        Self { sub_resource: Some(sub_resource), ..self.at(lens) }
    }

    pub fn from_id(self, read: fn(&TerraformId) -> String) -> Self {
        Self { origin: Origin::Id(read), ..self }
    }

    /// A secret that Azure takes and never returns. The computed sibling `fingerprint` shows whether it is still there.
    pub fn never_returned(self, fingerprint: &'static str) -> Self {
        Self { origin: Origin::Nowhere { fingerprint }, ..self.sensitive() }
    }

    /// A secret that Azure returns only from another sub-resource.
    pub fn returned_by(self, sub_resource: &'static str, lens: impl Into<Lens>) -> Self {
        Self { origin: Origin::SubResource(sub_resource, lens.into()), ..self.sensitive() }
    }

    pub fn cleared_as(self, cleared: Json) -> Self {
        Self { cleared, ..self }
    }

    pub fn once_settled(self) -> Self {
        Self { needs_settled: true, ..self }
    }

    /// Manages only the entries of a map that the configuration names.
    pub fn named_entries_only(self) -> Self {
        Self { shape: Shape::Entries, ..self }
    }
}

/// What only blocks have.
impl Field {
    pub fn keyed_by(self, keys: &'static [&'static str]) -> Self {
        self.with_nested(|nested| nested.keys = keys)
    }

    pub fn at_most(self, max: usize) -> Self {
        self.with_nested(|nested| nested.max = Some(max))
    }

    pub fn into_set(self) -> Self {
        self.with_nested(|nested| nested.is_set = true)
    }

    /// Keeps only the named members, as lists rather than sets, which is how azurerm's data sources have them.
    pub fn narrowed_to(self, names: &[&str]) -> Self {
        self.with_nested(|nested| {
            debug_assert_declared(&nested.fields, names);
            nested.fields.retain(|member| names.contains(&member.name));
            let sets = nested.fields.iter_mut().filter(|member| matches!(member.shape, Shape::Set));
            sets.for_each(|member| member.shape = Shape::List);
        })
    }

    pub fn into_attribute(self) -> Self {
        self.with_nested(|nested| nested.is_attribute = true)
    }

    pub fn strays(self, strays: Strays) -> Self {
        self.with_nested(|nested| nested.strays = strays)
    }

    pub fn canonical(self, canonical: fn(Value) -> Value) -> Self {
        self.with_nested(|nested| nested.canonical = Some(canonical))
    }

    /// Leaves Azure's side alone unless the block is declared. See [`ByChoice`].
    pub fn by_choice(self, removal: Removal) -> Self {
        self.with_nested(|nested| {
            nested.by_choice =
                Some(ByChoice { removal, reset_at_create: false, shown_in_every_tier: false, is_default: None })
        })
    }

    pub fn reset_at_create(self) -> Self {
        self.with_nested(|nested| nested.by_choice.iter_mut().for_each(|choice| choice.reset_at_create = true))
    }

    pub fn shown_in_every_tier(self) -> Self {
        self.with_nested(|nested| nested.by_choice.iter_mut().for_each(|choice| choice.shown_in_every_tier = true))
    }

    pub fn default_when(self, is_default: fn(&Value) -> bool) -> Self {
        self.with_nested(|nested| nested.by_choice.iter_mut().for_each(|choice| choice.is_default = Some(is_default)))
    }

    pub fn with_nested(mut self, edit: impl FnOnce(&mut Nested)) -> Self {
        if let Shape::Objects(nested) = &mut self.shape {
            edit(nested);
        }
        self
    }

    /// What its absence means, if the field is a block that is managed by choice.
    pub fn choice_to_manage(&self) -> Option<&ByChoice> {
        self.nested()?.by_choice.as_ref()
    }

    /// Whether azurerm fills in the block when it is not declared. Such a block is for settings that Azure always has.
    pub fn is_computed_in_azurerm(&self) -> bool {
        self.choice_to_manage().is_some_and(|choice| matches!(choice.removal, Removal::Resets(_)))
    }
}
