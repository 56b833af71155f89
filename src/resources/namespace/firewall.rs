//! A namespace's network rule set, and its public access, which the rule set repeats.

use crate::resources::common::SUBNET;
use crate::schema::{Change, Equivalence, Field, Omitted, Removal, block, blocks, bool, check, lens, string};
use crate::value::{Diagnostic, Diagnostics, Path, Value};

pub(super) const SUB_RESOURCE: &str = "network rule set";
pub(super) const EVENT_HUBS_NAME: &str = "network_rulesets";
pub(super) const SERVICE_BUS_NAME: &str = "network_rule_set";

const ACCESS: &str = "public_network_access_enabled";
const ACTION: &str = "default_action";
static OPEN: Value = Value::Bool(true);

/// The namespace's own argument.
pub(super) fn public_access() -> Field {
    bool(
        ACCESS,
        "Whether the namespace can be reached from the internet. If omitted, what the rule set says, or else `true`.",
    )
    .default(true)
    .at(lens::enabled("properties/publicNetworkAccess"))
    .secure_when(false)
    .when_omitted(Omitted::Rule(|config, _| effective_access(config).clone()))
}

pub(super) fn default_action() -> Field {
    string(ACTION, "What happens to traffic that no rule allows. `Deny` needs a rule, unless public access is off.")
        .at("defaultAction")
        .one_of(&["Allow", "Deny"])
        .weaker_if(|_, stored| stored.text() == "Allow")
}

pub(super) fn trusted_services(name: &'static str) -> Field {
    bool(name, "Whether trusted Microsoft services pass the firewall.")
        .at("trustedServiceAccessEnabled")
        .secure_when(false)
}

/// An address or a range. One address means the same with and without `/32`.
pub(super) fn address_range(field: Field) -> Field {
    let canonical = |range: &Value| range.text().trim_end_matches("/32").to_lowercase().into();
    let is_range = |range: &str| {
        let (address, length) = range.split_once('/').unwrap_or((range, "0"));
        let address = address.parse::<std::net::IpAddr>();
        address.is_ok_and(|address| {
            length.parse::<u8>().is_ok_and(|length| length <= if address.is_ipv4() { 32 } else { 128 })
        })
    };
    field
        .equivalence(Equivalence::By(canonical))
        .check(check::string("an IP address or a range such as `203.0.113.0/24`", is_range))
}

pub(super) fn subnet_rules(name: &'static str, ignore_missing: &'static str) -> Field {
    let members = [
        string("subnet_id", "The subnet.").required().at("subnet/id").id_of(SUBNET),
        bool(ignore_missing, "Whether the subnet may lack the service endpoint.")
            .at("ignoreMissingVnetServiceEndpoint"),
    ];
    blocks(name, "Subnets that are allowed.", members).at("virtualNetworkRules").keyed_by(&["subnet_id"]).into_set()
}

/// The rule set, with `members` and its copy of the public access.
pub(super) fn rule_set(name: &'static str, members: [Field; 4]) -> Field {
    let access = bool(ACCESS, "The same setting as the namespace's own argument, which it follows if omitted.")
        .default(true)
        .at(lens::enabled("publicNetworkAccess"))
        .secure_when(false)
        .repeating_argument()
        .when_omitted(Omitted::Rule(|config, _| config[ACCESS].or(&OPEN).clone()));
    block(
        name,
        "The firewall. Once declared, a rule that is added elsewhere is planned away.",
        [&members[..], &[access]].concat(),
    )
    .in_sub_resource(SUB_RESOURCE, "properties")
    .by_choice(Removal::Resets(Value::object([(ACTION, "Allow".into())])))
    .canonical(without_idle_deny)
    .protects()
}

/// Azure does not store `Deny` without a rule. With public access off, that makes no difference.
fn without_idle_deny(mut rules: Value) -> Value {
    if rules[ACCESS].as_bool() == Some(false) && has_no_rules(&rules) {
        rules.set(ACTION, "Allow");
    }
    rules
}

fn has_no_rules(rules: &Value) -> bool {
    ["ip_rule", "ip_rules", "virtual_network_rule", "network_rules"].into_iter().all(|name| rules.get(name).is_empty())
}

/// The name and the value of the rule set that a namespace of either kind has.
fn rule_set_of(config: &Value) -> (&'static str, &Value) {
    let name = if config.get(SERVICE_BUS_NAME).is_null() { EVENT_HUBS_NAME } else { SERVICE_BUS_NAME };
    (name, &config.get(name)[0])
}

fn effective_access(config: &Value) -> &Value {
    config[ACCESS].or(&rule_set_of(config).1[ACCESS]).or(&OPEN)
}

/// A namespace whose firewall denies by default is created closed, so that it is never open to every address.
pub(super) fn closed_at_first(planned: &Value) -> Value {
    let (mut first, (name, rules)) = (planned.clone(), rule_set_of(planned));
    if rules[ACTION].text().eq_ignore_ascii_case("Deny") && effective_access(planned).is_true() {
        let mut rules = rules.clone();
        rules.set(ACCESS, false);
        first.set(name, Value::List(vec![rules]));
        first.set(ACCESS, false);
    }
    first
}

pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let (name, rules) = rule_set_of(config);
    let path = Path::from(name).index(0);
    if let (Some(own), Some(repeated)) = (config[ACCESS].as_bool(), rules[ACCESS].as_bool())
        && own != repeated
    {
        let problem = format!(
            "is {repeated} and the namespace's `{ACCESS}` is {own}, but they are one setting in Azure. Remove either."
        );
        diagnostics.harmful(path.attribute(ACCESS), problem);
    }
}

/// Whether the rule set says `Deny`, and yet lets everyone in.
fn has_idle_deny(namespace: &Value) -> bool {
    let (_, rules) = rule_set_of(namespace);
    rules[ACTION].text().eq_ignore_ascii_case("Deny") && has_no_rules(rules) && effective_access(namespace).is_true()
}

/// Older namespaces do hold `Deny` without a rule, and what Azure holds is not refused.
pub(super) fn check_plan(namespace: &Change, diagnostics: &mut Diagnostics) {
    if !has_idle_deny(namespace.planned) {
        return;
    }
    let path = Path::from(rule_set_of(namespace.planned).0).index(0).attribute(ACTION);
    let remedy = format!("Add a rule, or set `{ACCESS} = false`.");
    if has_idle_deny(namespace.prior) {
        let detail = format!("`{path}` is \"Deny\" with no rule. Azure holds that, and may let everyone in. {remedy}");
        diagnostics.push(Diagnostic::warning("The namespace's firewall has no rule", detail).at(path));
    } else {
        let problem = "is \"Deny\" with no rule, which Azure would silently drop, leaving the namespace open.";
        diagnostics.harmful(path, format!("{problem} {remedy}"));
    }
}
