//! What a private endpoint refuses before anything is written.

use crate::declare::{Declared, private_endpoint};
use crate::{Context, Workspace};

scenarios! {
    bad_input_is_refused_naming_the_attribute_and_what_is_expected: Cheap,
    bad_input_from_a_variable_is_refused_at_plan: Cheap,
    a_zone_group_without_zones_is_warned_of: Cheap,
}

const ID: &str = "private_connection_resource_id";
const ALIAS: &str = "private_connection_resource_alias";

fn many_tags(count: usize) -> String {
    (0..count).map(|n| format!("tag{n} = \"x\"")).collect::<Vec<_>>().join(", ")
}

fn zone(group: &str, name: &str) -> String {
    let subscription = "/subscriptions/00000000-0000-0000-0000-000000000000";
    format!("\"{subscription}/resourceGroups/{group}/providers/Microsoft.Network/privateDnsZones/{name}\"")
}

pub fn bad_input_is_refused_naming_the_attribute_and_what_is_expected(cx: &Context) {
    let new = private_endpoint;
    let six: Vec<_> = (0..6).map(|n| zone("dns", &format!("zone{n}.example"))).collect();
    let six: Vec<_> = six.iter().map(String::as_str).collect();
    let cases = [
        (new("malformed").and(r#"subnet_id = "subnet-1""#), ["subnet_id", "/subnets/", "must be"]),
        (new("blank").and(r#"subnet_id = """#), ["subnet_id", "must be", "/subnets/"]),
        (new("target").target(r#""storage""#, "blob"), [ID, "must be", "/subscriptions/"]),
        (new("neither").connection(format!("{ID} = null")), [ID, ALIAS, "exactly one"]),
        (
            new("alias").connection(format!("{ID} = null")).connection(format!(r#"{ALIAS} = "a""#)),
            [ALIAS, "must be", "privatelinkservice"],
        ),
        (new("unseen").connection(r#"request_message = "Hi""#), ["request_message", "is_manual_connection", "true"]),
        (new("wordy").message(&"x".repeat(141)), ["request_message", "must be", "140"]),
        (new("name").and(r#"name = "a/b""#), ["`name`", "must be", "a/b"]),
        (new("group").and(r#"resource_group_name = "a?b""#), ["resource_group_name", "must be", "a?b"]),
        (new("address").pin("fixed", "10.0.1.256"), ["private_ip_address", "IP address", "must be"]),
        (new("crowded").tags(&many_tags(51)), ["`tags`", "51", "at most 50"]),
        (new("tag-name").tags(r#""a/b" = "x""#), ["`tags`", "a/b", "must not contain"]),
        (new("tag-value").tags(&format!("a = {:?}", "x".repeat(257))), ["`tags`", "\"a\"", "256"]),
        (new("tag-twice").tags(r#"a = "x", A = "y""#), ["`tags`", "\"a\"", "\"A\""]),
        (new("duration").timeout("create", "1 hour"), ["timeouts.create", "duration", "must be"]),
        (new("six-zones").zone_group("g", &six), ["private_dns_zone_ids", "6", "at most 5"]),
        (
            new("same-zones").zone_group("g", &[&zone("a", "x.example"), &zone("b", "x.example")]),
            ["private_dns_zone_ids", "x.example", "twice"],
        ),
        (
            new("waiting").in_dns("g").and("wait_for_private_dns_zone_group = true"),
            ["wait_for_private_dns_zone_group", "`private_dns_zone_group`", "remove"],
        ),
    ];
    assert_refused(&mut cx.workspace(), &cases);
}

/// These cannot share a configuration with the others, whose errors end the command before variables have values.
pub fn bad_input_from_a_variable_is_refused_at_plan(cx: &Context) {
    let new = private_endpoint;
    let cases = [
        (new("wrong-type").and("subnet_id = var.virtual_network_id"), ["subnet_id", "must be", "/subnets/"]),
        (
            new("both").connection(format!(r#"{ALIAS} = "a.b.westeurope.azure.privatelinkservice""#)),
            [ID, ALIAS, "exactly one"],
        ),
        (new("zone").zone_group("g", &["var.subnet_id"]), ["private_dns_zone_ids", "must be", "/privateDnsZones/"]),
    ];
    let mut tf = cx.workspace();
    assert_refused(&mut tf, &cases);

    tf.declare([new("full").tags(&many_tags(50))]).try_plan().assert_success();
    tf.provider(r#"default_tags { tags = { extra = "x" } }"#);
    tf.try_plan().assert_error(&["default_tags", "51", "at most 50"]);
}

pub fn a_zone_group_without_zones_is_warned_of(cx: &Context) {
    let run = cx.workspace().declare([private_endpoint("no-zone").zone_group("g", &[])]).try_validate();
    run.assert_success().assert_warning(&["private_dns_zone_ids", "at least one"]);
}

fn assert_refused(tf: &mut Workspace, cases: &[(Declared, [&str; 3])]) {
    let run = tf.declare(cases.iter().map(|(endpoint, _)| endpoint)).try_plan();
    for (endpoint, words) in cases {
        run.assert_error_on(endpoint, words);
    }
    assert_eq!(run.errors.len(), cases.len(), "{run}");
}
