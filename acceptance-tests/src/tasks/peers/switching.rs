//! The estate goes from azurerm to azfix and back by each route, with no write and no replacement.

use std::thread;

use serde_json::Value;

use super::applied_by;
use crate::harness::{Action, Tool};
use crate::tasks::Check;
use crate::{Estate, Simulator, Workspace};

pub const CHECKS: &[Check] = &[
    ("switch/from-azurerm-4", from_azurerm_4),
    ("switch/from-azurerm-3", from_azurerm_3),
    ("switch/from-azfix", from_azfix),
];

/// The blocks that azurerm keeps in state, and does not plan away, when the configuration lacks them.
const COMPUTED_BLOCKS: [&str; 9] = [
    "delegation",
    "hostname_configuration",
    "network_rule_set",
    "network_rulesets",
    "protocols",
    "security",
    "sign_in",
    "sign_up",
    "tenant_access",
];

/// What azurerm 5 removed from these resources, by its upgrade guide.
const REMOVED_IN_5: [&str; 8] = [
    "key_vault_id",
    "enable_http2",
    "enable_backend_ssl30",
    "enable_backend_tls10",
    "enable_backend_tls11",
    "enable_frontend_ssl30",
    "enable_frontend_tls10",
    "enable_frontend_tls11",
];

/// An estate that azurerm has applied. No route writes to Azure, so each can start from a copy of its state.
pub struct Origin {
    pub azure: Simulator,
    pub azurerm: Tool,
    pub estate: Estate,
    pub state: Value,
}

type Route = fn(&Origin) -> String;

impl Origin {
    fn apply(azurerm: Tool, estate: Estate) -> Self {
        let azure = Simulator::start_for_estate();
        let state = applied_by(&azure, azurerm, &estate).raw_state();
        Self { azure, azurerm, estate, state }
    }

    fn workspace(&self, cli: Tool) -> Workspace {
        let mut tf = self.azure.workspace();
        tf.use_cli(cli).use_azurerm(self.azurerm).file("terraform.tfstate", &self.state.to_string());
        tf
    }

    pub fn take(&self, routes: &[Route]) -> String {
        let lines: Vec<String> = thread::scope(|scope| {
            let running: Vec<_> = routes.iter().map(|route| scope.spawn(|| route(self))).collect();
            running.into_iter().map(|route| route.join().expect("a route failed")).collect()
        });
        let (version, count) = (self.azurerm.version, self.estate.addresses().len());
        format!(
            "From state that azurerm {version} wrote for {count} resources, with no write:\n  {}",
            lines.join("\n  ")
        )
    }
}

fn from_azurerm_4() -> String {
    Origin::apply(Tool::AZURERM_4, Estate::for_azurerm_4()).take(&[
        one_line_and_back,
        |origin| moved_and_back(origin, Tool::TERRAFORM_1_15, "Terraform"),
        |origin| moved_and_back(origin, Tool::OPENTOFU_1_11, "OpenTofu"),
        undeclared_blocks_are_let_go,
        as_if_from_azurerm_5,
    ])
}

fn from_azurerm_3() -> String {
    Origin::apply(Tool::AZURERM_3, Estate::for_azurerm_3())
        .take(&[one_line_and_back, |origin| moved_and_back(origin, Tool::TERRAFORM_1_15, "Terraform")])
}

fn from_azfix() -> String {
    let azure = Simulator::start_for_estate();
    let in_azurerm = Estate::for_azurerm_4();
    let in_azfix = in_azurerm.as_azfix().without_built_in_host_name();
    let mut tf = azure.workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).estate(&in_azfix).apply();
    tf.use_azurerm(Tool::AZURERM_4);
    switch(&mut tf, &in_azfix.as_azurerm().served_by_azfix().moved_from(&in_azfix), "azfix");
    switch(&mut tf, &in_azurerm, "azurerm");
    format!(
        "azurerm 4.74.0 takes over {} resources that azfix created. Its plan is empty, once API Management's built-in \
     host name\nis declared beside the custom ones, as azurerm always needs.",
        tf.instances().len()
    )
}

