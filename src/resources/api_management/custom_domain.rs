//! `azfix_api_management_custom_domain`: the service's `hostname_configuration`, as a resource of its own.

use std::time::Duration;

use super::{default_binding, hostnames};
use crate::schema::{Deletion, Field, Resource, Slice, Suffix, TerraformId, lens};
use crate::value::{Diagnostics, Json, Path, Value};

const GATEWAY: &str = "gateway";

pub(crate) fn resource() -> Resource {
    let slice = Slice {
        host: super::resource(),
        host_argument: "api_management_id",
        suffix: Suffix::Fixed("/customDomains/default"),
        exists: |service, _| lists().iter().any(|list| entries(list, service).iter().any(|it| !is_built_in(it))),
        is_built_in: has_only_built_in_name,
        check_host: None,
        deletion: Deletion::Removes(remove),
    };
    Resource {
        name: "api_management_custom_domain",
        noun: "custom domain",
        description: "The custom host names of an API Management service. Nothing else of the service is written.",
        timeout: Duration::from_secs(60 * 60),
        validators: vec![validate],
        plan_checks: vec![default_binding::check_plan],
        ..Resource::slice_of(slice, lists().into())
    }
}

fn lists() -> [Field; 5] {
    hostnames::lists(GATEWAY).map(|list| list.within("properties"))
}

fn entries(list: &Field, service: &Json) -> Vec<Json> {
    list.lens.iter().flat_map(|of_kind| lens::items(&of_kind.get(service)).to_vec()).collect()
}

fn is_built_in(entry: &Json) -> bool {
    lens::text(entry, "certificateSource").eq_ignore_ascii_case("BuiltIn")
}

fn has_only_built_in_name(domain: &Value) -> bool {
    let mut hostnames = domain.entries().flat_map(|(_, list)| list.items());
    domain.get(GATEWAY).is_set() && hostnames.all(|it| it["host_name"].text().to_lowercase().contains(".azure-api."))
}

/// The built-in host name stays, and so do the kinds that have no list here.
fn remove(service: &mut Json, _: &TerraformId) {
    for list in lists() {
        let (built_in, custom): (Vec<_>, Vec<_>) = entries(&list, service).into_iter().partition(is_built_in);
        if let Some(of_kind) = list.lens.filter(|_| !custom.is_empty()) {
            of_kind.set(service, built_in.into());
        }
    }
}

fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    hostnames::validate_lists(config, &Path::default(), GATEWAY, diagnostics);
    if lists().iter().all(|list| config[list.name].is_empty()) {
        diagnostics
            .error(GATEWAY, "or one of `developer_portal`, `management`, `portal` and `scm` must give a host name.");
    }
}
