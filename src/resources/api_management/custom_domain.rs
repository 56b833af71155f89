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

    let is_custom = |hostname: &Value| !hostname["host_name"].text().to_lowercase().contains(".azure-api.");
    let has_custom = |list: &Value| list.is_unknown() || list.items().iter().any(is_custom);
    if !lists().iter().any(|list| has_custom(&config[list.name])) {
        let problem = "or one of `developer_portal`, `management`, `portal` and `scm` must give a host name of your \
                       own. To change only the built-in one, use the service's `hostname_configuration`.";
        diagnostics.error(GATEWAY, problem);
    }
}
