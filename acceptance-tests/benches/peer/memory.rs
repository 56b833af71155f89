//! The peak memory of a provider, from Linux's `/proc`.

use std::fs;
use std::time::Duration;

use crate::contender::Contender;

/// The most that any one process of the provider has resident during a plan, in bytes. Terraform starts several.
/// Under `exec` it is that of the front, since azurerm is then no child of Terraform.
pub fn peak_in_plan(contender: &Contender) -> Option<u64> {
    let mut plan = contender.tf.start(&["plan"]);
    let mut peak = None;
    while plan.is_running() {
        let processes = fs::read_dir("/proc").ok()?.flatten();
        let statuses = processes.filter_map(|process| fs::read_to_string(process.path().join("status")).ok());
        peak = peak.max(statuses.filter_map(|status| high_water_mark(&status, plan.id())).max());
        std::thread::sleep(Duration::from_millis(1));
    }
    plan.wait().assert_success();
    peak
}

/// Of a provider that is a child of `parent`. The kernel keeps the mark, so sampling misses only the last moment.
fn high_water_mark(status: &str, parent: u32) -> Option<u64> {
    let field = |name| status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    // Until it runs the provider, a child shows Terraform's name and memory.
    let is_provider = field("PPid:")? == parent.to_string() && field("Name:")?.starts_with("terraform-prov");
    Some(field("VmHWM:").filter(|_| is_provider)?.parse::<u64>().ok()? * 1024)
}
