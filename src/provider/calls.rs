//! The calls that Terraform makes of a configured provider, in domain values. Each transport translates into these.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::connection::{self, Connection};
use super::planning::Planner;
use super::variables::{self, Environment};
use super::{arguments, settings, state, validate};
use crate::arm::{Call, Client, Trace};
use crate::engine::{Engine, Listed, Outcome, PrivateState, Settings};
use crate::locks::Locks;
use crate::mapping::Scope;
use crate::schema::{DataSource, Resource, TerraformId};
use crate::value::{Diagnostic, Diagnostics, Path, Value};

/// An error here means that nothing happened. A call that got further has its errors in its [`Outcome`].
pub type Answer<T> = Result<T, Diagnostics>;

/// One provider instance, as Terraform has one for each provider block.
pub struct Provider {
    configured: Mutex<Option<Arc<Configured>>>,
    locks: Arc<Locks>,
    stop: CancellationToken,
    is_under_exec: bool,
}

struct Configured {
    planner: Planner,
    /// `None` during a plan in which the sign-in settings are not known yet.
    engine: Option<Engine>,
}

pub struct PlannedChange {
    /// Null for a destroy.
    pub planned: Value,
    /// The arguments whose change needs a new resource.
    pub replace: Vec<Path>,
    /// Terraform hands this to the apply, and to the second plan of a replacement.
    pub private: PrivateState,
    pub diagnostics: Diagnostics,
}

impl Provider {
    pub fn new(stop: CancellationToken) -> Self {
        Self { configured: Mutex::default(), locks: Arc::default(), stop, is_under_exec: false }
    }

    /// An instance whose writers take turns with azurerm's, which use `locks` too.
    pub fn under_exec(stop: CancellationToken, locks: Arc<Locks>) -> Self {
        Self { locks, is_under_exec: true, ..Self::new(stop) }
    }

    /// Makes running calls return at once, with the state of whatever exists.
    pub fn stop(&self) {
        self.stop.cancel();
    }

    /// Signs in, so that a failure is reported once and at the start.
    pub async fn configure(&self, config: &Value, cli_version: &str) -> Answer<()> {
        validate(config).into_result()?;
        let config = &variables::apply_own(&arguments::own(), config, Environment::PROCESS)?;
        let interrupted = || Diagnostic::error("Interrupted", "Terraform was interrupted while azfix was signing in.");
        let connecting = self.stop.run_until_cancelled(connection::connect(config, cli_version));
        let connection = connecting.await.ok_or_else(interrupted)??;
        self.configure_with(config, connection);
        Ok(())
    }

    /// Takes the provider block's settings, and reaches Azure through `connection` whatever the block says of that.
    pub fn configure_with(&self, config: &Value, connection: Option<Connection>) {
        let settings = Settings { is_under_exec: self.is_under_exec, ..settings::of(config) };
        let planner = Planner::new(settings.clone(), connection.as_ref().map(|it| it.subscription.clone()));
        let engine = connection.map(|Connection { options, subscription }| {
            Engine::new(Client::new(options), subscription, settings, self.locks.clone(), self.stop.clone())
        });
        *self.configured.lock() = Some(Arc::new(Configured { planner, engine }));
    }

    fn configured(&self) -> Result<Arc<Configured>, Diagnostic> {
        self.configured.lock().clone().ok_or_else(|| {
            Diagnostic::error("Provider not configured", "Terraform made this call before configuring azfix.")
        })
    }

    /// A client for requests about `subject` that the engine does not make.
    pub fn arm(&self, subject: &str, trace: Trace) -> Option<Client> {
        let call = Call { subject: subject.to_owned(), trace, ..Call::default() };
        Some(self.configured().ok()?.engine.as_ref()?.arm.for_call(call))
    }

    /// `scope` says which blocks are read that `prior` lacks: under `exec`, those that azurerm computes.
    pub async fn read(
        &self,
        resource: &Resource,
        prior: &Value,
        mut private: PrivateState,
        scope: Scope,
    ) -> Answer<Outcome> {
        let (configured, prior) = (self.configured()?, state::adopt(resource, prior, &mut private));
        let outcome = Box::pin(configured.engine()?.read(resource, &prior, private, scope)).await?;
        configured.planner.note_refresh(resource, &outcome);
        Ok(outcome)
    }

    /// Plans a create (`prior` is null), an update or a destroy (`config` is null).
    pub fn plan(
        &self,
        resource: &Resource,
        prior: &Value,
        config: &Value,
        mut private: PrivateState,
    ) -> Answer<PlannedChange> {
        let configured = self.configured()?;
        configured.planner.note_plan(resource, prior);
        if config.is_null() {
            let (planned, replace, diagnostics) = Default::default();
            let mut change = PlannedChange { planned, replace, private: private.clone(), diagnostics };
            configured.planner.explain(resource, &state::adopt(resource, prior, &mut private), config, &mut change);
            return Ok(change);
        }
        let adopted = state::adopt(resource, prior, &mut private);
        let mut change = configured.planner.plan(resource, &adopted, config, private);
        configured.planner.explain(resource, &adopted, config, &mut change);
        // Adoption alone is no change.
        if change.planned == adopted {
            change.planned = prior.clone();
        }
        Ok(change)
    }

    /// `type_name` is the name under which the configuration declares the resource. Unlike `planned`, `config` has the
    /// arguments that `ignore_changes` hides.
    pub async fn apply(
        &self,
        resource: &Resource,
        type_name: &str,
        [prior, planned, config]: [&Value; 3],
        mut private: PrivateState,
    ) -> Answer<Outcome> {
        let configured = self.configured()?;
        let (engine, prior) = (configured.engine()?, &state::adopt(resource, prior, &mut private));
        private.foreign_id = None;
        let apply = Box::pin(engine.apply(resource, type_name, [prior, planned, config], private));
        let mut outcome = self.locks.writing(apply).await?;
        outcome.diagnostics.extend(engine.arm.take_registration_warnings());
        Ok(outcome)
    }

    /// The state that an import starts from. Terraform reads it next.
    pub async fn import(&self, resource: &Resource, id: TerraformId) -> Answer<Value> {
        Ok(self.configured()?.engine()?.import(resource, id).await?)
    }

    /// The data source's value, and any warnings.
    pub async fn read_data(&self, source: &DataSource, config: &Value) -> Answer<(Value, Diagnostics)> {
        Ok(self.configured()?.engine()?.read_data(source, config).await?)
    }

    pub async fn list(&self, resource: &Resource, config: &Value, in_full: bool, limit: usize) -> Answer<Vec<Listed>> {
        Ok(self.configured()?.engine()?.list(resource, config, in_full, limit).await?)
    }
}

impl Configured {
    fn engine(&self) -> Result<&Engine, Diagnostic> {
        self.engine.as_ref().ok_or_else(|| {
            let detail = "This needs Azure, and the provider block has sign-in arguments that are not known until \
                          apply. First apply what they depend on with -target, or give them known values.";
            Diagnostic::error("The provider's configuration is not known yet", detail)
        })
    }
}
