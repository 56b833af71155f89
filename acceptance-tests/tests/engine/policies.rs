//! Azure Policy stores something other than what was sent. That is drift, unless it is less secure than declared.

use acceptance_tests::simulator::{POLICY_ZONE_GROUP, Policy};
use azfix::value::Json;
use serde_json::json;
use tokio::time::sleep;

use crate::cases::{APIM, ENDPOINT, EVENT_HUBS, EXTERNAL, PROFILE, SERVICE_BUS, TOP_LEVEL};
use crate::rig::{Action, MINUTE, Subject, assert_silent, assert_warns, paused};

#[test]
fn a_tag_rewritten_at_create_is_a_warning_and_then_drift() {
    for kind in TOP_LEVEL {
        for name in ["team", "cost"] {
            let mut it = Subject::new(kind);
            it.settings = json!({"default_tags": [{"tags": {"cost": "shared"}}]});
            let policy = it.azure.assign(&it.id, Policy::set_tag(name, "policy"));
            paused(async {
                let said = it.apply().await;
                it.assert_kept(&said);
                assert_warns(&said, name);
                assert_eq!(it.plan().await.0, Action::Update);
                policy.remove();
                it.converge().await;
            });
            assert_eq!(it.live("/tags"), json!({"team": "red", "stage": "test", "cost": "shared"}));
        }
    }
}

#[test]
fn a_rewritten_tag_under_ignore_changes_leaves_an_empty_plan() {
    for kind in TOP_LEVEL {
        let mut it = Subject::new(kind);
        it.azure.assign(&it.id, Policy::set_tag("team", "policy"));
        paused(async {
            it.apply().await.assert_success();
            it.refresh().await.assert_success();
            // Terraform puts the value from state in the place of the ignored one.
            it.config["tags"]["team"] = it.core.state["tags"].get("team").to_json();
            it.assert_settled().await;
        });
    }
}

#[test]
fn an_ignored_tag_is_never_confirmed() {
    for kind in TOP_LEVEL {
        for ignored in [json!({"keys": ["Team"]}), json!({"key_prefixes": ["te"]})] {
            let mut it = Subject::new(kind);
            it.settings = json!({"ignore_tags": [ignored]});
            it.azure.assign(&it.id, Policy::set_tag("team", "policy"));
            paused(async {
                assert_silent(&it.apply().await);
                it.assert_settled().await;
                assert_silent(&it.edit().apply().await);
                it.assert_settled().await;
            });
        }
    }
}

#[test]
fn a_tag_rewritten_on_update_is_a_warning_and_leads_to_no_put() {
    for kind in TOP_LEVEL {
        paused(async {
            let mut it = Subject::created(kind).await;
            it.azure.assign(&it.id, Policy::set_tag("team", "policy"));
            let said = it.set(&json!({"tags": {"team": "blue", "stage": "live"}})).apply().await;
            it.writes().matching("PUT|DELETE", "*").assert_none();
            it.assert_kept(&said);
            assert_warns(&said, "team");
            assert_eq!(it.live("/tags"), json!({"team": "policy", "stage": "live"}));
            assert_eq!(it.plan().await.0, Action::Update);
        });
    }
}

#[test]
fn an_added_tag_fails_no_apply() {
    for kind in TOP_LEVEL {
        let mut it = Subject::new(kind);
        it.azure.assign(&it.id, Policy::add_tag("cost", "policy"));
        paused(async {
            for _ in 0..2 {
                let said = it.apply().await;
                it.assert_kept(&said);
            }
        });
        assert_eq!(it.writes().matching("PUT|DELETE", &it.id).len(), usize::from(kind == ENDPOINT));
    }
}

#[test]
fn an_attached_zone_group_outlasts_an_update_and_does_not_hinder_a_destroy() {
    let mut it = Subject::new(ENDPOINT);
    let no_group = json!({"private_dns_zone_group": []});
    it.azure.assign("*", Policy::attach_zone_group(&it.azure.prerequisites().dns_zone_id, 10 * MINUTE));
    paused(async {
        it.set(&no_group).converge().await;
        sleep(10 * MINUTE).await;
        it.edit().set(&no_group).converge().await;
        assert_eq!(it.children("privateDnsZoneGroups"), [POLICY_ZONE_GROUP]);
        it.remove().converge().await;
    });
    assert!(!it.exists());
}

