//! What there is to say about one attribute or block.

use super::{Check, Condition, Equivalence, Lens, Nested, Reference, TerraformId};
use crate::value::{Json, Type, Value};

/// An attribute or a block. Start with [`string`](super::string) or one of its siblings.
#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    pub description: String,
    pub shape: Shape,
    pub role: Role,
    /// What an omitted argument means, and what a member that Azure leaves out reads as.
    pub default: Value,
    /// Whether the default only says "not set", so that it is not sent at create and needs to pass no check.
    pub default_is_unset: bool,
    pub equivalence: Equivalence,
    /// The values that azfix knows, in Azure's spelling. Empty if the field is not an enum.
    pub choices: &'static [&'static str],
    pub checks: Vec<Check>,
    pub requirement: Option<Requirement>,
    /// What must hold for the argument to have an effect. Otherwise Azure gets the default, and state keeps the value.
    pub effective_with: Option<Requirement>,
    /// Set on a field that holds IDs.
    pub reference: Option<Reference>,
    /// What to tell someone who gives this computed field a value.
    pub advice_if_set: &'static str,
    pub replace: Replace,
    /// Where the value lies in the JSON of the enclosing object.
    pub lens: Option<Lens>,
    /// The [`SubResource`](super::SubResource) whose JSON `lens` looks into instead.
    pub sub_resource: Option<&'static str>,
    pub origin: Origin,
    /// What is sent to clear the value.
    pub cleared: Json,
    pub sensitive: bool,
    /// Whether the text is a name, such as a region's, which a message may [quote](Self::is_quotable).
    pub is_name: bool,
    /// The other name of an argument that azurerm has renamed.
    pub alias: Option<&'static str>,
    pub deprecated: bool,
    /// Whether Azure's answer is stale while the resource is in transition.
    pub needs_settled: bool,
    /// Whether this member of a block is the same setting as the resource's own argument of its name.
    pub repeats_argument: bool,
    /// Set on what protects the resource. It says whether the value that Azure stored is less secure than declared.
    pub is_weaker: Option<fn(declared: &Value, stored: &Value) -> bool>,
}

#[derive(Clone)]
pub enum Shape {
    String,
    Number,
    Bool,
    /// Strings. Their order means nothing to Azure.
    List,
    Set,
    Map,
    /// Some entries of a map in Azure. Those that the configuration does not name are left alone.
    Entries,
    Objects(Box<Nested>),
    /// The `timeouts` block, with these keys. It never reaches Azure.
    Timeouts(&'static [&'static str]),
}

#[derive(Clone, Copy)]
pub enum Role {
    Required,
    /// Also computed, so that null and the empty form can both stand for "not set" without a diff.
    Optional(Omitted),
    /// Sent at create and ignored from then on.
    CreateOnly,
    Computed(ChangedBy),
}

/// What an optional argument is planned as when the configuration leaves it out.
#[derive(Clone, Copy)]
pub enum Omitted {
    Default,
    /// The default at create, and whatever Azure has afterwards.
    Kept,
    /// Azure chooses at create, and its value stays.
    Assigned,
    /// Azure works it out from this top-level argument, and again when that changes.
    DerivedFrom(&'static str),
    /// Worked out from the resource's whole configuration and the field's prior value.
    Rule(fn(config: &Value, prior: &Value) -> Value),
}

/// What makes a computed value unknown in an update. Every computed field has to say.
#[derive(Clone, Copy)]
pub enum ChangedBy {
    Nothing,
    /// A change to one of these fields of the same object.
    Fields(&'static [&'static str]),
    When(Condition),
}

/// Whether Azure needs a new resource to change the field.
#[derive(Clone, Copy)]
pub enum Replace {
    Never,
    Always,
    When(Condition),
}

