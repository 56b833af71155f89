//! Network rule sets, and the public access that they repeat.

use serde_json::{Value, json};

use super::{PREMIUM, both, rule_set};
use crate::declare::{assert_refused, block, each_with, event_hubs, service_bus};
use crate::harness::{Action, assert_holds};
use crate::{Context, Workspace};

scenarios! {
    network_rulesets_mean_the_same_as_blocks_dynamic_blocks_and_a_list: Cheap,
    each_member_of_a_rule_set_is_set_changed_and_removed: Premium,
    a_rule_from_the_portal_is_drift_only_once_the_rule_set_is_declared: Cheap,
    public_access_stays_off_when_only_one_place_says_so: Cheap,
    a_rule_set_arrives_and_leaves_with_the_tier_that_has_it: Cheap,
    contradictions_and_an_idle_deny_are_refused_at_plan: Cheap,
}

const DENY: &str = r#"default_action = "Deny""#;
const PRIVATE: &str = "public_network_access_enabled = false\n";

/// The stored rule set's properties, with its lists sorted and its subnets in lower case.
fn stored(cx: &Context, tf: &Workspace, namespace: &str) -> Value {
    let mut rules = cx.arm.get(&rule_set(&tf.id(namespace)))["properties"].take();
    for (list, key) in [("ipRules", "/ipMask"), ("virtualNetworkRules", "/subnet/id")] {
        let items = rules[list].as_array().into_iter().flatten();
        let mut keys: Vec<_> = items.filter_map(|rule| Some(rule.pointer(key)?.as_str()?.to_lowercase())).collect();
        keys.sort();
        rules[list] = json!(keys);
    }
    rules
}

fn open() -> Value {
    json!({"defaultAction": "Allow", "trustedServiceAccessEnabled": false, "ipRules": [], "virtualNetworkRules": []})
}

/// The same rule set for an Event Hubs and a Service Bus namespace: `members`, and the addresses `masks`.
fn rule_sets(members: &str, masks: &[&str]) -> [String; 2] {
    let rules: String = masks.iter().map(|mask| format!("ip_rule {{ ip_mask = {mask:?} }}\n")).collect();
    [
        block("network_rulesets", &[members, &rules]),
        block("network_rule_set", &[members, &format!("ip_rules = {masks:?}")]),
    ]
}

const AS_BLOCKS: &str = r#"
    network_rulesets {
      default_action = "Deny"
      ip_rule { ip_mask = "192.0.2.0/24" }
      ip_rule { ip_mask = "198.51.100.7" }
      virtual_network_rule {
        subnet_id                                       = var.subnet_id
        ignore_missing_virtual_network_service_endpoint = true
      }
    }
"#;

const AS_DYNAMIC_BLOCKS: &str = r#"
    dynamic "network_rulesets" {
      for_each = ["Deny"]
      content {
        default_action = network_rulesets.value
        dynamic "ip_rule" {
          for_each = ["198.51.100.7", "192.0.2.0/24"]
          content { ip_mask = ip_rule.value }
        }
        dynamic "virtual_network_rule" {
          for_each = [true]
          content {
            subnet_id                                       = var.subnet_id
            ignore_missing_virtual_network_service_endpoint = virtual_network_rule.value
          }
        }
      }
    }
"#;

const AS_A_LIST: &str = r#"
    network_rulesets = [{
      default_action                 = "Deny"
      public_network_access_enabled  = true
      trusted_service_access_enabled = null
      ip_rule = [
        { ip_mask = "192.0.2.0/24", action = "Allow" },
        { ip_mask = "198.51.100.7", action = null },
      ]
      virtual_network_rule = [{ subnet_id = var.subnet_id, ignore_missing_virtual_network_service_endpoint = true }]
    }]
"#;

