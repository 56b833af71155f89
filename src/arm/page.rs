//! One page of a list.

use serde_json::Value as Json;
use url::Url;

use super::Request;

pub struct Page {
    pub items: Vec<Json>,
    pub next: Option<Request>,
}

impl Page {
    /// `None` if the link to the next page is not a URL.
    pub fn of(mut body: Json) -> Option<Self> {
        let next = match body["nextLink"].as_str().filter(|link| !link.is_empty()) {
            Some(link) => Some(Request::follow(Url::parse(link).ok()?)),
            None => None,
        };
        let items = body.get_mut("value").and_then(Json::as_array_mut).map(std::mem::take).unwrap_or_default();
        Some(Self { items, next })
    }
}