/// A declaration, and a policy that overrules it.
struct Overruled {
    kind: &'static str,
    declared: Json,
    /// The path below the resource that the policy applies to.
    below: &'static str,
    policy: Policy,
    attribute: &'static str,
}

impl Overruled {
    fn argument(kind: &'static str, (attribute, declared): (&'static str, Json), member: &str, forced: Json) -> Self {
        let policy = Policy::set_property(member, forced);
        Self { kind, declared: json!({attribute: declared}), below: "", policy, attribute }
    }

    fn impose(&self, it: &mut Subject) {
        println!("{:?}", self.policy);
        it.azure.assign(&(it.id.clone() + self.below), self.policy.clone());
        it.set(&self.declared);
    }
}

/// The type, and its names for local authentication and for the rule set.
const NAMESPACES: [(&str, &str, &str); 2] = [
    (EVENT_HUBS, "local_authentication_enabled", "network_rulesets"),
    (SERVICE_BUS, "local_auth_enabled", "network_rule_set"),
];

fn weakenings() -> Vec<Overruled> {
    let mut all = Vec::new();
    for (kind, local_auth, rule_set) in NAMESPACES {
        let access = "public_network_access_enabled";
        let mut reopened = Overruled::argument(kind, (access, json!(false)), "publicNetworkAccess", json!("Enabled"));
        reopened.declared[rule_set] = json!([]);
        let declared = json!({rule_set: Subject::new(kind).case.second()[rule_set]});
        let in_rule_set = |member, forced: Json| Overruled {
            kind,
            declared: declared.clone(),
            below: "/networkRuleSets/default",
            policy: Policy::set_property(member, forced),
            attribute: rule_set,
        };
        all.extend([
            Overruled::argument(kind, ("minimum_tls_version", json!("1.3")), "minimumTlsVersion", json!("1.0")),
            Overruled::argument(kind, (local_auth, json!(false)), "disableLocalAuth", json!(false)),
            reopened,
            in_rule_set("defaultAction", json!("Allow")),
            in_rule_set("trustedServiceAccessEnabled", json!(true)),
            in_rule_set("ipRules", json!([{"ipMask": "0.0.0.0/0"}])),
        ]);
    }
    let old_tls = json!({"Microsoft.WindowsAzure.ApiManagement.Gateway.Security.Protocols.Tls10": "True"});
    let security = json!([{"frontend_tls10_enabled": false}]);
    all.push(Overruled::argument(APIM, ("security", security), "customProperties", old_tls));
    all
}

#[test]
fn a_create_that_is_less_secure_than_declared_is_an_error() {
    for overruled in weakenings() {
        let mut it = Subject::new(overruled.kind);
        overruled.impose(&mut it);
        paused(it.apply()).assert_error(&[overruled.attribute]);
        it.assert_in_state();
    }
}

#[test]
fn an_update_that_is_less_secure_than_declared_is_an_error() {
    for overruled in weakenings() {
        let mut it = paused(Subject::created(overruled.kind));
        // The write that removes a rule set would close the namespace past the policy.
        if overruled.attribute == "public_network_access_enabled" {
            it.azure.assign("networkRuleSets/default", overruled.policy.clone());
        }
        overruled.impose(&mut it);
        paused(it.apply()).assert_error(&[overruled.attribute]);
    }
}

fn harmless_adjustments() -> Vec<Overruled> {
    let view = ("traffic_view_enabled", json!(true));
    let mut all = vec![
        Overruled::argument(PROFILE, view, "trafficViewEnrollmentStatus", json!("Disabled")),
        Overruled::argument(EXTERNAL, ("weight", json!(5)), "weight", json!(9)),
        Overruled::argument(APIM, ("publisher_name", json!("Mine")), "publisherName", json!("Policy")),
    ];
    for (kind, local_auth, _) in NAMESPACES {
        all.extend([
            Overruled::argument(kind, ("minimum_tls_version", json!("1.1")), "minimumTlsVersion", json!("1.3")),
            Overruled::argument(kind, (local_auth, json!(true)), "disableLocalAuth", json!(true)),
        ]);
    }
    all
}

#[test]
fn any_other_adjusted_value_is_a_warning_and_then_drift() {
    for overruled in harmless_adjustments() {
        let mut it = Subject::new(overruled.kind);
        overruled.impose(&mut it);
        paused(async {
            let said = it.apply().await;
            it.assert_kept(&said);
            assert_warns(&said, overruled.attribute);
            assert_eq!(it.plan().await.0, Action::Update);
        });
    }
}
