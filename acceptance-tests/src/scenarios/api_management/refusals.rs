//! What is refused at plan, and not after a create of 40 minutes.

use super::GATEWAY;
use crate::Context;
use crate::declare::{api_management, assert_refused, block, in_network, in_subnet};

scenarios! {
    a_setting_that_the_tier_lacks_is_refused: Cheap,
    malformed_and_contradictory_settings_are_refused: Cheap,
}

const REGION: &str = "additional_location { location = \"northeurope\" }\n";

fn on(sku: &str, body: &str) -> String {
    format!("sku_name = {sku:?}\n{body}")
}

fn hostname(list: &str, extra: &str) -> String {
    block("hostname_configuration", &[&block(list, &[r#"host_name = "api.example.com""#, extra])])
}

pub fn a_setting_that_the_tier_lacks_is_refused(cx: &Context) {
    let subnet = format!("{:?}", cx.prerequisites.apim_subnet_id);
    let terms = block("terms_of_service", &["enabled = false", "consent_required = false"]);
    let authority = block("certificate", &[r#"encoded_certificate = "AAAA""#, r#"store_name = "Root""#]);
    let public_ip = format!("public_ip_address_id = {:?}", cx.prerequisites.public_ip_id);
    assert_refused(
        &mut cx.workspace(),
        api_management,
        &[
            (&on("Consumption_0", "sign_in { enabled = true }"), &["sign_in", "Developer"]),
            (&on("BasicV2_1", &block("sign_up", &["enabled = true", &terms])), &["sign_up", "Developer"]),
            (&on("StandardV2_1", "delegation { url = \"https://example.com\" }"), &["delegation", "Developer"]),
            (&on("PremiumV2_1", "tenant_access { enabled = true }"), &["tenant_access", "Developer"]),
            (&on("Consumption_0", &authority), &["certificate", "Consumption"]),
            (&on("Consumption_0", "security { enable_frontend_ssl30 = true }"), &["frontend_ssl30", "Consumption"]),
            (&on("Consumption_0", "security { triple_des_ciphers_enabled = true }"), &["triple_des", "Consumption"]),
            (&on("Consumption_0", &hostname("developer_portal", "")), &["developer_portal", "Consumption"]),
            (&on("BasicV2_1", &hostname("scm", "")), &["scm", "Developer"]),
            ("client_certificate_enabled = true", &["client_certificate_enabled", "Consumption"]),
            (r#"zones = ["1"]"#, &["zones", "Premium"]),
            (&on("Standard_1", REGION), &["additional_location", "Premium"]),
            (&on("Basic_1", &public_ip), &["public_ip_address_id", "Premium"]),
            (&on("Standard_1", &in_network("External", &subnet)), &["virtual_network_type", "Premium"]),
            (&on("StandardV2_1", &in_network("Internal", &subnet)), &["virtual_network_type", "PremiumV2"]),
        ],
    );
}

pub fn malformed_and_contradictory_settings_are_refused(cx: &Context) {
    let mut tf = cx.workspace();
    let subnet = format!("{:?}", cx.prerequisites.apim_subnet_id);
    let both_names = block("protocols", &["enable_http2 = true", "http2_enabled = false"]);
    let both_sources = "certificate = \"AAAA\"\nkey_vault_id = \"https://vault.example.com/secrets/one\"";
    let default = |host: &str| block("proxy", &[&format!("host_name = {host:?}"), "default_ssl_binding = true"]);
    let two_defaults = block("hostname_configuration", &[&default("a.example.com"), &default("b.example.com")]);
    let modelled = format!(r#"custom_properties = {{ "{GATEWAY}.Security.Protocols.Tls10" = "True" }}"#);
    assert_refused(
        &mut tf,
        api_management,
        &[
            (&on("Developer", ""), &["sku_name", "Developer_1"]),
            (&on("Developer_2", ""), &["sku_name", "Developer_1"]),
            (&on("Consumption_1", ""), &["sku_name", "Consumption_0"]),
            (r#"name = "under_score""#, &["name", "hyphens"]),
            (r#"virtual_network_type = "Internal""#, &["virtual_network_configuration", "needed"]),
            (&in_subnet(&subnet), &["virtual_network_configuration", "virtual_network_type"]),
            (&in_network("Internal", r#""apim""#), &["subnet_id", "subnets"]),
            (&on("Premium_1", &(in_network("Internal", &subnet) + REGION)), &["additional_location[0]", "needed"]),
            (&on("Premium_1", &REGION.repeat(2)), &["additional_location", "northeurope"]),
            (&on("Premium_1", "gateway_disabled = true"), &["gateway_disabled", "additional_location"]),
            (&both_names, &["enable_http2", "http2_enabled"]),
            (&hostname("proxy", both_sources), &["certificate", "key_vault_certificate_id"]),
            (&modelled, &["custom_properties", "frontend_tls10_enabled"]),
            (r#"delegation { url = "example.com" }"#, &["url", "http"]),
        ],
    );
    // Only the plan itself can tell these from what was imported.
    let cases: [(&str, &[&str]); 2] = [
        (r#"certificate { store_name = "Root" }"#, &["encoded_certificate"]),
        (&two_defaults, &["proxy[1].default_ssl_binding", "only one"]),
    ];
    assert_refused(&mut tf, api_management, &cases);
}
