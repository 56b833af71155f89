//! One provider with a simulator of its own and some endpoints.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use acceptance_tests::declare::{external_endpoint, private_endpoint, profile};
use acceptance_tests::harness::{Run, Tool};
use acceptance_tests::{Simulator, Workspace};
use serde_json::json;

pub const CLI: Tool = Tool::TERRAFORM_1_15;

pub struct Contenders {
    pub azfix: PathBuf,
    pub azurerm: Tool,
}

pub struct Contender {
    pub azure: Simulator,
    pub tf: Workspace,
    pub binary: PathBuf,
    /// How many resource groups the private endpoints are dealt out to.
    pub resource_groups: usize,
    prefix: &'static str,
}

/// A command that has succeeded.
pub struct Timed {
    pub time: Duration,
    /// To ARM, so without sign-in.
    pub requests: usize,
    pub writes: usize,
}

impl Contenders {
    pub fn azfix(&self) -> Contender {
        let mut contender = Contender::new(self.azfix.clone(), "azfix_");
        contender.tf.use_provider(&self.azfix);
        contender
    }

    pub fn azurerm(&self) -> Contender {
        let mut contender = Contender::new(self.azurerm.path(), "azurerm_");
        contender.tf.use_azurerm(self.azurerm).without_azfix();
        contender
    }

    pub fn both(&self) -> [Contender; 2] {
        [self.azurerm(), self.azfix()]
    }

    /// Two folders in which `init` has installed azurerm. Commands in the second run under `exec`.
    pub fn without_and_with_exec(&self) -> [Contender; 2] {
        let mut both = [self.azurerm.path(), self.azfix.clone()].map(|binary| Contender::new(binary, "azurerm_"));
        for contender in &mut both {
            contender.tf.mirror_azurerm().init();
        }
        both[1].tf.use_provider(&self.azfix).with_exec();
        both
    }
}

impl Contender {
    fn new(binary: PathBuf, prefix: &'static str) -> Self {
        let azure = Simulator::start_with(|it| it.polls = 0);
        let mut tf = azure.workspace();
        tf.use_cli(CLI).unset_env("TF_LOG_PROVIDER").env("TF_LOG", "off");
        Self { azure, tf, binary, resource_groups: 1, prefix }
    }

    /// Declares `count` endpoints in one subnet, each to a storage account of its own.
    pub fn declare(&mut self, count: usize, has_zone_group: bool) {
        let (azure, it) = (&self.azure, self.azure.prerequisites());
        azure.put(&self.subnet(), json!({"properties": {"addressPrefix": "10.0.16.0/20"}}));
        let target = azure.id("Microsoft.Storage/storageAccounts/target");
        (0..count).for_each(|n| azure.put(&format!("{target}{n}"), json!({"location": it.location})));
        let (group, groups) = (&it.resource_group_name, self.resource_groups);
        (0..groups).for_each(|n| azure.put(&format!("{}{n}", it.resource_group_id), json!({"location": it.location})));
        let endpoint = private_endpoint("all")
            .and(format!(r#"resource_group_name = "{group}${{count.index % {groups}}}""#))
            .and(format!("count = {count}"))
            .and(r#"name = "endpoint${count.index}""#)
            .and(format!("subnet_id = {:?}", self.subnet()))
            .target(&format!(r#""{target}${{count.index}}""#), "blob");
        let endpoint = if has_zone_group { endpoint.in_dns("dns") } else { endpoint };
        self.tf.config(endpoint.to_string().replace("azfix_", self.prefix));
    }

    pub fn subnet(&self) -> String {
        format!("{}/subnets/large", self.azure.prerequisites().virtual_network_id)
    }

    /// Has the provider create the endpoints, as fast as it will, and plan once to warm the caches.
    pub fn populate(&mut self, count: usize, has_zone_group: bool) {
        self.declare(count, has_zone_group);
        self.time(&["apply", "-auto-approve", "-parallelism=100"]);
        self.plan();
    }

    /// Has the provider create a Traffic Manager profile with this many endpoints.
    pub fn populate_profile(&mut self, count: usize) {
        let site = profile("site");
        let endpoints = external_endpoint("all", &site)
            .and(format!("count = {count}"))
            .and(r#"name = "endpoint${count.index}""#)
            .and(r#"target = "host${count.index}.example.com""#)
            .and("priority = count.index + 1");
        self.tf.config(format!("{site}{endpoints}").replace("azfix_", self.prefix));
        self.time(&["apply", "-auto-approve"]);
    }

    /// A plan with refresh, which must be empty.
    pub fn plan(&self) -> Timed {
        self.azure.refill_reads();
        self.time(&["plan", "-detailed-exitcode"])
    }

    pub fn time(&self, arguments: &[&str]) -> Timed {
        let start = Instant::now();
        let mut running = self.tf.start(arguments);
        running.block();
        let time = start.elapsed();
        let Run { requests, writes, .. } = running.wait().assert_success();
        let to_arm = requests.iter().filter(|request| request.path.starts_with("/subscriptions/"));
        Timed { time, requests: to_arm.count(), writes: writes.len() }
    }
}

/// The median run of each, out of `rounds` that they take in turns.
pub fn medians<T, const N: usize>(rounds: usize, each: &[T; N], run: impl Fn(&T) -> Timed) -> [Timed; N] {
    let mut runs = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        runs.iter_mut().zip(each).for_each(|(runs, it)| runs.push(run(it)));
    }
    runs.map(|mut runs| {
        runs.sort_by_key(|run| run.time);
        runs.swap_remove(rounds / 2)
    })
}

pub fn seconds(runs: &[Timed; 2]) -> [f64; 2] {
    runs.each_ref().map(|run| run.time.as_secs_f64())
}