pub fn network_rulesets_mean_the_same_as_blocks_dynamic_blocks_and_a_list(cx: &Context) {
    let (mut tf, namespaces) = (cx.workspace(), ["form-a", "form-b", "form-c"].map(event_hubs));
    let config = |forms: [&str; 3]| namespaces.iter().zip(forms).map(|(it, form)| it.with(form)).collect::<String>();
    tf.config(config([AS_BLOCKS, AS_DYNAMIC_BLOCKS, AS_A_LIST])).apply();
    let expected = json!({
        "defaultAction": "Deny", "ipRules": ["192.0.2.0/24", "198.51.100.7"],
        "virtualNetworkRules": [cx.prerequisites.subnet_id.to_lowercase()],
    });
    namespaces.iter().for_each(|it| assert_holds(&stored(cx, &tf, it), expected.clone()));

    tf.config(config([AS_DYNAMIC_BLOCKS, AS_A_LIST, AS_BLOCKS])).assert_settled();

    tf.config(config(["", "network_rulesets = null", "network_rulesets = []"])).apply();
    namespaces.iter().for_each(|it| assert_holds(&stored(cx, &tf, it), open()));
}

pub fn each_member_of_a_rule_set_is_set_changed_and_removed(cx: &Context) {
    let (mut tf, [hubs, bus]) = (cx.workspace(), both("members"));
    let config = |trusted: &str, masks: &[&str], subnets: &[&str]| {
        let rules = |name: &str, ignore: &str| {
            let rule = |subnet| block(name, &[&format!("subnet_id = {subnet}"), &format!("{ignore} = true")]);
            subnets.iter().map(rule).collect::<String>()
        };
        let of_hubs = rules("virtual_network_rule", "ignore_missing_virtual_network_service_endpoint");
        let of_bus = rules("network_rules", "ignore_missing_vnet_service_endpoint");
        let [of_hubs, _] = rule_sets(&format!("{DENY}\ntrusted_service_access_enabled = {trusted}\n{of_hubs}"), masks);
        let [_, of_bus] = rule_sets(&format!("{DENY}\ntrusted_services_allowed = {trusted}\n{of_bus}"), masks);
        hubs.with(&of_hubs) + &bus.with(&(of_bus + PREMIUM))
    };
    let assert_stored = |tf: &Workspace, expected: Value| {
        [&hubs, &bus].iter().for_each(|it| assert_holds(&stored(cx, tf, it), expected.clone()));
    };
    let [subnet, other] = [&cx.prerequisites.subnet_id, &cx.prerequisites.other_subnet_id].map(|id| id.to_lowercase());

    tf.config(config("true", &["192.0.2.0/24"], &["var.subnet_id", "var.other_subnet_id"])).apply();
    let rules = json!({
        "ipRules": ["192.0.2.0/24"], "virtualNetworkRules": [subnet, other], "trustedServiceAccessEnabled": true,
    });
    assert_stored(&tf, rules);
    for namespace in [&hubs, &bus] {
        let rules = cx.arm.get(&rule_set(&tf.id(namespace)));
        assert_eq!(rules["properties"]["virtualNetworkRules"][0]["ignoreMissingVnetServiceEndpoint"], true);
    }
    tf.config(config("true", &["192.0.2.0/24"], &["lower(var.other_subnet_id)", "var.subnet_id"])).assert_settled();

    let run = tf.config(config("null", &["198.51.100.7"], &["var.other_subnet_id"])).apply();
    run.writes.assert_are(&["PUT networkRuleSets/default"; 2]);
    assert_stored(
        &tf,
        json!({"ipRules": ["198.51.100.7"], "virtualNetworkRules": [other], "trustedServiceAccessEnabled": false}),
    );

    tf.config(config("true", &["198.51.100.7"], &[])).apply();
    assert_stored(&tf, json!({"defaultAction": "Deny", "virtualNetworkRules": []}));

    tf.config(hubs.with("") + &bus.with(PREMIUM)).apply().writes.assert_are(&["PUT networkRuleSets/default"; 2]);
    assert_stored(&tf, open());
}

