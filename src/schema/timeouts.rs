//! The `timeouts` block.

use std::time::Duration;

use derive_more::Display;

use super::{Field, Shape, check};
use crate::value::Value;

/// How long a read may take unless `timeouts` says otherwise.
pub const READ: Duration = Duration::from_secs(5 * 60);

/// Displayed as a key of the block, and as a verb in messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
#[display(rename_all = "lowercase")]
pub enum Operation {
    Create,
    Read,
    Update,
    Delete,
}

impl Operation {
    /// That of an apply, by which of its two values is null.
    pub fn of(is_prior_null: bool, is_planned_null: bool) -> Self {
        match (is_prior_null, is_planned_null) {
            (true, _) => Self::Create,
            (false, false) => Self::Update,
            (false, true) => Self::Delete,
        }
    }
}

/// The block, with a key for each of these operations.
pub fn field(operations: &'static [&'static str]) -> Field {
    let description = "How long each operation may take, retries and waits included.";
    Field::new("timeouts", description, Shape::Timeouts(operations), Value::Null)
        .check(check::string("a duration such as `90s`, `45m` or `1h30m`", |text| parse(text).is_some()))
}

/// The time that `resource` allows for an operation.
pub fn allowed(resource: &Value, operation: Operation, default: Duration) -> Duration {
    parse(resource["timeouts"].get(&operation.to_string()).text()).unwrap_or(default)
}

/// Parses a positive duration in Go's notation, which azurerm takes.
fn parse(text: &str) -> Option<Duration> {
    const LONGEST: f64 = 290.0 * 365.0 * 86_400.0;
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix('+').unwrap_or(text);
    let mut seconds = 0.0;
    while !rest.is_empty() {
        let (amount, tail) = rest.split_at(rest.find(|c| !is_digit(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_digit).unwrap_or(tail.len()));
        let unit = match unit {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "us" | "µs" | "μs" => 1e-6,
            "ns" => 1e-9,
            _ => return None,
        };
        seconds += amount.parse::<f64>().ok()? * unit;
        rest = tail;
    }
    (seconds > 0.0 && seconds < LONGEST).then(|| Duration::from_secs_f64(seconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_go_reads_them() {
        assert_eq!(parse("1h30m"), Some(Duration::from_secs(5400)));
        assert_eq!(parse("1.5s"), Some(Duration::from_millis(1500)));
        assert_eq!(parse("2000000µs"), Some(Duration::from_secs(2)));
        for bad in ["", "30", "m", "-5m", "0s", "1d", "5 m", "1.2.3s", "99999999999999999999h"] {
            assert_eq!(parse(bad), None, "{bad}");
        }
    }
}
