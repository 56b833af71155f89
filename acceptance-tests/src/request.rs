//! One request to Azure, as the simulator saw it or as the provider logged it.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

/// A request and the status it got. From the provider's log there are no headers and no body.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: String,
    /// Percent-decoded, in the letter case it was sent in.
    pub path: String,
    /// As sent, without the `?`.
    pub query: String,
    /// Names are in lower case.
    pub headers: BTreeMap<String, String>,
    /// JSON, or a form as an object of strings, or null.
    pub body: Value,
    /// 0 while the request is unanswered, and when the connection was dropped.
    pub status: u16,
    /// Whether the simulator began a long operation for it.
    pub began_operation: bool,
}

impl Request {
    pub(crate) fn new(method: &str, path: &str, body: Value) -> Self {
        Self { method: method.into(), path: path.into(), body, ..Self::default() }
    }

    /// Whether the method is one of `methods` (`"PUT"`, `"PUT|PATCH"`, `"*"`) and the path ends with `pattern`.
    ///
    /// Patterns ignore case, and `*` stands for one segment. So `privateEndpoints/*` is any endpoint but not its zone
    /// group, a whole ID is that object, and `*` is everything.
    pub fn is(&self, methods: &str, pattern: &str) -> bool {
        let has_method = methods.split('|').any(|method| method == "*" || method == self.method);
        let mut segments = self.path.rsplit('/');
        let is_next = |wanted: &str| match segments.next() {
            Some(segment) => wanted == "*" || wanted.eq_ignore_ascii_case(segment),
            None => false,
        };
        has_method && pattern.rsplit('/').all(is_next)
    }

    /// Whether it asks ARM to change something. Sign-in, `listKeys` and `listSecrets` are POSTs that do not.
    pub fn is_write(&self) -> bool {
        self.path.to_lowercase().starts_with("/subscriptions/")
            && !self.is("GET|HEAD", "*")
            && !self.is("POST", "listKeys")
            && !self.is("POST", "listSecrets")
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = url::form_urlencoded::parse(self.query.as_bytes());
        pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.into_owned())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(&name.to_lowercase()).map(String::as_str)
    }
}

/// `PUT privateEndpoints/db -> 201`
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let after_provider = self.path.split_once("/providers/").and_then(|(_, rest)| rest.split_once('/'));
        let path = after_provider.map_or(self.path.as_str(), |(_, rest)| rest);
        write!(f, "{} {path} -> {}", self.method, self.status)
    }
}

/// Requests in the order they arrived.
#[derive(Clone, Default)]
pub struct Requests(pub Vec<Request>);

impl Requests {
    /// Those for which [`Request::is`] holds.
    pub fn matching(&self, methods: &str, pattern: &str) -> Self {
        Self(self.iter().filter(|request| request.is(methods, pattern)).cloned().collect())
    }

    /// Those for the object itself and for all that is under it.
    pub fn under(&self, id: &str) -> Self {
        let prefix = format!("{id}/").to_lowercase();
        let is_under = |request: &&Request| format!("{}/", request.path).to_lowercase().starts_with(&prefix);
        Self(self.iter().filter(is_under).cloned().collect())
    }

    pub fn writes(&self) -> Self {
        Self(self.iter().filter(|request| request.is_write()).cloned().collect())
    }

    /// The one request that matches.
    #[track_caller]
    pub fn only(&self, methods: &str, pattern: &str) -> Request {
        let mut found = self.matching(methods, pattern).0;
        assert!(found.len() == 1, "expected one {methods} {pattern}, found {} in:\n{self}", found.len());
        found.remove(0)
    }

    /// Asserts that these are all the requests, in order, each written as `"METHOD pattern"`.
    #[track_caller]
    pub fn assert_are(&self, expected: &[&str]) {
        let matches = |(request, wanted): (&Request, &&str)| {
            wanted.split_once(' ').is_some_and(|(methods, pattern)| request.is(methods, pattern))
        };
        let equal = self.len() == expected.len() && self.iter().zip(expected).all(matches);
        assert!(equal, "expected requests:\n  {}\nactual requests:\n{self}", expected.join("\n  "));
    }

    #[track_caller]
    pub fn assert_none(&self) {
        assert!(self.is_empty(), "expected no requests, found:\n{self}");
    }
}

impl std::ops::Deref for Requests {
    type Target = [Request];

    fn deref(&self) -> &[Request] {
        &self.0
    }
}

impl fmt::Display for Requests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|request| writeln!(f, "  {request}"))
    }
}

impl fmt::Debug for Requests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