pub fn a_rule_from_the_portal_is_drift_only_once_the_rule_set_is_declared(cx: &Context) {
    let (mut tf, namespaces) = (cx.workspace(), both("portal"));
    let add_a_rule = |tf: &Workspace| {
        for namespace in &namespaces {
            let rules = json!([{"ipMask": "192.0.2.0/24"}, {"ipMask": "203.0.113.9"}]);
            cx.arm
                .put(&rule_set(&tf.id(namespace)), json!({"properties": {"defaultAction": "Deny", "ipRules": rules}}));
        }
    };
    tf.config(each_with(&namespaces, "")).apply();
    add_a_rule(&tf);
    tf.assert_settled();
    tf.config(each_with(&namespaces, r#"minimum_tls_version = "1.1""#)).apply();
    namespaces.iter().for_each(|it| assert_eq!(stored(cx, &tf, it)["ipRules"], json!(["192.0.2.0/24", "203.0.113.9"])));

    let [of_hubs, of_bus] = rule_sets(DENY, &["192.0.2.0/24"]);
    tf.config(namespaces[0].with(&of_hubs) + &namespaces[1].with(&of_bus)).apply();
    add_a_rule(&tf);
    let plan = tf.plan();
    for namespace in &namespaces {
        assert!(plan.assert_action(namespace, Action::Update).before.to_string().contains("203.0.113.9"));
    }
    tf.apply();
    namespaces.iter().for_each(|it| assert_eq!(stored(cx, &tf, it)["ipRules"], json!(["192.0.2.0/24"])));
}

pub fn public_access_stays_off_when_only_one_place_says_so(cx: &Context) {
    let (mut tf, [hubs, bus]) = (cx.workspace(), both("private"));
    let steps = [
        (PRIVATE, rule_sets(DENY, &["192.0.2.0/24"])),
        (PRIVATE, rule_sets(DENY, &["198.51.100.7"])),
        ("", rule_sets(&[PRIVATE, DENY].concat(), &["203.0.113.9"])),
        (PRIVATE, rule_sets(DENY, &[])),
        (PRIVATE, Default::default()),
    ];
    for (own, [of_hubs, of_bus]) in steps {
        let run = tf.config(hubs.with(&(of_hubs + own)) + &bus.with(&(of_bus + own))).apply();
        assert!(run.writes.iter().all(|write| write.body["properties"]["publicNetworkAccess"] != "Enabled"), "{run}");
        for namespace in [&hubs, &bus] {
            assert_eq!(cx.arm.get(&tf.id(namespace))["properties"]["publicNetworkAccess"], "Disabled");
            assert_eq!(stored(cx, &tf, namespace)["publicNetworkAccess"], "Disabled");
        }
    }
}

pub fn a_rule_set_arrives_and_leaves_with_the_tier_that_has_it(cx: &Context) {
    let (mut tf, hubs) = (cx.workspace(), event_hubs("tiers"));
    let (basic, [rules, _]) = (hubs.with(r#"sku = "Basic""#), rule_sets(DENY, &["192.0.2.0/24"]));
    tf.config(&basic).apply();
    tf.config(hubs.with(&rules)).apply().writes.assert_are(&["PATCH namespaces/*", "PUT networkRuleSets/default"]);
    tf.config(&basic).apply().writes.assert_are(&["PUT networkRuleSets/default", "PATCH namespaces/*"]);
}

pub fn contradictions_and_an_idle_deny_are_refused_at_plan(cx: &Context) {
    let mut tf = cx.workspace();
    let contradictory = rule_sets("default_action = \"Allow\"\npublic_network_access_enabled = true", &[]);
    let (idle, malformed) = (rule_sets(DENY, &[]), rule_sets(DENY, &["192.0.2.0/33"]));
    let subnet = format!("network_rules {{ subnet_id = {:?} }}", cx.prerequisites.subnet_id);
    let beyond_the_tier: [(String, &[&str]); 2] = [
        (format!("sku = \"Basic\"\n{}", rule_sets(DENY, &["192.0.2.1"])[0]), &["network_rulesets", "Standard"]),
        (block("network_rule_set", &[DENY, &subnet]), &["network_rules", "Premium"]),
    ];
    for (kind, declare) in [event_hubs, service_bus].into_iter().enumerate() {
        let cases: [(&str, &[&str]); 3] = [
            (&[PRIVATE, &contradictory[kind]].concat(), &["public_network_access_enabled", "true", "false"]),
            (&malformed[kind], &["must be an IP address or a range"]),
            (&beyond_the_tier[kind].0, beyond_the_tier[kind].1),
        ];
        assert_refused(&mut tf, declare, &cases);
        // Only the plan itself can tell this from a rule set that Azure holds already.
        assert_refused(&mut tf, declare, &[(&idle[kind], &["Deny", "rule", "public_network_access_enabled"])]);
    }
}
