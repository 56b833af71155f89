//! Custom host names: five lists in the configuration, and one array with a `type` in Azure.

use serde_json::json;

use super::tier::{CLASSIC, DEDICATED};
use super::{certificates, default_binding};
use crate::schema::{ChangedBy, Field, Lens, Removal, Strays, block, blocks, bool, check, lens, string};
use crate::value::{Diagnostics, Json, Path, Value};

const BLOCK: &str = "hostname_configuration";
const ARRAY: &str = "hostnameConfigurations";
const VAULT: &str = "key_vault_certificate_id";
pub(super) const SOURCES: &[&str] = &["certificate", VAULT, "key_vault_id"];

pub(super) fn field() -> Field {
    let [proxy, developer_portal, classic @ ..] = lists("proxy");
    let lists = [&[proxy, developer_portal.needs(DEDICATED)][..], &classic.map(|list| list.needs(CLASSIC))].concat();
    block(BLOCK, "Custom host names. The built-in one always stays, and need not be declared.", lists)
        .at("properties")
        .by_choice(Removal::Resets(Value::object::<&str>([])))
        .default_when(has_only_built_in)
}

/// The five lists, which lie in the service's `properties`. `gateway` is the name of the gateway's.
pub(super) fn lists(gateway: &'static str) -> [Field; 5] {
    [
        default_binding::add_to(hostnames(gateway, "Proxy", "gateway")),
        hostnames("developer_portal", "DeveloperPortal", "developer portal"),
        hostnames("management", "Management", "management API"),
        hostnames("portal", "Portal", "publisher portal"),
        hostnames("scm", "Scm", "Git repository"),
    ]
}

/// The gateway's host names, in the service's own block or in a custom domain.
pub(super) fn gateways(resource: &Value) -> (Path, &Value) {
    match resource.get(BLOCK)[0].get("proxy") {
        Value::Null => ("gateway".into(), resource.get("gateway")),
        proxies => (Path::from(BLOCK).index(0).attribute("proxy"), proxies),
    }
}

/// The host names as the data source has them.
pub(super) fn computed() -> Field {
    let members = ["host_name", VAULT, "key_vault_id", "negotiate_client_certificate", default_binding::NAME];
    let narrow = |list: &mut Field| {
        *list = list.clone().with_nested(|hostname| hostname.fields.retain(|member| members.contains(&member.name)));
    };
    field().with_nested(|lists| lists.fields.iter_mut().for_each(narrow)).computed()
}

fn hostnames(name: &'static str, kind: &'static str, of: &str) -> Field {
    let own = [
        string("host_name", "The host name.")
            .required()
            .at("hostName")
            .quotable()
            .ignore_case()
            .check(check::not_blank()),
        string("certificate", "Its certificate, as a PFX file in base64.")
            .at("encodedCertificate")
            .never_returned("thumbprint"),
        certificates::password(),
        string("ssl_keyvault_identity_client_id", "The user-assigned identity that reads the vault.")
            .at("identityClientId")
            .ignore_case(),
        bool("negotiate_client_certificate", "Whether clients are always asked for a certificate.")
            .at("negotiateClientCertificate"),
        string("certificate_source", "Where the certificate comes from.")
            .at("certificateSource")
            .recomputed(ChangedBy::Fields(SOURCES)),
        string("certificate_status", "How far Azure is with it.")
            .at("certificateStatus")
            .recomputed(ChangedBy::Fields(SOURCES)),
    ];
    let vault = string(VAULT, "The Key Vault secret that holds its certificate, instead of `certificate`.")
        .at("keyVaultId")
        .ignore_case()
        .check(check::http_url())
        .formerly("key_vault_id");
    blocks(name, format!("Host names of the {of}."), [&own[..], &vault, &certificates::details(SOURCES)].concat())
        .at(of_kind(kind).finish_each(certificates::without_stale_details))
        .keyed_by(&["host_name"])
        .strays(Strays::BuiltIn(is_built_in))
}

/// The entries of one kind. Those of other kinds stay, among them kinds that azfix does not model.
fn of_kind(kind: &'static str) -> Lens {
    let select = move |properties: &Json, wanted: bool| -> Vec<Json> {
        let all = lens::items(lens::get(properties, ARRAY)).iter();
        all.filter(|hostname| lens::text(hostname, "type").eq_ignore_ascii_case(kind) == wanted).cloned().collect()
    };
    Lens::new(
        move |properties| select(properties, true).into(),
        move |properties, hostnames| {
            let mut ours = lens::items(&hostnames).to_vec();
            ours.iter_mut().for_each(|hostname| lens::put(hostname, "type", json!(kind)));
            default_binding::hand_over(&select(properties, true), &mut ours);
            lens::put(properties, ARRAY, [select(properties, false), ours].concat().into());
        },
    )
}

fn has_only_built_in(lists: &Value) -> bool {
    let mut hostnames = lists.entries().flat_map(|(_, list)| list.items());
    hostnames.all(|hostname| is_built_in(hostname) && !hostname["negotiate_client_certificate"].is_true())
}

fn is_built_in(hostname: &Value) -> bool {
    hostname["certificate_source"].text().eq_ignore_ascii_case("BuiltIn")
}

pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    validate_lists(&config[BLOCK][0], &Path::from(BLOCK).index(0), "proxy", diagnostics);
}

/// Checks an object that has the [`lists`], and that lies at `path`.
pub(super) fn validate_lists(lists: &Value, path: &Path, gateway: &'static str, diagnostics: &mut Diagnostics) {
    for list in [gateway, "developer_portal", "management", "portal", "scm"] {
        for (position, hostname) in lists[list].items().iter().enumerate() {
            if hostname["certificate"].is_set() && (hostname[VAULT].is_set() || hostname["key_vault_id"].is_set()) {
                let problem =
                    format!("and `{VAULT}` are both set, and a host name has one certificate. Give one of them.");
                diagnostics.error(path.attribute(list).index(position).attribute("certificate"), problem);
            }
        }
    }
}
