//! Requests and answers as plain values.

use std::fmt;
use std::time::Duration;

use azure_core::time::{OffsetDateTime, parse_rfc7231};
use reqwest::Method;
use reqwest::header::HeaderMap;
use serde_json::Value as Json;
use url::Url;

#[derive(Clone, Debug)]
pub struct Request {
    pub(super) method: Method,
    pub(super) target: Target,
    pub(super) headers: Vec<(&'static str, String)>,
    pub(super) body: Option<Json>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Target {
    /// Plain text, which is escaped when the URL is made.
    Path { path: String, query: Vec<(&'static str, &'static str)> },
    /// A polling or paging URL from Azure. It may be signed, so it is used unchanged.
    Link(Url),
}

impl Request {
    pub fn get(path: impl ToString, api_version: &'static str) -> Self {
        Self::new(Method::GET, path, api_version, None)
    }

    pub fn put(path: impl ToString, api_version: &'static str, body: Json) -> Self {
        Self::new(Method::PUT, path, api_version, Some(body))
    }

    pub fn patch(path: impl ToString, api_version: &'static str, body: Json) -> Self {
        Self::new(Method::PATCH, path, api_version, Some(body))
    }

    pub fn post(path: impl ToString, api_version: &'static str) -> Self {
        Self::new(Method::POST, path, api_version, None)
    }

    pub fn delete(path: impl ToString, api_version: &'static str) -> Self {
        Self::new(Method::DELETE, path, api_version, None)
    }

    fn new(method: Method, path: impl ToString, api_version: &'static str, body: Option<Json>) -> Self {
        let target = Target::Path { path: path.to_string(), query: vec![("api-version", api_version)] };
        Self { method, target, headers: Vec::new(), body }
    }

    pub(super) fn follow(link: Url) -> Self {
        Self { method: Method::GET, target: Target::Link(link), headers: Vec::new(), body: None }
    }

    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Makes a write fail with 412 if the object no longer has this etag. Without one, it is left as it is.
    pub fn if_match(self, etag: Option<&str>) -> Self {
        match etag.filter(|etag| !etag.is_empty() && etag.chars().all(|c| c.is_ascii_graphic())) {
            // API Management's bodies have it without the quotes that the header needs.
            Some(etag) if etag != "*" && !etag.ends_with('"') => self.header("if-match", format!("\"{etag}\"")),
            Some(etag) => self.header("if-match", etag),
            None => self,
        }
    }

    pub fn flag(mut self, name: &'static str) -> Self {
        if let Target::Path { query, .. } = &mut self.target {
            query.push((name, "true"));
        }
        self
    }

    /// The names in the body and in its `properties`. Deeper names, such as those of tags, may be a user's.
    pub(super) fn members(&self) -> Vec<&str> {
        let objects = self.body.iter().flat_map(|body| [body, &body["properties"]]).filter_map(Json::as_object);
        objects.flat_map(|object| object.keys()).map(String::as_str).filter(|name| *name != "properties").collect()
    }

    /// The same request with its body edited, if it is a PATCH and the edit changes something.
    pub fn patched(&self, edit: impl FnOnce(&mut Json)) -> Option<Self> {
        let mut edited = self.clone();
        edit(edited.body.as_mut().filter(|_| self.method == Method::PATCH)?);
        (edited.body != self.body).then_some(edited)
    }

    /// The same request at this API version, unless it has that version already.
    pub fn at(&self, api_version: &'static str) -> Option<Self> {
        let target = Target::Path { path: self.path().to_owned(), query: vec![("api-version", api_version)] };
        (target != self.target).then(|| Self { target, ..self.clone() })
    }

    /// A GET of what this request is sent to.
    pub fn to_get(&self) -> Self {
        Self { method: Method::GET, target: self.target.clone(), headers: Vec::new(), body: None }
    }

    pub fn path(&self) -> &str {
        match &self.target {
            Target::Path { path, .. } => path,
            Target::Link(url) => url.path(),
        }
    }

    /// The long parameters of a link, among which is its signature.
    pub(super) fn signature(&self) -> Vec<String> {
        let Target::Link(url) = &self.target else { return Vec::new() };
        url.query_pairs().map(|(_, value)| value.into_owned()).filter(|value| value.len() >= 16).collect()
    }

    /// The URL to call, or `None` if it would not be on the `arm` host.
    pub(super) fn url(&self, arm: &Url) -> Option<Url> {
        match &self.target {
            Target::Link(url) => (url.origin() == arm.origin()).then(|| url.clone()),
            Target::Path { path, query } => {
                let mut url = arm.clone();
                url.path_segments_mut().ok()?.pop_if_empty().extend(path.split('/').filter(|step| !step.is_empty()));
                url.query_pairs_mut().extend_pairs(query);
                Some(url)
            }
        }
    }
}

/// Shows no body and no signature.
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path())?;
        match &self.target {
            Target::Path { query, .. } => {
                query.iter().take(1).try_for_each(|(name, value)| write!(f, "?{name}={value}"))
            }
            Target::Link(_) => Ok(()),
        }
    }
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    /// Null if there was none.
    pub body: Json,
    /// The body's length in bytes.
    pub size: usize,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub(super) fn request_id(&self) -> Option<&str> {
        ["x-ms-request-id", "x-ms-correlation-request-id"].iter().find_map(|name| self.header(name))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        parse_retry_after(self.header("retry-after")?)
    }
}

/// ARM gives seconds, and a gateway in front of it may give a date.
pub(super) fn parse_retry_after(value: &str) -> Option<Duration> {
    let until_date = || (parse_rfc7231(value.trim()).ok()? - OffsetDateTime::now_utc()).try_into().ok();
    value.trim().parse().ok().map(Duration::from_secs).or_else(until_date)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arm() -> Url {
        Url::parse("https://arm.test/").unwrap()
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(parse_retry_after("900"), Some(Duration::from_secs(900)));
        let date = azure_core::time::to_rfc7231(&(OffsetDateTime::now_utc() + Duration::from_secs(7200)));
        assert!(parse_retry_after(&date).unwrap() > Duration::from_secs(3600));
        assert_eq!(parse_retry_after("soon"), None);
    }

    #[test]
    fn a_name_stays_text_in_the_url() {
        let url = Request::get("/groups/a b?x=1#%2F\\é", "v").url(&arm()).unwrap();
        assert_eq!(url.as_str(), "https://arm.test/groups/a%20b%3Fx=1%23%252F%5C%C3%A9?api-version=v");
    }

    #[test]
    fn a_link_is_followed_unchanged_and_only_on_the_arm_host() {
        let follow = |link: &str| Request::follow(Url::parse(link).unwrap()).url(&arm()).map(String::from);
        assert_eq!(follow("https://ARM.test:443/op?s=a%2Bb").as_deref(), Some("https://arm.test/op?s=a%2Bb"));
        for foreign in ["https://arm.test.other.test/op", "http://arm.test/op", "https://arm.test:8443/op"] {
            assert_eq!(follow(foreign), None, "{foreign}");
        }
    }
}
