//! What a portable scenario is given: a subscription, real or simulated, with the prerequisites in it.

use super::{Arm, Workspace};
use crate::simulator::TENANT_ID;
use crate::{Prerequisites, Simulator};

pub struct Context {
    pub prerequisites: Prerequisites,
    /// For reading what was stored, and for playing the portal.
    pub arm: Arm,
    subscription: Subscription,
}

/// How a workspace reaches Azure, and so where it learns of the provider's requests.
#[derive(Clone)]
pub(super) enum Subscription {
    /// From the simulator's log.
    Simulated(Simulator),
    /// From the provider's debug log. These variables sign in, and the workspace destroys its objects when dropped.
    Sandbox(Vec<(String, String)>),
}

impl Context {
    pub fn simulated(simulator: &Simulator) -> Self {
        let subscription = Subscription::Simulated(simulator.clone());
        Self { prerequisites: simulator.prerequisites().clone(), arm: simulator.arm(), subscription }
    }

    /// Each CLI run gets `environment` and the harness's `TF_` variables. Nothing keeps it on loopback, since it needs
    /// the user's own proxy, home and `PATH` to sign in.
    pub fn sandbox(prerequisites: Prerequisites, arm: Arm, environment: Vec<(String, String)>) -> Self {
        Self { prerequisites, arm, subscription: Subscription::Sandbox(environment) }
    }

    pub fn workspace(&self) -> Workspace {
        Workspace::new(self.subscription.clone(), &self.prerequisites)
    }

    /// The ID of `path`, such as `Microsoft.Network/privateEndpoints/db`, in the prerequisites' resource group.
    pub fn id(&self, path: &str) -> String {
        self.prerequisites.id(path)
    }

    /// `{stem}-{suffix}`, which is `"{stem}-${var.suffix}"` in a configuration.
    pub fn name(&self, stem: &str) -> String {
        format!("{stem}-{}", self.prerequisites.suffix)
    }
}

impl Simulator {
    /// An empty workspace whose providers reach this simulator.
    pub fn workspace(&self) -> Workspace {
        Workspace::new(Subscription::Simulated(self.clone()), self.prerequisites())
    }

    /// A client that reaches this simulator over HTTPS. Unlike [`Simulator::get`], it is logged and meets faults.
    pub fn arm(&self) -> Arm {
        let simulator = self.clone();
        Arm::new(&format!("https://{}", self.host()), Some(self.ca_file()), move || simulator.issue_token(TENANT_ID))
            .expect("a client for the simulator could not be built")
    }
}
