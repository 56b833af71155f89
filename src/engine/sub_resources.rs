//! Reading a resource's sub-resources. Keys or a linked resource that cannot be read keep their prior
//! values, with a warning. A declared block that cannot be read is an error, since it could hide an open firewall.

use futures::future::join_all;

use super::reread::{BRIEF_LAG, Doubt};
use super::{Context, Failure, Fallible};
use crate::arm::{ProvisioningState, Request};
use crate::id;
use crate::mapping::{self, Edit, Live, Reading, Scope};
use crate::schema::{Access, Field, Operation, Origin, Requirement, SubResource, lens};
use crate::value::{Diagnostics, Json, Value};

pub(super) type Readings = Vec<(SubResource, Fallible<Reading>)>;

/// The sub-resources that could not be read, and why.
#[derive(Default)]
pub(super) struct Unread(Vec<(SubResource, Failure)>);

impl Unread {
    pub(super) fn has_link(&self) -> bool {
        self.0.iter().any(|(sub_resource, _)| sub_resource.is_linked())
    }

    /// Whether one that should exist was not found, as a replica may say of a new one.
    pub(super) fn may_lag(&self) -> bool {
        self.0.iter().any(|(sub_resource, failure)| {
            !matches!(sub_resource.access, Access::Secrets)
                && matches!(failure, Failure::Azure(error) if error.is_not_found())
        })
    }

    /// Fails if one of them is needed.
    pub(super) fn fail_if(&mut self, is_needed: impl Fn(&SubResource) -> bool) -> Fallible {
        let Some(position) = self.0.iter().position(|(it, _)| is_needed(it)) else { return Ok(()) };
        let (SubResource { name, .. }, failure) = self.0.remove(position);
        Err(failure.advised(format!("Without the {name}, azfix cannot tell what Azure has.")))
    }

    pub(super) fn warnings(&self, cx: &Context) -> Diagnostics {
        let mut warnings = Diagnostics::default();
        for (sub_resource, failure) in &self.0 {
            let mut detail = format!("{failure}\n\nState keeps what it had, so a change there would not show.");
            if matches!(sub_resource.access, Access::Secrets) {
                detail += " To plan without reading keys, set `store_access_keys = false` (AZFIX_STORE_ACCESS_KEYS).";
            }
            warnings.push(cx.warning(format!("Could not read the {}", sub_resource.name), detail));
        }
        warnings
    }
}

/// Whether `state` has a block that is written to the sub-resource.
pub(super) fn is_declared(cx: &Context, sub_resource: &SubResource, state: &Value) -> bool {
    cx.resource.block_in(sub_resource).is_some_and(|block| state.get(block.name).is_set())
}

/// The sub-resources that these fields look into.
pub(super) fn needed<'f>(
    cx: &Context,
    fields: impl IntoIterator<Item = &'f Field>,
    prior: &Value,
    scope: Scope,
) -> Vec<SubResource> {
    let names = mapping::sub_resources_needed(fields, prior, scope);
    cx.resource.sub_resources.iter().copied().filter(|sub_resource| names.contains(sub_resource.name)).collect()
}

/// Adds to `body` the sub-resources that `fields` look into.
pub(super) async fn read_for<'f>(
    cx: &Context<'_>,
    body: Json,
    fields: impl IntoIterator<Item = &'f Field>,
    prior: &Value,
    scope: Scope,
) -> (Live, Unread) {
    complete(cx, body, Readings::new(), needed(cx, fields, prior, scope), prior, scope).await
}

/// Adds to `body` the sub-resources that have been read already, and the `remaining` ones.
pub(super) async fn complete(
    cx: &Context<'_>,
    body: Json,
    mut readings: Readings,
    remaining: Vec<SubResource>,
    prior: &Value,
    scope: Scope,
) -> (Live, Unread) {
    let is_settled = !ProvisioningState::of(&body).is_in_progress();
    let mut live = Live { is_settled, ..Live::new(cx.id.clone(), body) };
    if !remaining.is_empty() {
        let so_far = mapping::read(&cx.resource.fields, &live, prior, scope);
        readings.extend(read_together(cx, remaining, &live.body, &so_far).await);
    }

    let mut unread = Unread::default();
    for (sub_resource, reading) in readings {
        match reading {
            Ok(reading) => drop(live.sub_resources.insert(sub_resource.name, reading)),
            Err(failure) => unread.0.push((sub_resource, failure)),
        }
    }
    (live, unread)
}

