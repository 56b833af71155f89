//! The provider's log, kept for each thread, and so for each test.

use std::cell::RefCell;

thread_local!(static LINES: RefCell<String> = RefCell::default());

struct Capture;

impl log::Log for Capture {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("azfix")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            LINES.with_borrow_mut(|lines| *lines += &format!("{}\n", record.args()));
        }
    }

    fn flush(&self) {}
}

/// What has been logged on this thread since the last call.
pub fn take() -> String {
    let _ = log::set_logger(&Capture);
    log::set_max_level(log::LevelFilter::Trace);
    LINES.take()
}
