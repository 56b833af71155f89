//! Errors and warnings for the user.

use derive_more::{Deref, DerefMut, IntoIterator};

use super::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub summary: String,
    pub detail: String,
    /// The attribute at fault. Empty for the resource as a whole.
    pub path: Path,
    /// Whether going on would do harm, rather than only fail. Under `exec`, other refusals become warnings.
    pub prevents_harm: bool,
}

impl Diagnostic {
    pub fn error(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        let (summary, detail) = (summary.into(), detail.into());
        Self { severity: Severity::Error, summary, detail, path: Path::default(), prevents_harm: false }
    }

    pub fn warning(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(summary, detail) }
    }

    fn invalid(path: Path, problem: &str) -> Self {
        Self::error(format!("Invalid {path}"), format!("`{path}` {problem}")).at(path)
    }

    pub fn at(self, path: impl Into<Path>) -> Self {
        Self { path: path.into(), ..self }
    }
}

/// Everything that one pass found, so that a user can fix it all at once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deref, DerefMut, IntoIterator)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    /// Refuses an argument. `problem` continues a sentence that begins with the argument's name.
    pub fn error(&mut self, path: impl Into<Path>, problem: impl AsRef<str>) {
        self.push(Diagnostic::invalid(path.into(), problem.as_ref()));
    }

    /// Like [`error`](Self::error), where going on would do harm.
    pub fn harmful(&mut self, path: impl Into<Path>, problem: impl AsRef<str>) {
        self.push(Diagnostic { prevents_harm: true, ..Diagnostic::invalid(path.into(), problem.as_ref()) });
    }

    /// Like [`error`](Self::error), where Azure is only reported to refuse it.
    pub fn warn(&mut self, path: impl Into<Path>, problem: impl AsRef<str>) {
        let path = path.into();
        self.push(
            Diagnostic::warning(format!("Azure may refuse {path}"), format!("`{path}` {}", problem.as_ref())).at(path),
        );
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// `Ok` unless there is an error. Warnings alone are dropped.
    pub fn into_result(self) -> Result<(), Diagnostics> {
        if self.has_errors() { Err(self) } else { Ok(()) }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}
