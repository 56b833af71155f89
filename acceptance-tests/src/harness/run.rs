//! The outcome of one CLI command.

use std::fmt;

use serde_json::Value;

use crate::Requests;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub summary: String,
    pub detail: String,
    /// The resource that it is about, or empty.
    pub address: String,
    /// The line of configuration that it points at, or empty.
    pub code: String,
}

impl Diagnostic {
    fn read(json: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().trim().to_owned();
        let (summary, detail) = (text(&json["summary"]), text(&json["detail"]));
        Self { summary, detail, address: text(&json["address"]), code: text(&json["snippet"]["code"]) }
    }

    /// Whether each of `words` is somewhere in the summary or the detail.
    pub fn mentions(&self, words: &[&str]) -> bool {
        words.iter().all(|word| self.summary.contains(word) || self.detail.contains(word))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} [{}] {}",
            self.summary,
            if self.address.is_empty() { &self.code } else { &self.address },
            self.detail
        )
    }
}

/// A command that has ended. Diagnostics are there only if it was given `-json`, as all but raw ones are.
#[derive(Clone)]
pub struct Run {
    pub command: String,
    /// None if a signal ended it.
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub errors: Vec<Diagnostic>,
    /// Without the one about development overrides.
    pub warnings: Vec<Diagnostic>,
    /// All that the providers sent meanwhile.
    pub requests: Requests,
    /// The writes among them.
    pub writes: Requests,
    /// The providers' debug log.
    pub log: String,
}

impl Run {
    pub(super) fn new(
        command: String,
        exit_code: Option<i32>,
        [stdout, stderr, log]: [String; 3],
        requests: Requests,
    ) -> Self {
        let writes = requests.writes();
        let mut run =
            Self { command, exit_code, stdout, stderr, errors: vec![], warnings: vec![], requests, writes, log };
        for message in run.messages() {
            // `validate` prints one document with a list; the others print a message for each.
            for json in message["diagnostics"].as_array().into_iter().flatten().chain(message.get("diagnostic")) {
                match Diagnostic::read(json) {
                    error if json["severity"] == "error" => run.errors.push(error),
                    warning if warning.summary.contains("development overrides") => {}
                    warning => run.warnings.push(warning),
                }
            }
        }
        run
    }

    /// The JSON documents on standard output.
    pub fn messages(&self) -> Vec<Value> {
        match serde_json::from_str(&self.stdout) {
            Ok(document) => vec![document],
            Err(_) => self.stdout.lines().filter_map(|line| serde_json::from_str(line).ok()).collect(),
        }
    }

    pub fn succeeded(&self) -> bool {
        self.exit_code == Some(0)
    }

    #[track_caller]
    pub fn assert_success(self) -> Self {
        assert!(self.succeeded(), "expected success, but {self}");
        self
    }

    /// Asserts that it failed with one error that mentions all of `words`, and gives that error.
    #[track_caller]
    pub fn assert_error(&self, words: &[&str]) -> Diagnostic {
        match self.errors.iter().find(|error| error.mentions(words)) {
            Some(error) if !self.succeeded() => error.clone(),
            _ => panic!("expected an error that mentions {words:?}, but {self}"),
        }
    }

    /// Like [`assert_error`](Self::assert_error), among the errors about one resource.
    #[track_caller]
    pub fn assert_error_on(&self, address: &str, words: &[&str]) -> Diagnostic {
        self.about(&self.errors, address, words)
    }

    #[track_caller]
    pub fn assert_warning_on(&self, address: &str, words: &[&str]) -> Diagnostic {
        self.about(&self.warnings, address, words)
    }

    #[track_caller]
    fn about(&self, diagnostics: &[Diagnostic], address: &str, words: &[&str]) -> Diagnostic {
        match diagnostics.iter().find(|it| it.address == address && it.mentions(words)) {
            Some(diagnostic) => diagnostic.clone(),
            None => panic!("expected a diagnostic on {address} that mentions {words:?}, but {self}"),
        }
    }

    #[track_caller]
    pub fn assert_warning(&self, words: &[&str]) -> Diagnostic {
        match self.warnings.iter().find(|warning| warning.mentions(words)) {
            Some(warning) => warning.clone(),
            None => panic!("expected a warning that mentions {words:?}, but {self}"),
        }
    }

    #[track_caller]
    pub fn assert_no_warnings(&self) {
        assert!(self.warnings.is_empty(), "expected no warnings, but {self}");
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.exit_code {
            Some(code) => writeln!(f, "`{}` exited with {code}", self.command)?,
            None => writeln!(f, "`{}` was ended by a signal", self.command)?,
        }
        self.errors.iter().try_for_each(|error| writeln!(f, "Error: {error}"))?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}"))?;
        if self.messages().is_empty() {
            f.write_str(&self.stdout)?;
        }
        let last = Requests(self.requests[self.requests.len().saturating_sub(30)..].into());
        write!(f, "{}The last requests:\n{last}", self.stderr)
    }
}
