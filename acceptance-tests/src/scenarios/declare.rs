//! Configuration for Traffic Manager, the namespaces and API Management, in which a scenario writes only what it is about.

use crate::Workspace;

const GROUP: &str = "resource_group_name = var.resource_group_name";
const LOCATION: &str = "location = var.location";

/// A resource named `{label}-{suffix}` in Azure. It dereferences to its address.
#[derive(Clone)]
pub struct Declared {
    address: String,
    /// Its required arguments and blocks, each beginning with its name.
    required: Vec<String>,
}

impl Declared {
    fn new(kind: &str, label: &str, required: &[&str]) -> Self {
        let name = format!(r#"name = "{label}-${{var.suffix}}""#);
        let required = required.iter().map(|text| text.to_string()).chain([name]).collect();
        Self { address: format!("azfix_{kind}.{label}"), required }
    }

    /// The `resource` block: `body`, and whatever is required that `body` does not give.
    pub fn with(&self, body: &str) -> String {
        let given = top_level_names(body);
        let rest = self.required.iter().filter(|text| !given.contains(&first_word(text)));
        let rest = rest.map(|text| format!("{text}\n")).collect::<String>();
        format!("resource {} {{\n{rest}{body}\n}}\n", self.labels())
    }

    /// A `data` block that reads the resource. Its address is [`data_address`](Self::data_address).
    pub fn data(&self) -> String {
        format!("data {} {{\nname = {}.name\n{GROUP}\ndepends_on = [{1}]\n}}\n", self.labels(), self.address)
    }

    pub fn data_address(&self) -> String {
        format!("data.{}", self.address)
    }

    fn labels(&self) -> String {
        format!(r#""{}""#, self.address.replace('.', r#"" ""#))
    }
}

impl std::ops::Deref for Declared {
    type Target = str;

    fn deref(&self) -> &str {
        &self.address
    }
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

fn top_level_names(body: &str) -> Vec<&str> {
    let (mut names, mut depth) = (Vec::new(), 0);
    for line in body.lines() {
        if depth == 0 {
            names.push(first_word(line));
        }
        depth = depth + line.matches('{').count() - line.matches('}').count();
    }
    names
}

/// A block with one argument or inner block on each line.
pub fn block(name: &str, members: &[&str]) -> String {
    format!("{name} {{\n{}\n}}\n", members.join("\n"))
}

/// A profile with `Priority` routing that checks TCP port 443.
pub fn profile(label: &str) -> Declared {
    let (dns, monitor) = (dns_config(label, 60), block("monitor_config", &[r#"protocol = "TCP""#, "port = 443"]));
    Declared::new("traffic_manager_profile", label, &[GROUP, r#"traffic_routing_method = "Priority""#, &dns, &monitor])
}

pub fn dns_config(stem: &str, ttl: u32) -> String {
    block("dns_config", &[&format!(r#"relative_name = "{stem}-${{var.suffix}}""#), &format!("ttl = {ttl}")])
}

/// A `monitor_config` that checks HTTPS on port 443, with further `members`.
pub fn https_monitor(members: &[&str]) -> String {
    block("monitor_config", &[&[r#"protocol = "HTTPS""#, "port = 443"], members].concat())
}

pub fn custom_header(name: &str, value: &str) -> String {
    block("custom_header", &[&format!("name = {name:?}"), &format!("value = {value:?}")])
}

pub fn external_endpoint(label: &str, profile: &str) -> Declared {
    endpoint("external", label, profile, &[&format!(r#"target = "{label}.example.com""#)])
}

pub fn azure_endpoint(label: &str, profile: &str) -> Declared {
    endpoint("azure", label, profile, &["target_resource_id = var.public_ip_id"])
}

pub fn nested_endpoint(label: &str, profile: &str, child: &str) -> Declared {
    endpoint("nested", label, profile, &[&format!("target_resource_id = {child}.id"), "minimum_child_endpoints = 1"])
}

fn endpoint(kind: &str, label: &str, profile: &str, own: &[&str]) -> Declared {
    let profile = format!("profile_id = {profile}.id");
    Declared::new(&format!("traffic_manager_{kind}_endpoint"), label, &[&[profile.as_str()], own].concat())
}

/// A Standard namespace.
pub fn event_hubs(label: &str) -> Declared {
    Declared::new("eventhub_namespace", label, &[GROUP, LOCATION, r#"sku = "Standard""#])
}

/// A Standard namespace.
pub fn service_bus(label: &str) -> Declared {
    Declared::new("servicebus_namespace", label, &[GROUP, LOCATION, r#"sku = "Standard""#])
}

/// A Developer service.
pub fn api_management(label: &str) -> Declared {
    let own =
        [r#"publisher_name = "Example""#, r#"publisher_email = "apis@example.com""#, r#"sku_name = "Developer_1""#];
    Declared::new("api_management", label, &[&[GROUP, LOCATION], &own[..]].concat())
}

/// Puts an API Management service in the subnet that the expression `subnet` gives.
pub fn in_network(mode: &str, subnet: &str) -> String {
    format!("virtual_network_type = {mode:?}\n{}", in_subnet(subnet))
}

pub fn in_subnet(subnet: &str) -> String {
    format!("virtual_network_configuration {{ subnet_id = {subnet} }}\n")
}

/// An `identity` block. Where the type calls for one, the user-assigned identity is the prerequisites'.
pub fn identity(kind: &str) -> String {
    let ids = if kind.contains("UserAssigned") { "identity_ids = [var.identity_id]" } else { "" };
    block("identity", &[&format!("type = {kind:?}"), ids])
}

/// Plans one resource for each case, and asserts that each gets an error with its words before anything is written.
#[track_caller]
pub fn assert_refused(tf: &mut Workspace, declare: impl Fn(&str) -> Declared, cases: &[(&str, &[&str])]) {
    let resources: Vec<_> = (0..cases.len()).map(|n| declare(&format!("refused-{n}"))).collect();
    let config: String = resources.iter().zip(cases).map(|(resource, (body, _))| resource.with(body)).collect();
    let run = tf.file("refused.tf", &config).try_plan();
    run.writes.assert_none();
    for (resource, (body, words)) in resources.iter().zip(cases) {
        let is_refused = run.errors.iter().any(|error| error.address == **resource && error.mentions(words));
        assert!(is_refused, "expected an error that mentions {words:?} for {}:\n{body}\nbut {run}", &**resource);
    }
    tf.file("refused.tf", "");
}

/// The `resource` blocks of several resources, each with the same `body`.
pub fn each_with(resources: &[Declared], body: &str) -> String {
    resources.iter().map(|resource| resource.with(body)).collect()
}