/// `body` and `state` are the resource's JSON and value, which a sub-resource that stands alone has no need of.
pub(super) async fn read_together(cx: &Context<'_>, wanted: Vec<SubResource>, body: &Json, state: &Value) -> Readings {
    let mut reads = Vec::new();
    for sub_resource in &wanted {
        reads.push(cx.on_the_side(read_patiently(cx, sub_resource, body, state)));
    }
    let readings = join_all(reads).await;
    wanted.into_iter().zip(readings).collect()
}

/// One 404 in a refresh is no proof that a declared child has gone.
async fn read_patiently(cx: &Context<'_>, sub_resource: &SubResource, body: &Json, state: &Value) -> Fallible<Reading> {
    let is_expected = cx.operation == Operation::Read && is_declared(cx, sub_resource, cx.prior);
    let doubt = |reading: &Fallible<Reading>| {
        let is_missing = match reading {
            Ok(Reading::Found(json)) => json.is_null() && matches!(sub_resource.access, Access::SingletonChild),
            Err(Failure::Azure(error)) => error.is_not_found(),
            _ => false,
        };
        (is_expected && is_missing)
            .then(|| Doubt(BRIEF_LAG, format!("Azure answers 404 for the {}.", sub_resource.name)))
    };
    cx.read_until(|| async { Ok(read(cx, sub_resource, body, state).await) }, doubt).await?
}

async fn read(cx: &Context<'_>, sub_resource: &SubResource, body: &Json, state: &Value) -> Fallible<Reading> {
    if Requirement::fails(sub_resource.requirement, state) {
        return Ok(Reading::Found(Json::Null));
    }
    let get_child = || Request::get(cx.path_of(sub_resource), sub_resource.api_version);
    Ok(Reading::Found(match sub_resource.access {
        Access::Secrets if !cx.engine.settings.store_access_keys => return Ok(Reading::Withheld),
        Access::Secrets => read_keys(cx, sub_resource).await?,
        Access::Linked => match lens::text(body, sub_resource.path) {
            link if id::is_resource_id(link) => cx.arm.read(&Request::get(link, sub_resource.api_version)).await?,
            _ => Json::Null,
        },
        Access::Setting(_) => cx.arm.read(&get_child()).await?,
        Access::SingletonChild => match cx.arm.list(&get_child()).await {
            // Azure may say this of a collection that has never had a child, or because the resource is gone.
            Err(error) if error.is_not_found() => Json::Null,
            children => children?.into(),
        },
    }))
}

/// A write may have to repeat a key that no configuration holds, and its error must not show that one either.
async fn read_keys(cx: &Context<'_>, secrets: &SubResource) -> Fallible<Json> {
    let listed = cx.arm.read(&Request::post(cx.path_of(secrets), secrets.api_version)).await?;
    let keys = listed.as_object().into_iter().flatten().filter(|(name, _)| name.ends_with("Key"));
    cx.arm.call.secrets.lock().extend(keys.filter_map(|(_, key)| key.as_str()));
    Ok(listed)
}

/// Adds to `live` the secrets that a write of `setting` has to repeat. They are read even where state may not hold
/// them, since what it holds may be out of date. A write is not risked if the plan has none to fall back on.
pub(super) async fn read_resent_secrets(
    cx: &Context<'_>,
    edit: &Edit<'_>,
    setting: &SubResource,
    live: &mut Live,
) -> Fallible {
    for block in edit.changed(Some(setting.name)).into_iter().filter(|_| !edit.is_create()) {
        let Some(nested) = block.nested().filter(|_| cx.planned[block.name].is_set()) else { continue };
        for member in &nested.fields {
            let Origin::SubResource(source, _) = member.origin else { continue };
            let Some(source) = cx.resource.sub_resources.iter().find(|it| it.name == source) else { continue };
            match read_keys(cx, source).await {
                Ok(keys) => drop(live.sub_resources.insert(source.name, Reading::Found(keys))),
                Err(_) if cx.planned[block.name][0][member.name].is_set() => {}
                Err(failure) => return Err(failure),
            }
        }
    }
    Ok(())
}

/// The resource's etag, if it has linked sub-resources and `live` holds them all.
pub(super) fn etag_of_links(cx: &Context, live: &Live) -> Option<String> {
    let is_read =
        |link: &SubResource| matches!(live.sub_resources.get(link.name), Some(Reading::Found(Json::Object(_))));
    let mut links = cx.resource.sub_resources.iter().filter(|it| it.is_linked()).peekable();
    settled_etag(&live.body).filter(|_| links.peek().is_some() && links.all(is_read))
}

pub(super) fn settled_etag(body: &Json) -> Option<String> {
    body["etag"].as_str().filter(|_| ProvisioningState::of(body) == ProvisioningState::Settled).map(str::to_owned)
}
