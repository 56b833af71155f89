//! One CLI process: its output, the requests made meanwhile, signals, and its end.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::context::Subscription;
use super::{Run, arm};
use crate::{Request, Requests};

/// How long a command against the simulator may run before it counts as a hang.
const PATIENCE: Duration = Duration::from_secs(600);

/// Nothing can listen on port 0, so whatever is sent to this proxy is refused.
const REFUSING_PROXY: &str = "http://127.0.0.1:0";

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The variables that keep a process away from the network and from the user's files. `PATH` holds only `home`, so
/// that no provider finds the user's `az`.
pub fn isolation(home: &Path) -> Vec<(String, String)> {
    let groups: [(&[&str], &str); 4] = [
        (&["HOME", "USERPROFILE", "APPDATA", "PATH"], &home.to_string_lossy()),
        (&["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], REFUSING_PROXY),
        (&["NO_PROXY", "no_proxy"], "127.0.0.1,localhost"),
        (&["CHECKPOINT_DISABLE"], "1"),
    ];
    let mut variables = Vec::new();
    for (names, value) in groups {
        variables.extend(names.iter().map(|&name| (name.to_owned(), value.to_owned())));
    }
    // Windows cannot open a socket without it.
    variables.extend(std::env::var("SYSTEMROOT").map(|value| ("SYSTEMROOT".into(), value)));
    variables
}

/// Passes the user's Ctrl-C on to every command that is waited for, now or later.
pub fn interrupt_all() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// A command in the background. Dropping it unfinished kills it, with its providers.
pub struct Running {
    child: Child,
    command: String,
    output: TempDir,
    subscription: Subscription,
    requests_before: usize,
}

impl Running {
    pub(super) fn start(mut command: Command, subscription: Subscription) -> Self {
        let output = tempfile::tempdir().expect("no temporary directory");
        let file = |name| File::create(output.path().join(name)).expect("no temporary file");
        command.stdin(Stdio::null()).stdout(file("stdout")).stderr(file("stderr"));
        command.env("TF_LOG_PATH", output.path().join("log"));
        // In a group of its own it can be signalled as a terminal would, and gets no signal twice.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let requests_before = match &subscription {
            Subscription::Simulated(simulator) => simulator.request_count(),
            Subscription::Sandbox(_) => 0,
        };
        let child =
            command.spawn().unwrap_or_else(|error| panic!("{:?} did not start: {error}", command.get_program()));
        let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
        Self { child, command: arguments.join(" "), output, subscription, requests_before }
    }

    /// Sends SIGINT to the CLI and its providers, as Ctrl-C does.
    #[cfg(unix)]
    pub fn interrupt(&self) {
        self.signal(rustix::process::Signal::INT).expect("the command has already ended");
    }

    /// Sends SIGTERM to the CLI and its providers, as a CI runner does.
    #[cfg(unix)]
    pub fn terminate(&self) {
        self.signal(rustix::process::Signal::TERM).expect("the command has already ended");
    }

    #[cfg(unix)]
    fn signal(&self, signal: rustix::process::Signal) -> rustix::io::Result<()> {
        rustix::process::kill_process_group(rustix::process::Pid::from_child(&self.child), signal)
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The providers' debug log so far.
    pub fn log(&self) -> String {
        fs::read_to_string(self.output.path().join("log")).unwrap_or_default()
    }

    /// Returns the moment that it ends, with no deadline, so that it can be timed.
    pub fn block(&mut self) {
        self.child.wait().expect("the command could not be waited for");
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    /// Waits for its end, however it ends.
    pub fn wait(mut self) -> Run {
        let deadline = matches!(self.subscription, Subscription::Simulated(_)).then(|| Instant::now() + PATIENCE);
        let mut is_told = false;
        while self.is_running() && deadline.is_none_or(|deadline| Instant::now() < deadline) {
            if !is_told && is_interrupted() {
                // On Windows the console has told it already.
                #[cfg(unix)]
                let _ = self.signal(rustix::process::Signal::INT);
                is_told = true;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        let hung = self.is_running();
        self.kill();
        let exit_code = self.child.wait().ok().and_then(|status| status.code());
        let texts = ["stdout", "stderr", "log"]
            .map(|name| fs::read_to_string(self.output.path().join(name)).unwrap_or_default());
        let requests = match &self.subscription {
            Subscription::Simulated(simulator) => {
                let is_providers = |request: &Request| request.header("user-agent") != Some(arm::USER_AGENT);
                simulator.requests_after(self.requests_before).0.into_iter().filter(is_providers).collect()
            }
            Subscription::Sandbox(_) => texts[2].lines().filter_map(logged_request).collect(),
        };
        let run = Run::new(self.command.clone(), exit_code, texts, Requests(requests));
        assert!(!hung, "it hung for {PATIENCE:?}: {run}");
        run
    }

    fn kill(&mut self) {
        if self.is_running() {
            #[cfg(unix)]
            let _ = self.signal(rustix::process::Signal::KILL);
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Reads `... ARM PUT /subscriptions/...?api-version=... -> 201`, which the CLI may follow with `: fields`.
fn logged_request(line: &str) -> Option<Request> {
    let (method, rest) = line.split_once(" ARM ")?.1.split_once(' ')?;
    let (target, outcome) = rest.split_once(" -> ").filter(|(target, _)| target.starts_with('/'))?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    let status = outcome.get(..3).and_then(|digits| digits.parse().ok()).unwrap_or(0);
    Some(Request { query: query.into(), status, ..Request::new(method, &path, Value::Null) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_request_is_read_from_the_debug_log() {
        let line = "2026-01-02T03:04:05.678Z [DEBUG] provider.terraform-provider-azfix: \
                    ARM PUT /subscriptions/s/resourceGroups/a%20b?api-version=1 -> 201: timestamp=now";
        let request = super::logged_request(line).unwrap();
        assert_eq!(request.to_string(), "PUT /subscriptions/s/resourceGroups/a b -> 201");
        assert_eq!(request.parameter("api-version").unwrap(), "1");
    }
}
