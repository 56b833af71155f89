//! Whatever azurerm 4.74.0 accepts or offers for these types, azfix does too.

use std::collections::BTreeMap;

use serde_json::Value;

use super::simulator;
use crate::harness::Tool;
use crate::tasks::Check;

pub const CHECKS: &[Check] = &[("schema/azurerm-4", || schema(false)), ("schema/azurerm-5", || schema(true))];

fn schema(is_5: bool) -> String {
    let mut tf = simulator().workspace();
    tf.use_cli(Tool::TERRAFORM_1_15).use_azurerm(Tool::AZURERM_4).azurerm_5_mode(is_5);
    let printed = tf.run(&["providers", "schema", "-json"]).assert_success().messages().pop().expect("no schema");
    let ours = &printed["provider_schemas"]["terraform.local/azfix/azfix"];
    let theirs = &printed["provider_schemas"]["registry.terraform.io/hashicorp/azurerm"];

    let mut comparison = Comparison::default();
    comparison.block("provider", &theirs["provider"]["block"], &ours["provider"]["block"]);
    let in_provider = comparison.take_count();
    let in_resources = comparison.types("resource_schemas", 12, theirs, ours);
    let in_data_sources = comparison.types("data_source_schemas", 6, theirs, ours);
    let identities = comparison.identities(theirs, ours);
    assert!(comparison.gaps.is_empty(), "azfix falls short of azurerm:\n{}", comparison.gaps.join("\n"));
    let mode = if is_5 { " in its 5.0 mode" } else { "" };
    format!(
        "azfix covers the attributes and blocks of azurerm 4.74.0{mode}, under both type names: {in_resources} in 12 \
         resources, {in_data_sources} in 6 data sources\nand {in_provider} in the provider block. Schema versions are \
         equal, and so are the {identities} identities that azurerm has for these types."
    )
}

#[derive(Default)]
struct Comparison {
    count: usize,
    gaps: Vec<String>,
}

impl Comparison {
    fn take_count(&mut self) -> usize {
        std::mem::take(&mut self.count)
    }

    fn expect(&mut self, holds: bool, path: &str, gap: &str) {
        if !holds {
            self.gaps.push(format!("  {path} {gap}"));
        }
    }

    /// Compares the types of one section, and gives the number of attributes and blocks that azurerm has in them.
    fn types(&mut self, section: &str, expected: usize, theirs: &Value, ours: &Value) -> usize {
        let names: Vec<_> = members(&ours[section]).filter(|(name, _)| name.starts_with("azurerm_")).collect();
        assert_eq!(names.len(), expected, "the number of types in {section}");
        for (name, our) in names {
            let their = &theirs[section][name];
            self.expect(their.is_object(), name, "is not a type of azurerm");
            self.expect(our["version"] == their["version"], name, "has another schema version");
            self.expect(*our == ours[section][own_name(name)], name, "differs from its azfix_ twin");
            self.block(name, &their["block"], &our["block"]);
        }
        self.take_count()
    }

    /// Terraform cannot decode a stored identity unless its schema is the same.
    fn identities(&mut self, theirs: &Value, ours: &Value) -> usize {
        let shape = |identity: &Value| {
            let attributes = members(&identity["attributes"])
                .map(|(name, it)| (name.clone(), [it["type"].clone(), it["required_for_import"].clone()]));
            (identity["version"].clone(), attributes.collect::<BTreeMap<_, _>>())
        };
        let section = "resource_identity_schemas";
        let shared: Vec<_> =
            members(&theirs[section]).filter(|(name, _)| ours["resource_schemas"][name].is_object()).collect();
        for (name, their) in &shared {
            for name in [name.to_string(), own_name(name)] {
                self.expect(shape(&ours[section][&name]) == shape(their), &name, "has another identity");
            }
        }
        assert!(!shared.is_empty(), "azurerm printed no identity for these types");
        shared.len()
    }

    fn block(&mut self, path: &str, theirs: &Value, ours: &Value) {
        for (name, their) in members(&theirs["attributes"]) {
            let path = format!("{path}.{name}");
            self.count += 1;
            match (&ours["attributes"][name], &ours["block_types"][name]) {
                (Value::Null, Value::Null) => self.expect(false, &path, "is missing"),
                (Value::Null, _) => self.expect(false, &path, "is a block, which cannot be assigned with `=`"),
                (our, _) => self.attribute(&path, their, our),
            }
        }
        for (name, their) in members(&theirs["block_types"]) {
            self.count += 1;
            self.nested(&format!("{path}.{name}"), their, &ours["block_types"][name]);
        }
        for section in ["attributes", "block_types"] {
            for (name, our) in members(&ours[section]).filter(|(name, _)| theirs[section][name].is_null()) {
                let is_required = our["required"] == true || our["min_items"].as_u64() > Some(0);
                self.expect(!is_required, &format!("{path}.{name}"), "is new and required");
            }
        }
    }

    fn attribute(&mut self, path: &str, theirs: &Value, ours: &Value) {
        let is_argument = |it: &Value| it["required"] == true || it["optional"] == true;
        self.expect(
            covers(&ours["type"], &theirs["type"]),
            path,
            &format!("is {}, not {}", ours["type"], theirs["type"]),
        );
        self.expect(ours["required"] != true || theirs["required"] == true, path, "is required");
        self.expect(ours["sensitive"] == true || theirs["sensitive"] != true, path, "is not sensitive");
        // azurerm's SDK declares every `id` optional, and then refuses one that is set.
        let is_own_id = path.split('.').skip(1).eq(["id"]);
        self.expect(is_argument(ours) || !is_argument(theirs) || is_own_id, path, "cannot be set");
    }

    fn nested(&mut self, path: &str, theirs: &Value, ours: &Value) {
        if ours.is_null() {
            return self.expect(false, path, "is missing");
        }
        let most = |it: &Value| it["max_items"].as_u64().unwrap_or(u64::MAX);
        self.expect(ours["nesting_mode"] == theirs["nesting_mode"], path, "is nested differently");
        self.expect(ours["min_items"].as_u64() <= theirs["min_items"].as_u64(), path, "needs more items");
        // azurerm limits the blocks in its provider block to one each when it validates, and prints no limit.
        let is_unprinted = path.starts_with("provider.") && most(ours) == 1;
        self.expect(most(ours) >= most(theirs) || is_unprinted, path, "allows fewer items");
        self.block(path, &theirs["block"], &ours["block"]);
    }
}

/// Whether the types are equal, but for further attributes in our objects.
fn covers(ours: &Value, theirs: &Value) -> bool {
    match theirs[0].as_str() {
        Some("object") => ours[0] == "object" && members(&theirs[1]).all(|(name, their)| covers(&ours[1][name], their)),
        Some(collection) => ours[0] == collection && covers(&ours[1], &theirs[1]),
        None => ours == theirs,
    }
}

fn own_name(type_name: &str) -> String {
    type_name.replace("azurerm_", "azfix_")
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
