//! The azurerm processes of one run. Each can be configured once, and takes about 200 MB.
//!
//! The CLI never closes a reattached provider, so it does not say when a process is no longer needed. It does configure
//! the same provider block again for each phase of a run, and the new process then takes the place of the old.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use bytes::Bytes;
use tonic::Code;

use super::cache::Cached;
use super::{Child, Fault, Package, Schema};
use crate::front::Refusal;
use crate::front::wire::methods;
use crate::sync::lock;
use crate::value::Diagnostic;

pub(crate) struct Pool {
    program: PathBuf,
    sockets: PathBuf,
    /// Not configured yet. It answers what needs no configuration, until a provider block takes it over.
    spare: tokio::sync::Mutex<Option<Arc<Child>>>,
    /// By the bytes of their provider block.
    configured: Mutex<HashMap<Bytes, Arc<Child>>>,
    started: Mutex<Vec<Weak<Child>>>,
}

impl Pool {
    /// Checks the package against the lock file, and gets its schema from the cache or else from a first process.
    pub(crate) async fn open(package: Package, sockets: &Path) -> Result<(Arc<Self>, Schema), Refusal> {
        let unreadable = |error| format!("cannot read the package of {}: {error}", package.program.display());
        let (cached, stamp) = (Cached::load(&package.cache), package.stamp().map_err(unreadable)?);
        let hash = match &cached {
            Some(cached) if cached.stamp == stamp => cached.hash.clone(),
            _ => package.hash().map_err(unreadable)?,
        };
        package.check(&hash)?;

        let pool = Arc::new(Self {
            program: std::path::absolute(&package.program)?,
            sockets: sockets.to_owned(),
            spare: Default::default(),
            configured: Mutex::default(),
            started: Mutex::default(),
        });
        let (schema, identities) = match &cached {
            Some(cached) if cached.hash == hash => (cached.schema.clone(), cached.identities.clone()),
            _ => pool.ask_for_schemas().await?,
        };
        let fresh = Cached { hash, stamp, schema, identities };
        if cached.is_none_or(|cached| cached.stamp != fresh.stamp)
            && let Err(error) = fresh.store(&package.cache)
        {
            log::warn!("Could not write {}, so the next run will be slower: {error}", package.cache.display());
        }
        Ok((pool, Schema::new(&fresh.schema, fresh.identities)))
    }

    async fn ask_for_schemas(&self) -> Result<(Bytes, Bytes), Refusal> {
        let child = self.start().await?;
        let ask = async |method| match child.call(method, Bytes::new()).await {
            Ok(reply) if !methods::has_errors(method, &reply) => Ok(reply),
            // The early releases of azurerm 4 have no identities.
            Err(Fault::Status(status)) if status.code() == Code::Unimplemented => Ok(Bytes::new()),
            _ => Err(format!("{} gave no schema; a run without `exec` will show why", self.program.display())),
        };
        let schemas = (ask("GetProviderSchema").await?, ask("GetResourceIdentitySchemas").await?);
        *self.spare.lock().await = Some(child);
        Ok(schemas)
    }

    /// Starts a process while the CLI is still loading its configuration. The first call reports a failure to start.
    pub(crate) fn start_ahead(self: &Arc<Self>) {
        let pool = Arc::clone(self);
        tokio::spawn(async move { pool.child_for(None).await });
    }

    /// The process that has this provider block. Without one, any process will do.
    pub(crate) async fn child_for(&self, block: Option<&Bytes>) -> Result<Arc<Child>, Diagnostic> {
        if let Some(child) = block.and_then(|block| lock(&self.configured).get(block).cloned()) {
            return Ok(child);
        }
        let mut spare = self.spare.lock().await;
        match spare.clone().or_else(|| lock(&self.configured).values().next().cloned()) {
            Some(child) => Ok(child),
            None => Ok(Arc::clone(spare.insert(self.start().await.map_err(not_started)?))),
        }
    }

    /// Forwards `ConfigureProvider` to a process that has not had one.
    pub(crate) async fn configure(&self, block: Bytes, request: Bytes) -> Result<Bytes, Fault> {
        let spare = self.spare.lock().await.take();
        let child = match spare {
            Some(child) => child,
            None => self.start().await.map_err(not_started)?,
        };
        let reply = child.call("ConfigureProvider", request).await?;

        let mut configured = lock(&self.configured);
        // A process with calls under way belongs to an alias with the same block. It stays, as it holds their locks.
        let is_busy = configured.get(&block).is_some_and(|earlier| Arc::strong_count(earlier) > 1);
        if !is_busy && !methods::has_errors("ConfigureProvider", &reply) {
            configured.insert(block, child);
        }
        Ok(reply)
    }

    /// Stops the calls of every process, one that is still being configured too. The CLI stops all providers at once.
    pub(crate) async fn stop(&self) {
        let children: Vec<_> = lock(&self.started).iter().filter_map(Weak::upgrade).collect();
        futures::future::join_all(children.iter().map(|child| child.call("StopProvider", Bytes::new()))).await;
    }

    async fn start(&self) -> Result<Arc<Child>, Refusal> {
        let child = Arc::new(Box::pin(Child::start(&self.program, &self.sockets)).await?);
        lock(&self.started).push(Arc::downgrade(&child));
        Ok(child)
    }
}

fn not_started(why: Refusal) -> Diagnostic {
    Diagnostic::error("Could not start azurerm", why.to_string())
}
