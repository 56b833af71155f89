//! The first stage of a plan: each argument's value, spelled as in state wherever it means the same.
//!
//! Terraform lets an attribute be planned as its configured value or, if both are set, as its prior value. It
//! compares the blocks of a list by position.

use super::widen::{may_become, may_mean};
use crate::schema::{Equivalence, Field, Nested, Omitted, Role, Shape};
use crate::value::{Diagnostic, Diagnostics, Value};

/// Plans every argument. Computed fields keep their prior value, or are unknown in an object that is new.
pub(super) fn plan(fields: &[Field], prior: &Value, config: &Value) -> Value {
    Planner { prior, config }.object(fields, prior, config, true)
}

/// Warns of each create-only argument whose configured value is not the one in state.
pub(super) fn warn_of_ignored(fields: &[Field], prior: &Value, config: &Value, diagnostics: &mut Diagnostics) {
    for Field { name, .. } in fields.iter().filter(|field| matches!(field.role, Role::CreateOnly)) {
        let (kept, given) = (&prior[*name], &config[*name]);
        if kept.is_set() && given.is_set() && kept != given {
            let detail = format!(
                "`{name}` is {given} in the configuration and {kept} in state. Azure takes it only when the resource \
                 is created, so azfix plans no change. To silence this warning, remove the argument or set it to \
                 {kept}."
            );
            diagnostics.push(Diagnostic::warning(format!("{name} is ignored after create"), detail).at(*name));
        }
    }
}

/// Holds the whole resource while its parts are planned.
struct Planner<'a> {
    prior: &'a Value,
    config: &'a Value,
}

impl Planner<'_> {
    /// `in_place` says that `prior` is the object which Terraform will compare the result with.
    fn object(&self, fields: &[Field], prior: &Value, config: &Value, in_place: bool) -> Value {
        if config.is_unknown() {
            return Value::Unknown;
        }
        Value::object(fields.iter().map(|field| (field.name, self.field(field, prior, config, in_place))))
    }

    fn field(&self, field: &Field, prior_object: &Value, config_object: &Value, in_place: bool) -> Value {
        let (prior, own) = (&prior_object[field.name], &config_object[field.name]);
        let is_new = prior_object.is_null();
        match (field.role, &field.shape) {
            (Role::Computed(_), _) if is_new => return Value::Unknown,
            (Role::Computed(_), _) => return prior.clone(),
            (Role::CreateOnly, _) if is_new => return own.or(&Value::Unknown).clone(),
            (Role::CreateOnly, _) => return prior.or(own).clone(),
            (_, Shape::Timeouts(_)) => return own.clone(),
            (_, Shape::Objects(nested)) if !nested.is_attribute => {
                return self.blocks(field, nested, prior, own, in_place);
            }
            _ => {}
        }

        let meant = self.meant(field, prior, config_object, is_new);
        let is_open = meant.is_unknown() || (meant.has_unknown() && own.is_set() && field.nested().is_some());
        let may_keep = own.is_null() || (in_place && !prior.is_null());
        if !is_new && may_keep && field.semantically_equal(&field.completed(prior_object, self.prior), &meant) {
            prior.clone()
        } else if !is_new && may_keep && is_open && may_mean(field, &meant, prior) && !may_become(own, prior) {
            // `capacity = 0` beside an unknown `sku` may yet turn out to mean what state has. So may a firewall that
            // has an unknown member, and omits another that an import has spelled out.
            Value::Unknown
        } else {
            own.or(&meant).clone()
        }
    }

    /// What the configuration means by an attribute, whether it gives it or not.
    fn meant(&self, field: &Field, prior: &Value, config_object: &Value, is_new: bool) -> Value {
        let given = field.given(config_object);
        let Role::Optional(omitted) = field.role else { return given.clone() };
        if given.is_unknown() || !field.is_unset(given) {
            return field.completed(config_object, self.config);
        }
        let is_unmodelled = !field.choices.is_empty() && prior.is_set() && field.choice(prior).is_none();
        match omitted {
            Omitted::Rule(rule) => rule(self.config, prior),
            Omitted::DerivedFrom(source) if self.keeps(source) => prior.clone(),
            Omitted::DerivedFrom(_) => Value::Unknown,
            Omitted::Assigned if is_new => Value::Unknown,
            Omitted::Assigned | Omitted::Kept if !is_new => prior.clone(),
            _ if is_unmodelled => prior.clone(),
            _ => field.default.clone(),
        }
    }

    /// Whether a top-level argument that names something is configured as it is in state.
    fn keeps(&self, name: &str) -> bool {
        self.prior[name].is_set() && Equivalence::IgnoreCase.same(&self.prior[name], &self.config[name])
    }

    fn blocks(&self, field: &Field, nested: &Nested, prior: &Value, config: &Value, in_place: bool) -> Value {
        if config.is_unknown() {
            return Value::Unknown;
        }
        let mut items = Vec::new();
        for (position, partner) in nested.pair(config.items(), prior.items()).into_iter().enumerate() {
            let item = &config[position];
            if prior.is_set() && nested.keys.iter().any(|&key| item[key].is_unknown()) {
                items.push(self.anonymous(&nested.fields, item));
                continue;
            }
            let counterpart = partner.map_or(&Value::Null, |partner| &prior[partner]);
            let in_place = in_place && (nested.is_set || partner == Some(position));
            items.push(self.object(&nested.fields, counterpart, item, in_place));
        }
        let mut planned = Value::List(items);
        if let Some(adjust) = nested.after_plan {
            planned = adjust(prior, config, &planned);
        }

        // Users refer to a computed member by position, so blocks that have one follow the configuration's order.
        let order_is_free = !nested.fields.iter().any(Field::is_computed);
        if in_place && order_is_free && prior.is_set() && field.semantically_equal(prior, &planned) {
            prior.clone()
        } else {
            planned
        }
    }

    /// An item whose key is unknown may turn out to be any other, or a new one, so nothing can be promised about it.
    fn anonymous(&self, fields: &[Field], item: &Value) -> Value {
        let mut planned = self.object(fields, &Value::Null, item, false);
        for field in fields.iter().filter(|field| item[field.name].is_null()) {
            if matches!(field.role, Role::Optional(Omitted::Rule(_) | Omitted::Kept)) {
                planned.set(field.name, Value::Unknown);
            }
        }
        planned
    }
}
