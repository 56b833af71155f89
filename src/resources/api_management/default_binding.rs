//! `default_ssl_binding`. It belongs to a certificate, so Azure reports it for every gateway name that has that one.

use serde_json::json;

use super::hostnames::{SOURCES, gateways};
use crate::schema::{Change, Field, Omitted, bool, lens};
use crate::value::{Diagnostics, Json, Value};

pub(super) const NAME: &str = "default_ssl_binding";
const MEMBER: &str = "defaultSslBinding";

/// Adds the argument to a list of gateway names.
pub(super) fn add_to(hostnames: Field) -> Field {
    let description = "Whether its certificate goes to clients that name no host. Names on one certificate share it.";
    hostnames.with_nested(|nested| {
        nested.fields.push(bool(NAME, description).at(MEMBER).when_omitted(Omitted::Assigned));
        nested.after_plan = Some(yield_to_the_default);
        nested.after_read = Some(without_shared);
    })
}

/// The item of `list` that has the same host name, or null.
fn counterpart<'a>(list: &'a Value, hostname: &Value) -> &'a Value {
    let is_it = |other: &&Value| other["host_name"].text().eq_ignore_ascii_case(hostname["host_name"].text());
    list.items().iter().find(is_it).unwrap_or(&Value::Null)
}

/// Whether two planned names can both be the default, unless that is unknown. `prior` is the list in state.
fn can_share(prior: &Value, a: &Value, b: &Value) -> Option<bool> {
    if SOURCES.iter().any(|&source| a[source].is_unknown() || b[source].is_unknown()) {
        return None;
    }
    let same_source = SOURCES.iter().any(|&source| a[source].is_set() && a[source] == b[source]);
    let keeps_certificate = |hostname: &Value| {
        SOURCES.iter().all(|&source| hostname[source].text() == counterpart(prior, hostname)[source].text())
    };
    let [had_a, had_b] = [a, b].map(|hostname| counterpart(prior, hostname));
    let have_shared = (had_a[NAME].is_true() && had_b[NAME].is_true())
        || (had_a["thumbprint"].is_set() && had_a["thumbprint"] == had_b["thumbprint"]);
    Some(same_source || (have_shared && keeps_certificate(a) && keeps_certificate(b)))
}

/// A name that omits the argument stops being the default when that goes to another certificate.
fn yield_to_the_default(prior: &Value, config: &Value, planned: &Value) -> Value {
    let first_default = |list: &Value| list.items().iter().position(|hostname| hostname[NAME].is_true());
    let Some(default) = first_default(config).or(first_default(planned)) else { return planned.clone() };
    let may_be_claimed = config.items().iter().any(|hostname| hostname[NAME].is_unknown());

    let mut hostnames = planned.items().to_vec();
    for (position, hostname) in hostnames.iter_mut().enumerate() {
        if !config[position][NAME].is_null() || !hostname[NAME].is_true() {
            continue;
        }
        let stays = if position == default { Some(true) } else { can_share(prior, hostname, &planned[default]) };
        hostname.set(NAME, stays.filter(|_| !may_be_claimed).map_or(Value::Unknown, Value::from));
    }
    Value::List(hostnames)
}

/// A name that state has as `false` stays so while it is the default only through another name.
fn without_shared(prior: &Value, read: &Value) -> Value {
    let was_off = |hostname: &Value| counterpart(prior, hostname)[NAME].as_bool() == Some(false);
    let is_default_by_right = |hostname: &&Value| hostname[NAME].is_true() && !was_off(hostname);
    // The data source has no thumbprints, and no prior state either.
    let defaults = read.items().iter().filter(is_default_by_right);
    let thumbprints: Vec<&Value> = defaults.map(|hostname| hostname.get("thumbprint")).collect();

    let mut hostnames = read.items().to_vec();
    for hostname in hostnames.iter_mut().filter(|hostname| was_off(hostname)) {
        if hostname["thumbprint"].is_set() && thumbprints.contains(&&hostname["thumbprint"]) {
            hostname.set(NAME, false);
        }
    }
    Value::List(hostnames)
}

/// When a name becomes the default, those with another certificate stop being it, the built-in one among them.
/// Otherwise they all go back as they came.
pub(super) fn hand_over(live: &[Json], hostnames: &mut [Json]) {
    let is_default = |hostname: &Json| *lens::get(hostname, MEMBER) == true;
    let agree = |a: &Json, b: &Json, path: &str| {
        !lens::text(a, path).is_empty() && lens::text(a, path).eq_ignore_ascii_case(lens::text(b, path))
    };
    let was_default = |hostname: &Json| live.iter().any(|old| is_default(old) && agree(old, hostname, "hostName"));
    let Some(new) = hostnames.iter().find(|hostname| is_default(hostname) && !was_default(hostname)).cloned() else {
        return;
    };
    for hostname in hostnames.iter_mut().filter(|hostname| was_default(hostname)) {
        let certificate = ["keyVaultId", "encodedCertificate", "certificate/thumbprint"];
        if !certificate.iter().any(|path| agree(hostname, &new, path)) {
            lens::put(hostname, MEMBER, json!(false));
        }
    }
}

/// Refuses two default certificates. Only a plan can tell, since an imported name does not say what its certificate is.
pub(super) fn check_plan(change: &Change, diagnostics: &mut Diagnostics) {
    let (path, planned) = gateways(change.planned);
    let mut defaults = planned.items().iter().enumerate().filter(|(_, hostname)| hostname[NAME].is_true());
    let Some((_, first)) = defaults.next() else { return };
    for (position, hostname) in defaults {
        if can_share(gateways(change.prior).1, first, hostname) == Some(false) {
            let problem = "is true for an earlier name with another certificate, and only one certificate can be the \
                           default. Set it on one alone.";
            diagnostics.error(path.index(position).attribute(NAME), problem);
        }
    }
}
