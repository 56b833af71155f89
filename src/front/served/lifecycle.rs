//! A resource's read, plan and apply, in values under azurerm's schema.

use super::computed::{self, Undeclared};
use super::private::is_of_import;
use super::reshape::reshape;
use super::types::Served;
use super::validation::softened;
use crate::engine::{Outcome, PrivateState};
use crate::mapping::Scope;
use crate::provider::{Answer, PlannedChange, Provider};
use crate::schema::{Field, Omitted, Resource, Role, Shape, replace_members};
use crate::value::{Diagnostic, Severity, Value};

impl Served<Resource> {
    pub async fn read(&self, provider: &Provider, prior: &Value, mut private: PrivateState) -> Answer<Outcome> {
        let hidden = self.open(&mut private);
        if is_of_import(&private) {
            let stub = reshape(prior, &self.own.ty(), &Value::Null);
            let mut outcome = provider.read(self.own, &stub, private, Scope::Computed).await?;
            // An import leaves out what is built in, which azurerm has in a block that is not declared.
            let undeclared = Undeclared::of(&self.own.fields, &Value::Null);
            let without = undeclared.removed_from(outcome.state.clone());
            self.fill_in(provider, &undeclared, &without, &mut outcome).await;
            let imported = without_unset_numbers(&self.own.fields, &outcome.state);
            return Ok(self.shown(reshape(&imported, &self.shown, &Value::Null), outcome));
        }
        let outcome = self.refresh(provider, &self.to_own(prior, &hidden), private).await?;
        Ok(self.shown(self.to_shown(&outcome.state, prior), outcome))
    }

    async fn refresh(&self, provider: &Provider, prior: &Value, private: PrivateState) -> Answer<Outcome> {
        let mut outcome = provider.read(self.own, prior, private, Scope::Computed).await?;
        computed::add_lacking_blocks(&self.own.fields, &mut outcome.state);
        Ok(outcome)
    }

    pub fn plan(
        &self,
        provider: &Provider,
        prior: &Value,
        config: &Value,
        mut private: PrivateState,
    ) -> Answer<PlannedChange> {
        let (fields, hidden) = (&self.own.fields, self.open(&mut private));
        let own_prior = self.to_own(prior, &hidden);
        let config = reshape(config, &self.own.ty(), &Value::Null);
        let config = computed::with_kept_switches(fields, &config, &own_prior, &self.optional_and_computed);
        let undeclared = Undeclared::of(fields, &config);

        let PlannedChange { mut planned, replace, mut private, diagnostics } =
            provider.plan(self.own, &undeclared.removed_from(own_prior.clone()), &config, private)?;
        undeclared.copy(own_prior.or(&Value::Unknown), &mut planned);
        let mut planned = self.spelled_as_azurerm(&own_prior, &planned);
        if !prior.is_null() {
            self.show_unfinished(&mut planned);
        }
        let planned = self.to_shown(&planned, prior);
        self.close(&mut private, &hidden, planned.or(prior));
        Ok(PlannedChange { planned, replace, private, diagnostics: softened(diagnostics) })
    }

    /// `planned` with what changes as azurerm would write it: a location by its short name, and no member of an
    /// attribute left null.
    fn spelled_as_azurerm(&self, prior: &Value, planned: &Value) -> Value {
        let changed = self.own.fields.iter().filter(|field| planned.get(field.name) != prior.get(field.name));
        replace_members(changed, planned, &|field, object| match field.nested() {
            _ if field.is_computed() || !object.get(field.name).is_set() => None,
            Some(nested) => nested.is_attribute.then(|| field.completed(object, planned)),
            None => (field.name == "location").then(|| field.equivalence.canonical(&object[field.name])),
        })
    }

    /// Work that an earlier apply has left is planned as an unknown value. If azurerm lacks that one, another must make
    /// the diff: one that is no secret, or else empty, since fewer resources depend on those.
    fn show_unfinished(&self, planned: &mut Value) {
        let is_hidden = |name: &str| self.shown.attribute(name).is_none();
        if !self.own.unfinished_marker.is_some_and(|marker| is_hidden(marker) && planned[marker].is_unknown()) {
            return;
        }
        let computed = self.own.fields.iter().filter(|it| it.is_computed() && it.name != "id" && !is_hidden(it.name));
        if let Some(stand_in) = computed.min_by_key(|it| (it.sensitive, planned[it.name].is_set())) {
            planned.set(stand_in.name, Value::Unknown);
        }
    }

    pub async fn apply(&self, provider: &Provider, values: &[Value; 3], mut private: PrivateState) -> Answer<Outcome> {
        let ([prior, planned, config], hidden) = (values, self.open(&mut private));
        let undeclared = Undeclared::of(&self.own.fields, config);
        let own_prior = self.to_own(prior, &hidden);
        let own_planned = self.to_own(planned, if prior.is_null() { &Value::Null } else { &hidden });
        let own_planned = self.spelled_as_azurerm(&own_prior, &own_planned);
        let [before, after] = [own_prior.clone(), own_planned].map(|state| undeclared.removed_from(state));
        let config = reshape(config, &self.own.ty(), &Value::Null);
        let mut outcome = provider.apply(self.own, &self.type_name, [&before, &after, &config], private).await?;

        undeclared.copy(&own_prior, &mut outcome.state);
        self.fill_in(provider, &undeclared, &outcome.state.clone(), &mut outcome).await;
        Ok(self.shown(self.to_result(&outcome.state, prior, planned), outcome))
    }

    /// Reads the undeclared blocks anew. A failure is a warning, since an error would taint a new resource.
    async fn fill_in(&self, provider: &Provider, undeclared: &Undeclared, prior: &Value, outcome: &mut Outcome) {
        if undeclared.is_empty() || outcome.state.is_null() || outcome.diagnostics.has_errors() {
            return;
        }
        let findings = match self.refresh(provider, prior, outcome.private.clone()).await {
            Ok(read) if read.state.is_null() => read.diagnostics,
            Ok(read) => {
                undeclared.copy(&read.state, &mut outcome.state);
                read.diagnostics
            }
            Err(errors) => errors,
        };
        let known = outcome.diagnostics.clone();
        let warnings = findings.into_iter().map(|finding| Diagnostic { severity: Severity::Warning, ..finding });
        outcome.diagnostics.extend(warnings.filter(|warning| !known.contains(warning)));
    }

    /// The outcome with `state`, which is its own under azurerm's schema.
    fn shown(&self, state: Value, mut outcome: Outcome) -> Outcome {
        self.close(&mut outcome.private, &self.hidden(&outcome.state), &state);
        Outcome { state, ..outcome }
    }
}

/// Configuration is generated from an import's state, and azurerm's validation refuses the 0 that stands for "not set".
fn without_unset_numbers(fields: &[Field], object: &Value) -> Value {
    replace_members(fields, object, &|field, object| {
        let is_optional_number =
            matches!((&field.shape, field.role), (Shape::Number, Role::Optional(Omitted::Default)));
        (is_optional_number && field.is_unset(object.get(field.name))).then_some(Value::Null)
    })
}
