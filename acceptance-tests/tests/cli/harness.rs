//! The harness itself, without the provider.

use acceptance_tests::harness::{Action, Tool};
use acceptance_tests::{Simulator, Workspace};

fn workspace(config: &str) -> Workspace {
    let mut tf = Simulator::start().workspace();
    tf.without_azfix().config(config);
    tf
}

#[test]
fn plans_state_and_errors_are_read_under_every_cli() {
    for cli in [Tool::TERRAFORM_1_5, Tool::TERRAFORM_1_15, Tool::OPENTOFU_1_11] {
        let mut tf = workspace(
            r#"
            variable "word" { default = "one" }
            resource "terraform_data" "it" {
              count            = 1
              input            = var.location
              triggers_replace = var.word
            }
            output "echo" { value = terraform_data.it[0].output }
            "#,
        );
        tf.use_cli(cli).apply().assert_no_warnings();
        assert_eq!(tf.output("echo"), "westeurope");
        assert!(!tf.is_tainted("terraform_data.it[0]"));

        let plan = tf.var("word", "two").plan();
        let change = plan.assert_only("terraform_data.it[0]", Action::Replace);
        assert_eq!(change.replace_paths, ["triggers_replace"]);
        assert_eq!(change.assert_unknown("id").assert_known("input"), "westeurope");

        tf.config("output \"x\" { value = var.missing }").try_validate().assert_error(&["undeclared", "missing"]);
    }
}

#[test]
#[should_panic(expected = "expected an empty plan")]
fn an_apply_fails_if_the_next_plan_is_not_empty() {
    workspace(r#"resource "terraform_data" "it" { input = timestamp() }"#).apply();
}