/// Where a value is read from.
#[derive(Clone)]
pub enum Origin {
    /// Where it is written.
    Lens,
    /// The resource's own ID.
    Id(fn(&TerraformId) -> String),
    /// Nowhere: Azure never returns it. State keeps it, and every write of its object repeats it. When the
    /// sibling `fingerprint` changes, someone has put another in its place, and state lets go of it.
    Nowhere { fingerprint: &'static str },
    /// Another sub-resource than the one it is written to. Every write of its object repeats it.
    SubResource(&'static str, Lens),
}

/// Something that must hold of the resource, such as its tier, for a field or a sub-resource to exist in Azure.
#[derive(Clone, Copy)]
pub struct Requirement {
    /// Completes "needs ...".
    pub needs: &'static str,
    /// Judges the whole resource. `None` while that depends on an unknown value.
    pub holds: fn(&Value) -> Option<bool>,
}

impl Requirement {
    /// Whether there is a requirement and `resource` is known not to meet it.
    pub fn fails(requirement: Option<Self>, resource: &Value) -> bool {
        requirement.is_some_and(|requirement| (requirement.holds)(resource) == Some(false))
    }
}

impl Field {
    pub fn nested(&self) -> Option<&Nested> {
        if let Shape::Objects(nested) = &self.shape { Some(nested) } else { None }
    }

    /// The field's objects, if Terraform sees them as blocks rather than as one attribute.
    pub fn as_block(&self) -> Option<&Nested> {
        self.nested().filter(|nested| !nested.is_attribute)
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.role, Role::Computed(_))
    }

    pub fn holds_secret(&self) -> bool {
        self.sensitive || self.nested().is_some_and(|nested| nested.fields.iter().any(Self::holds_secret))
    }

    /// Whether a message may show the value. Terraform does not tell a provider which values are sensitive, so the only
    /// text that azfix shows is an ID, a name or a value from a fixed set.
    pub fn is_quotable(&self) -> bool {
        match &self.shape {
            Shape::Objects(nested) => nested.fields.iter().all(Self::is_quotable),
            Shape::Number | Shape::Bool => true,
            _ => self.is_name || self.reference.is_some() || !self.choices.is_empty(),
        }
    }

    /// The texts that this field of `object` holds at any depth, in the fields that `choose` picks.
    pub fn texts<'a>(&self, object: &'a Value, choose: fn(&Self) -> bool) -> Vec<&'a str> {
        let value = object.get(self.name);
        if let Some(nested) = self.nested() {
            let members = |item| nested.fields.iter().flat_map(move |member| member.texts(item, choose));
            return value.items().iter().flat_map(members).collect();
        }
        let all = [value].into_iter().chain(value.items()).chain(value.entries().map(|(_, entry)| entry));
        all.filter(|_| choose(self)).filter_map(Value::as_str).collect()
    }

    /// Whether a write of the enclosing object has to repeat the value, since the object's GET lacks it.
    pub fn is_resent(&self) -> bool {
        matches!(self.origin, Origin::Nowhere { .. } | Origin::SubResource(..))
    }

    /// Whether `value` says "not set".
    pub fn is_unset(&self, value: &Value) -> bool {
        value.is_empty() || (self.default_is_unset && *value == self.default)
    }

    pub fn ty(&self) -> Type {
        let text = Box::new(Type::String);
        match &self.shape {
            Shape::String => Type::String,
            Shape::Number => Type::Number,
            Shape::Bool => Type::Bool,
            Shape::List => Type::List(text),
            Shape::Set => Type::Set(text),
            Shape::Map | Shape::Entries => Type::Map(text),
            Shape::Objects(nested) if nested.is_set => Type::Set(Box::new(object_type(&nested.fields))),
            Shape::Objects(nested) => Type::List(Box::new(object_type(&nested.fields))),
            Shape::Timeouts(keys) => Type::Object(keys.iter().map(|&key| (key, Type::String)).collect()),
        }
    }
}

/// The type of an object with these fields.
pub fn object_type(fields: &[Field]) -> Type {
    Type::Object(fields.iter().map(|field| (field.name, field.ty())).collect())
}

/// `object` with each member for which `new` has a value set to that, in its blocks too. `new` is given the member's
/// field and the object that holds the member.
pub fn replace_members<'a>(
    fields: impl IntoIterator<Item = &'a Field>,
    object: &Value,
    new: &dyn Fn(&Field, &Value) -> Option<Value>,
) -> Value {
    let mut result = object.clone();
    for field in fields {
        let value = object.get(field.name);
        if let Some(new) = new(field, object) {
            result.set(field.name, new);
        } else if let Some(nested) = field.as_block().filter(|_| value.is_set()) {
            let items = value.items().iter().map(|item| replace_members(&nested.fields, item, new));
            result.set(field.name, items.collect::<Value>());
        }
    }
    result
}

/// Fails a debug build, and so the tests, on a misspelt name.
#[track_caller]
pub(super) fn debug_assert_declared(fields: &[Field], names: &[&str]) {
    for name in names {
        debug_assert!(fields.iter().any(|field| field.name == *name), "there is no field `{name}`");
    }
}
