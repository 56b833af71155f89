//! Which side answers each call.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Once, OnceLock};

use bytes::Bytes;
use futures::{FutureExt, StreamExt};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::azurerm::{Child, Fault, Locked, Pool, Schema};
use super::forwarded::{Forwarded, Turns};
use super::selection::Selection;
use super::served::{self, AzurermsPlan, Kind, LazyProvider, ServedTypes};
use super::wire::grpc::{self, Reply};
use super::wire::methods;
use super::wire::protobuf::decode;
use crate::VERSION;
use crate::engine::catch_panic;
use crate::server::proto::tfplugin6::configure_provider;
use crate::server::wire::decode_untyped;
use crate::value::Diagnostic;

/// What all provider instances share.
pub(super) struct Front {
    pub pool: Arc<Pool>,
    pub schema: Schema,
    pub types: ServedTypes,
    pub selection: Arc<Selection>,
    pub turns: Arc<Turns>,
    pub stop: CancellationToken,
    pub locked: Locked,
    pub announced: Once,
}

impl Front {
    /// Says that azfix takes part. That is sure only once the CLI configures it, which a remote run never does.
    fn announce(&self) {
        self.announced.call_once(|| {
            let line = format!("azfix {VERSION} runs with azurerm {}.", self.locked.version);
            log::info!("{line}");
            if io::stderr().is_terminal() {
                // With the terminal gone there is no one to tell.
                let _ = writeln!(io::stderr(), "{line}");
            }
        });
    }
}

/// One provider instance. The CLI makes one for each provider block, aliases included, in each phase of a run.
pub(super) struct Instance {
    front: Arc<Front>,
    configured: OnceLock<Configured>,
    stop: CancellationToken,
}

struct Configured {
    /// The provider block as it was sent, by which the pool knows this instance's azurerm.
    block: Bytes,
    azfix: Arc<LazyProvider>,
}

impl Instance {
    pub(super) fn new(front: Arc<Front>) -> Self {
        Self { stop: front.stop.child_token(), configured: OnceLock::new(), front }
    }

    pub(super) async fn route(self: Arc<Self>, method: String, request: Bytes) -> Reply {
        let answered = catch_panic(Box::pin(self.answer(&method, request.clone()))).await;
        let forwarded = match answered.unwrap_or_else(|text| Err(Diagnostic::error("Internal error", text).into())) {
            Ok(Some(reply)) => return grpc::once(Ok(reply)),
            Ok(None) => self.child(&method).await,
            Err(fault) => Err(fault),
        };
        match forwarded {
            Ok(child) => child.stream(&method, request).map(move |it| it.or_else(|it| fail(&method, it))).boxed(),
            Err(fault) => grpc::once(fail(&method, fault)),
        }
    }

    /// `None` for a call that is forwarded as it is.
    async fn answer(&self, method: &str, request: Bytes) -> Result<Option<Bytes>, Fault> {
        let Front { schema, pool, types, .. } = &*self.front;
        let (type_name, azfix) = (methods::type_name(method, &request), || self.configured().map(|it| &it.azfix));
        let reply = match (method, types.find(method, type_name)) {
            ("GetSchema", _) => schema.reply.clone(),
            ("GetResourceIdentitySchemas", _) => schema.identities.clone(),
            ("Configure", _) => self.configure(request).await?,
            ("Stop", _) => {
                self.stop.cancel();
                pool.stop().await;
                Bytes::new()
            }
            ("ValidateResourceTypeConfig" | "ValidateDataSourceConfig", Some(served)) => {
                let verdict = self.forward(method, request.clone()).await?;
                served::validate(served, method, &request, verdict)?
            }
            ("PlanResourceChange", Some(Kind::Resource(served))) => {
                let theirs = AzurermsPlan::new(self.forward(method, request.clone()).await);
                served.answer_plan(&request, &theirs, azfix()?).boxed().await?
            }
            ("ReadResource", Some(Kind::Resource(it))) => it.answer_read(&request, azfix()?).boxed().await?,
            ("ApplyResourceChange", Some(Kind::Resource(it))) => it.answer_apply(&request, azfix()?).boxed().await?,
            ("ImportResourceState", Some(Kind::Resource(it))) => it.answer_import(&request, azfix()?).boxed().await?,
            ("MoveResourceState", Some(Kind::Resource(it))) => return Ok(it.answer_move(&request)?),
            ("ReadDataSource", Some(Kind::DataSource(it))) => it.answer_read(&request, azfix()?).boxed().await?,
            ("PlanResourceChange", None) => self.forwarded(type_name).await?.plan(request.clone()).await?,
            ("ApplyResourceChange", None) => self.forwarded(type_name).await?.apply(request.clone()).await?,
            _ => return Ok(None),
        };
        Ok(Some(reply))
    }

    /// azurerm's verdict on the provider block stands. azfix takes from the block what it has a use for.
    async fn configure(&self, request: Bytes) -> Result<Bytes, Fault> {
        let configure_provider::Request { terraform_version, config } = decode(&request)?;
        let block = Bytes::from(config.clone().unwrap_or_default().msgpack);
        let (stop, locks) = (self.stop.clone(), Arc::clone(&self.front.turns.locks));
        let registrations = self.front.locked.default_registrations();
        let azfix = LazyProvider::new(decode_untyped(config)?, registrations, terraform_version, stop, locks);
        if self.configured.set(Configured { block: block.clone(), azfix }).is_err() {
            return Err(Diagnostic::error("Provider configured twice", "The CLI has reused a connection.").into());
        }
        self.front.announce();
        self.front.pool.configure(block, request).await
    }

    async fn forwarded<'a>(&'a self, type_name: &'a str) -> Result<Forwarded<'a>, Fault> {
        let (Front { pool, schema, selection, turns, .. }, Configured { block, azfix }) =
            (&*self.front, self.configured()?);
        let (is_chosen, azurerm) = (selection.has(type_name), pool.child_for(block).await?);
        Ok(Forwarded { type_name, is_chosen, azurerm, schema, azfix, turns, stop: &self.stop })
    }

    async fn forward(&self, method: &str, request: Bytes) -> Result<Bytes, Fault> {
        self.child(method).await?.call(method, request).await
    }

    async fn child(&self, method: &str) -> Result<Arc<Child>, Fault> {
        if self.configured.get().is_none() && !methods::needs_configuration(method) {
            return self.front.pool.any().await;
        }
        self.front.pool.child_for(&self.configured()?.block).await
    }

    fn configured(&self) -> Result<&Configured, Diagnostic> {
        let detail = "The CLI made this call on a connection that it has not configured, so azfix cannot tell which \
                      provider block it is for. Nothing was sent to Azure. Run the command again.";
        self.configured.get().ok_or_else(|| Diagnostic::error("Provider not configured", detail))
    }
}

fn fail(method: &str, fault: Fault) -> Result<Bytes, Status> {
    match fault {
        Fault::Status(status) => Err(status),
        Fault::Diagnostics(diagnostics) => methods::failure(method, diagnostics),
    }
}
