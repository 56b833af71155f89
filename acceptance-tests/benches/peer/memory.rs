//! The peak memory of a provider, from Linux's `/proc`.

use std::fs;
use std::time::Duration;

use acceptance_tests::harness::Running;

use crate::contender::Contender;

/// The most that any one process of the provider has resident during a plan, in bytes. Terraform starts several.
/// Under `exec` it is that of the front, since azurerm is then no child of Terraform.
pub fn peak_in_plan(contender: &Contender) -> Option<u64> {
    peak(contender.tf.start(&["plan"]), Duration::from_millis(1), |cli, all| {
        // Until it runs the provider, a child shows Terraform's name and memory.
        let providers = all.iter().filter(|it| it.parent == cli && it.name.starts_with("terraform-prov"));
        providers.map(|it| it.high_water_mark).max()
    })
}

/// The most that the CLI and all its descendants have resident at one time, in bytes.
pub fn peak_of_run(run: Running) -> Option<u64> {
    peak(run, Duration::from_millis(20), |cli, all| Some(resident_with_descendants(cli, all)))
}

fn resident_with_descendants(id: u64, all: &[Process]) -> u64 {
    let own = all.iter().filter(|it| it.id == id).map(|it| it.resident);
    own.chain(all.iter().filter(|it| it.parent == id).map(|it| resident_with_descendants(it.id, all))).sum()
}

fn peak(mut run: Running, pause: Duration, measure: fn(u64, &[Process]) -> Option<u64>) -> Option<u64> {
    let mut peak = None;
    while run.is_running() {
        let folders = fs::read_dir("/proc").ok()?.flatten();
        let all: Vec<_> =
            folders.filter_map(|it| Process::read(&fs::read_to_string(it.path().join("status")).ok()?)).collect();
        peak = peak.max(measure(run.id().into(), &all));
        std::thread::sleep(pause);
    }
    run.wait().assert_success();
    peak
}

struct Process {
    id: u64,
    parent: u64,
    name: String,
    resident: u64,
    /// The kernel keeps it, so sampling misses only the last moment.
    high_water_mark: u64,
}

impl Process {
    fn read(status: &str) -> Option<Self> {
        let field = |name| status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
        let number = |name| field(name)?.parse::<u64>().ok();
        Some(Self {
            id: number("Pid:")?,
            parent: number("PPid:")?,
            name: field("Name:")?.into(),
            resident: number("VmRSS:")? * 1024,
            high_water_mark: number("VmHWM:")? * 1024,
        })
    }
}
