//! The four resources that are a part of another's object, under azurerm's schema.

use acceptance_tests::Estate;
use acceptance_tests::harness::Tool;

use crate::exec::support::{initialized, simulator};

#[test]
#[ignore = "needs azurerm"]
fn each_is_served_and_its_host_shows_no_diff() {
    let (azure, estate) = (simulator(), Estate::companions().without(|line| line == "  lifecycle {"));
    let tf = initialized(&azure, Tool::TERRAFORM_1_15, &[&estate]);
    // azurerm would PUT the service.
    tf.apply().writes.only("PATCH", "service/*");
    assert_eq!(tf.state("azurerm_api_management_custom_domain.part")["gateway"][0]["certificate_source"], "KeyVault");

    tf.destroy().assert_warning(&["stays in Azure"]);
    assert!(tf.instances().is_empty());
}
