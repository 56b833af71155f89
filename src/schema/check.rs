//! Checks of single values. They refuse only what Azure would refuse or silently ignore.

use std::ops::RangeInclusive;
use std::sync::Arc;

use regex_lite::Regex;

use crate::id::{self, ResourceType};
use crate::value::Value;

#[derive(Clone)]
pub struct Check {
    /// Completes "must be ...", in errors and on the reference page.
    pub expects: String,
    test: Arc<dyn Fn(&Value) -> bool + Send + Sync>,
}

impl Check {
    pub fn passes(&self, value: &Value) -> bool {
        (self.test)(value)
    }
}

pub fn string(expects: impl Into<String>, test: impl Fn(&str) -> bool + Send + Sync + 'static) -> Check {
    Check { expects: expects.into(), test: Arc::new(move |value| value.as_str().is_some_and(&test)) }
}

pub fn number(expects: impl Into<String>, test: impl Fn(i64) -> bool + Send + Sync + 'static) -> Check {
    Check { expects: expects.into(), test: Arc::new(move |value| value.as_int().is_some_and(&test)) }
}

/// The whole text must match `pattern`.
pub fn matches(expects: &str, pattern: &'static str) -> Check {
    string(expects, move |text| Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|regex| regex.is_match(text)))
}

pub fn between(range: RangeInclusive<i64>) -> Check {
    number(format!("from {} to {}", range.start(), range.end()), move |number| range.contains(&number))
}

pub fn at_least(least: i64) -> Check {
    number(format!("at least {least}"), move |number| number >= least)
}

pub fn among(numbers: &'static [i64]) -> Check {
    let listed: Vec<String> = numbers.iter().map(i64::to_string).collect();
    number(format!("one of {}", listed.join(", ")), |number| numbers.contains(&number))
}

pub fn length(range: RangeInclusive<usize>) -> Check {
    let expects = format!("{} to {} characters long", range.start(), range.end());
    string(expects, move |text| range.contains(&text.chars().count()))
}

pub fn not_blank() -> Check {
    string("more than white space", |text| !text.trim().is_empty())
}

/// A name that becomes part of an ID.
pub fn segment() -> Check {
    string("a name without `/`", id::is_segment)
}

pub fn id_of(kind: ResourceType) -> Check {
    string(format!("an ID of the form `{}`", kind.pattern()), move |text| kind.parse(text).is_some())
}

pub fn any_id() -> Check {
    string("an ID of the form `/subscriptions/.../providers/NAMESPACE/TYPE/NAME`", id::is_resource_id)
}

pub fn ip_address() -> Check {
    string("an IP address", |text| text.parse::<std::net::IpAddr>().is_ok())
}

pub fn http_url() -> Check {
    string("an http or https URL", |text| {
        url::Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
    })
}

pub fn guid() -> Check {
    string("a GUID", |text| text.len() == 36 && uuid::Uuid::try_parse(text).is_ok())
}