pub fn one_line_and_back(origin: &Origin) -> String {
    let mut tf = origin.workspace(Tool::TERRAFORM_1_15);
    switch(&mut tf, &origin.estate.served_by_azfix(), "azfix");
    tf.assert_settled();
    switch(&mut tf, &origin.estate, "azurerm");
    "`provider = azfix`, and deleting it again: empty plans.".into()
}

pub fn moved_and_back(origin: &Origin, cli: Tool, cli_name: &str) -> String {
    let (in_azurerm, in_azfix) = (&origin.estate, origin.estate.as_azfix());
    let mut tf = origin.workspace(cli);
    switch(&mut tf, &in_azfix.moved_from(in_azurerm), "azfix");
    switch(&mut tf, &in_azurerm.served_by_azfix().moved_from(&in_azfix), "azfix");
    switch(&mut tf, in_azurerm, "azurerm");
    format!("`moved` under {cli_name} {}, and the two steps back: empty plans.", cli.version)
}

fn undeclared_blocks_are_let_go(origin: &Origin) -> String {
    let estate =
        origin.estate.without(|line| COMPUTED_BLOCKS.iter().any(|name| line.starts_with(&format!("  {name} {{"))));
    let mut tf = origin.workspace(Tool::TERRAFORM_1_15);
    let plan = tf.estate(&estate.served_by_azfix()).plan();
    let holders =
        ["api_management", "eventhub_namespace", "servicebus_namespace"].map(|it| format!("azurerm_{it}.rich"));
    for holder in &holders {
        plan.assert_action(holder, Action::Update);
    }
    assert_eq!(plan.pending().count(), holders.len(), "expected only {holders:?} to change:\n{plan}");
    for name in COMPUTED_BLOCKS {
        plan.run.assert_warning(&[&format!("`{name}`"), "changes nothing in Azure"]);
    }
    tf.apply().writes.assert_none();
    switch(&mut tf, &estate, "azurerm");
    // azurerm reads the blocks back, and finds them as it left them.
    assert_eq!(tf.state(&holders[0])["sign_up"][0]["terms_of_service"][0]["text"], "Be kind.");
    assert_eq!(tf.state(&holders[2])["network_rule_set"][0]["default_action"], "Deny");
    format!(
        "{} kinds of computed block, set in Azure but not declared: each let go with a warning.",
        COMPUTED_BLOCKS.len()
    )
}

fn as_if_from_azurerm_5(origin: &Origin) -> String {
    let mut state = origin.state.clone();
    remove_everywhere(&mut state, &REMOVED_IN_5);
    assert_ne!(state, origin.state, "the state had nothing that azurerm 5 removed");
    let mut tf = origin.workspace(Tool::TERRAFORM_1_15);
    for estate in [origin.estate.served_by_azfix(), origin.estate.as_azfix().moved_from(&origin.estate)] {
        switch(tf.file("terraform.tfstate", &state.to_string()), &estate, "azfix");
    }
    "The same state less what azurerm 5 removed, by one line and by `moved`: empty plans. The real 5.x was not run, \
     as conda-forge lacks it."
        .into()
}

fn remove_everywhere(json: &mut Value, names: &[&str]) {
    match json {
        Value::Object(members) => {
            members.retain(|name, _| !names.contains(&name.as_str()));
            members.values_mut().for_each(|member| remove_everywhere(member, names));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| remove_everywhere(item, names)),
        _ => {}
    }
}

/// Takes one step: the plan is empty, the apply writes nothing, and `provider` then holds the same objects.
#[track_caller]
pub fn switch(tf: &mut Workspace, estate: &Estate, provider: &str) {
    let objects = |tf: &Workspace| tf.ids().into_values().map(|id| id.to_lowercase()).collect::<Vec<_>>();
    let before = objects(tf);
    let plan = tf.estate(estate).plan();
    plan.assert_empty();
    if provider == "azfix" {
        plan.run.assert_no_warnings();
    }
    tf.run(&["apply", "-json", "saved.tfplan"]).assert_success().writes.assert_none();
    assert_eq!(objects(tf), before);
    for resource in tf.raw_state()["resources"].as_array().into_iter().flatten() {
        let holder = resource["provider"].as_str().unwrap_or_default();
        assert!(holder.ends_with(&format!("/{provider}\"]")), "{holder} still holds {}", resource["type"]);
    }
}
