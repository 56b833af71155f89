//! Refreshing many resources of one type from one list.
//!
//! A list can lag in both directions, and may be forbidden. So a snapshot only ever spares a GET: whatever it lacks,
//! and whatever `read.rs` has a doubt about, is read singly.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Context;
use crate::arm::{Page, Request};
use crate::schema::{Address, lens};
use crate::value::Json;

/// The refresh of a scope that fetches its first page. Fewer are as quick one by one.
const FIRST_PAGE_AT: u32 = 5;
/// How many more refreshes earn another page, so that a few resources among thousands do not pay for the whole list.
const REFRESHES_PER_PAGE: u32 = 4;
const LIFETIME: Duration = Duration::from_secs(30);
/// The other refreshes of the type wait for a page, so it gets one try, and not long.
const PAGE_PATIENCE: Duration = Duration::from_secs(10);

/// By resource type and subscription. Each is locked while a page is fetched, so that parallel refreshes share it.
#[derive(Default)]
pub(super) struct Snapshots(Mutex<HashMap<String, Arc<tokio::sync::Mutex<Snapshot>>>>);

struct Snapshot {
    /// How many writes the process had begun or ended when it was started.
    writes: u64,
    started: Instant,
    /// Each listed object's JSON, by its ID in lower case. As text, it takes a fraction of the memory.
    bodies: HashMap<String, String>,
    /// By their paths in lower case.
    scopes: HashMap<String, Scope>,
}

/// One list, and the demand for it.
#[derive(Default)]
struct Scope {
    refreshes: u32,
    pages: u32,
    next: Next,
}

#[derive(Default)]
enum Next {
    #[default]
    FirstPage,
    Page(Request),
    /// It has been read to its end.
    End,
    /// It has failed, and is not tried again.
    Unusable,
}

impl Snapshots {
    /// The object's JSON, if a snapshot has it or is now worth fetching.
    pub(super) async fn find(&self, cx: &Context<'_>) -> Option<Json> {
        let lists = lists_of(cx);
        let key = lists.first()?.to_lowercase();
        let shared = self.0.lock().entry(key).or_insert_with(|| Arc::new(Snapshot::new(cx).into())).clone();
        let mut snapshot = shared.lock().await;
        snapshot.drop_if_outdated(cx);

        let id = cx.id.object.to_string().to_lowercase();
        for path in &lists {
            snapshot.scopes.entry(path.to_lowercase()).or_default().refreshes += 1;
        }
        while !snapshot.bodies.contains_key(&id) {
            let path = snapshot.list_to_continue(&lists)?;
            snapshot.fetch_page(cx, path).await;
        }
        let is_current = snapshot.writes == cx.engine.locks.writes();
        serde_json::from_str(snapshot.bodies.get(&id).filter(|_| is_current)?).ok()
    }
}

/// The paths at which the object is listed, the widest first.
fn lists_of(cx: &Context<'_>) -> Vec<String> {
    let id = &cx.id.object;
    let collection = format!("providers/{}/{}", id.kind.namespace, id.kind.levels.concat());
    match cx.resource.address {
        Address::InGroup => vec![
            format!("/subscriptions/{}/{collection}", id.subscription),
            format!("/subscriptions/{}/resourceGroups/{}/{collection}", id.subscription, id.group),
        ],
        Address::InParent { .. } => vec![id.outermost().to_string()],
        Address::Slice(_) => Vec::new(),
    }
}

impl Snapshot {
    fn new(cx: &Context<'_>) -> Self {
        let (bodies, scopes) = Default::default();
        Self { writes: cx.engine.locks.writes(), started: Instant::now(), bodies, scopes }
    }

    /// After a write it starts from nothing. If it has grown old, each page has to be earned anew, so a list that is too
    /// slow to end within its lifetime costs no more pages than any other.
    fn drop_if_outdated(&mut self, cx: &Context<'_>) {
        if self.writes != cx.engine.locks.writes() {
            *self = Self::new(cx);
        } else if self.started.elapsed() > LIFETIME {
            (self.started, self.bodies) = (Instant::now(), HashMap::new());
            self.scopes.retain(|_, scope| matches!(scope.next, Next::Unusable));
        }
    }

    /// The widest of `lists` that has earned another page. A list is no use while a narrower one covers all the
    /// refreshes so far, or once a list that holds the object's place has ended without it.
    fn list_to_continue<'a>(&self, lists: &'a [String]) -> Option<&'a String> {
        let scopes: Vec<&Scope> = lists.iter().filter_map(|path| self.scopes.get(&path.to_lowercase())).collect();
        if scopes.iter().any(|scope| matches!(scope.next, Next::End)) {
            return None;
        }
        let position = (0..scopes.len()).find(|&position| {
            let scope = scopes[position];
            let is_needlessly_wide = scopes.get(position + 1).is_some_and(|inner| inner.refreshes == scope.refreshes);
            let has_earned_page = scope.refreshes >= FIRST_PAGE_AT + scope.pages * REFRESHES_PER_PAGE;
            has_earned_page && !is_needlessly_wide && !matches!(scope.next, Next::Unusable)
        })?;
        lists.get(position)
    }

    async fn fetch_page(&mut self, cx: &Context<'_>, path: &str) {
        let scope = self.scopes.entry(path.to_lowercase()).or_default();
        // If this call is cut off, the list is not left half-fetched for the next.
        let request = match std::mem::replace(&mut scope.next, Next::Unusable) {
            Next::Page(request) => request,
            _ => Request::get(path, cx.resource.api_version),
        };
        scope.pages += 1;
        let Ok(Ok(body)) = tokio::time::timeout(PAGE_PATIENCE, cx.peek(&request)).await else {
            return ::log::info!("{}: {request} has failed, so each resource there is read singly.", cx.id);
        };
        let items = match cx.resource.address {
            Address::InParent { children, .. } => {
                scope.next = Next::End;
                lens::items(lens::get(&body, children)).to_vec()
            }
            Address::InGroup | Address::Slice(_) => {
                let Some(Page { items, next }) = Page::of(body) else { return };
                scope.next = next.map_or(Next::End, Next::Page);
                items
            }
        };
        self.bodies.extend(items.iter().map(|item| (lens::text(item, "id").to_lowercase(), item.to_string())));
    }
}
