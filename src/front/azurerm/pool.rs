//! The azurerm processes of one run. Each can be configured once, and takes about 200 MB.
//!
//! The CLI never closes a reattached provider, so it does not say when a process is no longer needed. It does configure
//! the same provider block again for each phase of a run, and the new process then takes the place of the old.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tonic::Code;

use super::cache::Cached;
use super::{Child, Fault, Package, Schema};
use crate::front::Refusal;
use crate::front::wire::methods;
use crate::value::Diagnostic;

pub(crate) struct Pool {
    program: PathBuf,
    sockets: PathBuf,
    /// Not configured yet. It answers what needs no configuration, until a provider block takes it over.
    spare: tokio::sync::Mutex<Option<Arc<Child>>>,
    /// By the bytes of their provider block.
    blocks: Mutex<HashMap<Bytes, Arc<Block>>>,
    started: Mutex<Vec<Weak<Child>>>,
}

/// The process of one provider block. Aliases whose blocks are the same share it.
struct Block {
    request: Bytes,
    configured: OnceCell<Configured>,
}

#[derive(Clone)]
struct Configured {
    child: Arc<Child>,
    reply: Bytes,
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
            blocks: Mutex::default(),
            started: Mutex::default(),
        });
        let betas = betas();
        let (schema, identities) = match &cached {
            Some(it) if it.hash == hash && it.betas == betas => (it.schema.clone(), it.identities.clone()),
            _ => pool.ask_for_schemas().await?,
        };
        let fresh = Cached { hash, stamp, betas, schema, identities };
        if cached.as_ref() != Some(&fresh)
            && let Err(error) = fresh.store(&package.cache)
        {
            log::warn!("Could not write {}, so the next run will be slower: {error}", package.cache.display());
        }
        Ok((pool, Schema { reply: fresh.schema, identities: fresh.identities }))
    }

    async fn ask_for_schemas(&self) -> Result<(Bytes, Bytes), Refusal> {
        let child = self.start().await?;
        let ask = async |method| match child.call(method, Bytes::new()).await {
            Ok(reply) if !methods::has_errors(method, &reply) => Ok(reply),
            // The early releases of azurerm 4 have no identities.
            Err(Fault::Status(status)) if status.code() == Code::Unimplemented => Ok(Bytes::new()),
            _ => Err(format!("{} gave no schema; a run without `exec` will show why", self.program.display())),
        };
        let schemas = (ask("GetSchema").await?, ask("GetResourceIdentitySchemas").await?);
        *self.spare.lock().await = Some(child);
        Ok(schemas)
    }

    /// Starts a process while the CLI is still loading its configuration. The first call reports a failure to start.
    pub(crate) fn start_ahead(self: &Arc<Self>) {
        let pool = Arc::clone(self);
        tokio::spawn(async move { pool.any().await });
    }

    /// A process for a call that needs no configuration.
    pub(crate) async fn any(&self) -> Result<Arc<Child>, Fault> {
        let mut spare = self.spare.lock().await;
        let in_use = || self.blocks.lock().values().find_map(|it| Some(Arc::clone(&it.configured.get()?.child)));
        match spare.clone().or_else(in_use) {
            Some(child) => Ok(child),
            None => Ok(Arc::clone(spare.insert(self.start().await.map_err(not_started)?))),
        }
    }

    /// The process that has taken this provider block, and never another.
    pub(crate) async fn child_for(&self, block: &Bytes) -> Result<Arc<Child>, Fault> {
        let refused = || Diagnostic::error("Provider not configured", "azurerm has not taken this provider block.");
        let block = self.blocks.lock().get(block).cloned().ok_or_else(refused)?;
        let Configured { child, reply } = self.configured(&block).await?;
        if methods::has_errors("Configure", &reply) {
            return Err(refused().into());
        }
        Ok(child)
    }

    /// Answers `Configure`. The block's earlier process ends before the new one starts, which halves the peak.
    pub(crate) async fn configure(&self, block: Bytes, request: Bytes) -> Result<Bytes, Fault> {
        let block = {
            let mut blocks = self.blocks.lock();
            // A process with calls under way belongs to an alias with the same block. It stays, as it holds their locks.
            let is_idle = |earlier: &Configured| Arc::strong_count(&earlier.child) == 1;
            if blocks.get(&block).and_then(|earlier| earlier.configured.get()).is_some_and(is_idle) {
                blocks.remove(&block);
            }
            Arc::clone(blocks.entry(block).or_insert_with(|| Arc::new(Block { request, configured: OnceCell::new() })))
        };
        Ok(self.configured(&block).await?.reply)
    }

    async fn configured(&self, block: &Block) -> Result<Configured, Fault> {
        let configure = async || {
            let spare = self.spare.lock().await.take();
            let child = match spare {
                Some(child) => child,
                None => self.start().await.map_err(not_started)?,
            };
            let reply = child.call("Configure", block.request.clone()).await?;
            Ok(Configured { child, reply })
        };
        block.configured.get_or_try_init(configure).await.cloned()
    }

    /// Stops the calls of every process, one that is still being configured too. The CLI stops all providers at once.
    pub(crate) async fn stop(&self) {
        let children: Vec<_> = self.started.lock().iter().filter_map(Weak::upgrade).collect();
        futures::future::join_all(children.iter().map(|child| child.call("Stop", Bytes::new()))).await;
    }

    async fn start(&self) -> Result<Arc<Child>, Refusal> {
        let child = Arc::new(Box::pin(Child::start(&self.program, &self.sockets)).await?);
        self.started.lock().push(Arc::downgrade(&child));
        Ok(child)
    }
}

/// The variables, such as `ARM_FIVEPOINTZERO_BETA`, by which one package has the schema of the next major version.
fn betas() -> BTreeMap<String, String> {
    let text = |text: OsString| text.to_string_lossy().into_owned();
    let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
    variables.filter(|(name, _)| name.starts_with("ARM_") && name.ends_with("POINTZERO_BETA")).collect()
}

fn not_started(why: Refusal) -> Diagnostic {
    Diagnostic::error("Could not start azurerm", why.to_string())
}
