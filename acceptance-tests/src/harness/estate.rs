//! One configuration of every resource, and the edits by which a user takes it from one provider to another.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::LazyLock;

use serde_json::json;

use crate::harness::Certificate;
use crate::{Simulator, Workspace};

/// The certificate of the rich API Management service.
pub static CERTIFICATE: LazyLock<Certificate> = LazyLock::new(|| Certificate::new("*.example.com", "example"));

/// The arguments in use here that had another name in azurerm 3, with that name.
const NAMES_IN_3: [(&str, &str); 3] = [
    ("http2_enabled", "enable_http2"),
    ("backend_tls11_enabled", "enable_backend_tls11"),
    ("key_vault_certificate_id", "key_vault_id"),
];

/// Resources in the layout of `terraform fmt`, which the edits rely on.
#[derive(Clone)]
pub struct Estate(String);

/// Choosing one.
impl Estate {
    pub fn new(hcl: impl Into<String>) -> Self {
        Self(hcl.into())
    }

    /// Each resource with an object of its own, both with only what it requires and with most of what it takes. It
    /// needs [`Simulator::start_for_estate`].
    pub fn whole() -> Self {
        Self::unfiltered().without_built_in_host_name()
    }

    fn unfiltered() -> Self {
        Self(format!("{}\n{}", Self::minimal(), include_str!("../../fixtures/estate/rich.tf")))
    }

    pub fn minimal() -> Self {
        Self::new(include_str!("../../fixtures/estate/minimal.tf"))
    }

    /// The four resources that are a part of another's object, and their hosts.
    pub fn companions() -> Self {
        Self::new(include_str!("../../fixtures/estate/companions.tf"))
    }

    /// The minimal resources but API Management, with `label` in their names, for a portable scenario.
    pub fn cheap(label: &str) -> Self {
        let cheap = Self::minimal().without(|line| line.starts_with("resource \"azfix_api_management\""));
        cheap.replace("-${var.suffix}", &format!("-{label}-${{var.suffix}}"))
    }

    /// The whole, as a user of azurerm 4 has it.
    pub fn for_azurerm_4() -> Self {
        Self::unfiltered()
            .without(|line| line.ends_with("# azfix only") || line.ends_with("# not in azurerm 4"))
            .as_azurerm()
    }

    /// The whole, as a user of azurerm 3 has it.
    pub fn for_azurerm_3() -> Self {
        let older =
            Self::unfiltered().without(|line| line.ends_with("# azfix only") || line.ends_with("# not in azurerm 3"));
        NAMES_IN_3.iter().fold(older.as_azurerm(), |estate, (now, then)| estate.replace(now, then))
    }
}

/// Editing it.
impl Estate {
    pub fn as_azurerm(&self) -> Self {
        self.replace("azfix_", "azurerm_")
    }

    pub fn as_azfix(&self) -> Self {
        self.replace("azurerm_", "azfix_")
    }

    /// Adds the one line, `provider = azfix`, to each resource.
    pub fn served_by_azfix(&self) -> Self {
        let extend = |line: &str| match address(line) {
            Some(_) => format!("{line}\n  provider = azfix\n"),
            None => format!("{line}\n"),
        };
        Self(self.0.lines().map(extend).collect())
    }

    /// Adds a `moved` block for each resource, from its address in `former`.
    pub fn moved_from(&self, former: &Self) -> Self {
        let block = |(from, to)| format!("\nmoved {{\n  from = {from}\n  to   = {to}\n}}\n");
        let blocks: String = former.addresses().into_iter().zip(self.addresses()).map(block).collect();
        Self(format!("{self}{blocks}"))
    }

    /// Leaves out the lines that match, each with the block that it opens.
    pub fn without(&self, is_unwanted: impl Fn(&str) -> bool) -> Self {
        let (mut kept, mut lines) = (String::new(), self.0.lines());
        while let Some(line) = lines.next() {
            if !is_unwanted(line) {
                kept += &format!("{line}\n");
            } else if line.matches('{').count() > line.matches('}').count() {
                let end = format!("{}}}", &line[..line.len() - line.trim_start().len()]);
                lines.find(|inner| *inner == end);
            }
        }
        Self(kept)
    }

    pub fn without_built_in_host_name(&self) -> Self {
        self.without(|line| line.contains("proxy { # for azurerm"))
    }

    /// The resources of one type, named without its prefix.
    pub fn only(&self, kind: &str) -> Self {
        self.without(|line| address(line).is_some_and(|address| !address.contains(&format!("_{kind}."))))
    }

    pub fn replace(&self, from: &str, to: &str) -> Self {
        Self(self.0.replace(from, to))
    }

    pub fn addresses(&self) -> Vec<String> {
        self.0.lines().filter_map(address).collect()
    }
}

/// `type.name`, if the line begins a resource.
fn address(line: &str) -> Option<String> {
    Some(line.strip_prefix("resource \"")?.strip_suffix("\" {")?.replace("\" \"", "."))
}

impl fmt::Display for Estate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Simulator {
    /// Starts one that also holds what the rich resources need: a partner's service, and a network in a second region.
    pub fn start_for_estate() -> Self {
        // Operations end at the first look, since azurerm waits long between looks.
        let azure = Self::start_with(|behaviour| behaviour.polls = 0);
        let alias = "partner.d20286c8-4ea5-11eb-9584-8f53157226c6.westeurope.azure.privatelinkservice";
        let service = azure.id("Microsoft.Network/privateLinkServices/partner");
        azure.put(&service, json!({"location": "westeurope"}));
        azure.edit(&service, |service| service["properties"]["alias"] = json!(alias));
        let network = format!("{}-north", azure.prerequisites().virtual_network_id);
        let space = json!({"addressSpace": {"addressPrefixes": ["10.1.0.0/16"]}});
        azure.put(&network, json!({"location": "northeurope", "properties": space}));
        azure.put(&format!("{network}/subnets/apim"), json!({"properties": {"addressPrefix": "10.1.3.0/24"}}));
        azure
    }
}

impl Workspace {
    /// Makes the estate the configuration.
    pub fn estate(&mut self, estate: &Estate) -> &mut Self {
        if estate.0.contains("var.pfx") || estate.0.contains("var.cer") {
            self.file("certificates.tf", "variable \"pfx\" {}\nvariable \"cer\" {}\n");
            self.var("pfx", CERTIFICATE.pfx.as_str()).var("cer", CERTIFICATE.cer.as_str());
        }
        self.config(&estate.0)
    }

    /// Writes an `import` block for each address, with its `id` or `identity` argument.
    pub fn imports(&mut self, targets: impl IntoIterator<Item = (impl fmt::Display, String)>) -> &mut Self {
        let block = |(address, argument)| format!("import {{\n  to = {address}\n  {argument}\n}}\n");
        self.file("imports.tf", &targets.into_iter().map(block).collect::<String>())
    }

    /// Takes this state, and hands what azurerm holds in it to azfix by the command that needs no azurerm.
    pub fn adopt_state(&mut self, state: &str) -> &mut Self {
        let (from, to) = ("registry.terraform.io/hashicorp/azurerm", "terraform.local/azfix/azfix");
        self.file("terraform.tfstate", state)
            .run(&["state", "replace-provider", "-auto-approve", from, to])
            .assert_success();
        self
    }

    /// The ID of each instance in state, by its address.
    pub fn ids(&self) -> BTreeMap<String, String> {
        self.instances().into_keys().map(|address| (address.clone(), self.id(&address))).collect()
    }
}
