//! Every row of the table, against the real azurerm. The reference page, which is made from the table, lists the rows.

use std::collections::BTreeSet;

use acceptance_tests::harness::tools;
use serde_json::json;

use super::estate::{self, prepared, try_apply};

/// Creates that write to something that is always there.
const NEVER_ABSENT: [&str; 2] =
    ["azurerm_postgresql_flexible_server_configuration", "azurerm_virtual_network_dns_servers"];

#[test]
#[ignore = "needs azurerm"]
fn every_row_holds_in_azurerm_4() {
    every_row_holds(false);
}

#[test]
#[ignore = "needs azurerm"]
fn every_row_holds_in_azurerm_5() {
    every_row_holds(true);
}

fn every_row_holds(is_azurerm_5: bool) {
    let (azure, mut tf) = prepared(&[estate::all()]);
    tf.azurerm_5_mode(is_azurerm_5);
    tf.with_exec_options(&["--except", "azurerm_eventhub_namespace,azurerm_eventhub_namespace_customer_managed_key"]);

    // What is imported has no tags yet, so each resource gets a write.
    let run = try_apply(&tf).assert_success();
    let rows = rows();
    let addresses: BTreeSet<_> = rows.iter().map(|(type_name, _)| format!("{type_name}.it")).collect();
    assert_eq!(tf.instances().into_keys().collect::<BTreeSet<_>>(), addresses);
    for (type_name, _) in &rows {
        let id = tf.id(&format!("{type_name}.it"));
        let is_imported = estate::IMPORTED.iter().any(|(kind, _)| *type_name == format!("azurerm_{kind}"));
        let line = format!("{id}: Forwarding the {} of {type_name}\n", if is_imported { "update" } else { "create" });
        assert!(run.log.contains(&line), "the row of {type_name} does not give {id}");
        let may_exist = run.log.contains(&format!("{id}: It may exist already"));
        assert_eq!(may_exist, NEVER_ABSENT.contains(&type_name.as_str()), "{type_name}");
    }

    let tags = json!({"team": "blue"});
    let run = try_apply(tf.var("tags", tags.clone())).assert_success();
    for (type_name, _) in rows.iter().filter(|(_, sends_tags_alone)| *sends_tags_alone) {
        let id = tf.id(&format!("{type_name}.it"));
        let writes = run.writes.matching("*", &id);
        writes.assert_are(&["PATCH *"]);
        assert_eq!((&writes[0].body, &azure.get(&id)["tags"]), (&json!({"tags": tags}), &tags), "{type_name}");
    }
    tf.without_exec().assert_settled();
}

/// Each type, and whether it sends tags alone.
fn rows() -> Vec<(String, bool)> {
    let page = std::fs::read_to_string(tools::repository().join("docs/forwarded-types.md")).unwrap();
    let row = |line: &str| {
        let cells: Vec<_> = line.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
        (cells[1].to_owned(), cells[4] == "yes")
    };
    page.lines().filter(|line| line.starts_with("| `azurerm_")).map(row).collect()
}
