//! The seven ways: which is chosen, where its inputs come from, and what it sends.

use std::time::SystemTime;

use acceptance_tests::harness::{Certificate, Run};
use acceptance_tests::simulator::{CLIENT_ID, CLIENT_SECRET, TENANT_ID};
use acceptance_tests::{Simulator, Workspace};
use base64::prelude::*;
use rustls::SignatureScheme;
use serde_json::{Value, json};

use super::stubs::{AzureCli, Server};
use super::{signed_in, token_request, without_credentials};

/// The simulator, with all that any of the ways needs around it.
struct World {
    azure: Simulator,
    identity: Server,
    az: AzureCli,
}

impl World {
    fn new() -> Self {
        let azure = Simulator::start();
        azure.on("POST", "oidc").answer(200, json!({"oidcToken": "from-pipelines"}));
        azure.on("GET", "oidc").answer(200, json!({"value": "from-actions"}));
        Self { identity: Server::managed_identity(&azure, 3600), az: AzureCli::logged_in(&azure), azure }
    }

    fn workspace(&self) -> Workspace {
        let mut tf = without_credentials(&self.azure);
        tf.env("PATH", self.az.folder());
        tf
    }

    fn oidc_url(&self) -> String {
        format!("https://{}/oidc", self.azure.host())
    }

    /// In order of precedence: what [`Self::proof`] gives for each way, and the arguments that choose it.
    fn ways(&self) -> [(&'static str, Vec<(&'static str, String)>); 7] {
        let oidc = ("use_oidc", "true".to_owned());
        let request = vec![oidc.clone(), ("oidc_request_url", self.oidc_url()), ("oidc_request_token", "job".into())];
        let pfx = Certificate::new("azfix.test", "open").pfx;
        [
            ("a JWT", vec![("client_certificate", pfx), ("client_certificate_password", "open".into())]),
            (CLIENT_SECRET, vec![("client_secret", CLIENT_SECRET.into())]),
            ("given", vec![oidc, ("oidc_token", "given".into())]),
            (
                "from-pipelines",
                [request.clone(), vec![("ado_pipeline_service_connection_id", "connection".into())]].concat(),
            ),
            ("from-actions", request),
            ("the endpoint", vec![("use_msi", "true".into()), ("msi_endpoint", self.identity.url.clone())]),
            ("az", vec![("use_cli", "true".into())]),
        ]
    }

    /// Everything by which the run got a token.
    fn proof(&self, run: &Run) -> Vec<String> {
        let mut proofs = Vec::new();
        for request in run.requests.matching("POST", "v2.0/token").iter() {
            for member in ["client_secret", "client_assertion"] {
                let Some(proof) = request.body[member].as_str() else { continue };
                proofs.push(if proof.starts_with("eyJ") { "a JWT" } else { proof }.to_owned());
            }
        }
        proofs.extend(self.identity.take_requests().iter().map(|_| "the endpoint".to_owned()));
        proofs.extend(self.az.take_calls().iter().map(|_| "az".to_owned()));
        proofs
    }
}

fn variable(argument: &str) -> String {
    format!("ARM_{}", argument.to_uppercase())
}

#[test]
fn the_first_way_whose_variables_are_set_is_the_only_one_used() {
    let world = World::new();
    let mut tf = world.workspace();
    for (proof, arguments) in world.ways().into_iter().rev() {
        for (argument, value) in arguments {
            tf.env(&variable(argument), value);
        }
        assert_eq!(world.proof(&signed_in(&tf)), [proof]);
    }
}

#[test]
fn each_way_works_from_arguments_which_beat_their_variables() {
    let world = World::new();
    for (proof, mut arguments) in world.ways() {
        arguments.extend([("tenant_id", TENANT_ID.into()), ("client_id", CLIENT_ID.into())]);
        let mut tf = world.workspace();
        for (argument, _) in &arguments {
            let other = if argument.starts_with("use_") { "false" } else { "http://127.0.0.1:0/overruled" };
            tf.env(&variable(argument), other);
        }
        let lines: Vec<_> = arguments.iter().map(|(argument, value)| format!("{argument} = {value:?}")).collect();
        assert_eq!(world.proof(&signed_in(tf.provider(&lines.join("\n")))), [proof]);
    }
}

#[test]
fn a_certificate_signs_a_jwt_for_this_tenant_and_client() {
    let (azure, certificate) = (Simulator::start(), Certificate::new("azfix.test", ""));
    let mut tf = without_credentials(&azure);
    std::fs::write(tf.path("client.pfx"), BASE64_STANDARD.decode(&certificate.pfx).unwrap()).unwrap();
    let form = token_request(&signed_in(tf.provider(r#"client_certificate_path = "client.pfx""#))).body;
    assert_eq!(form["client_assertion_type"], "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
    assert_eq!(form["scope"], format!("https://{}/.default", azure.host()));

    let decode = |part: &str| BASE64_URL_SAFE_NO_PAD.decode(part).unwrap();
    let (message, signature) = form["client_assertion"].as_str().unwrap().rsplit_once('.').unwrap();
    let algorithms = rustls::crypto::aws_lc_rs::default_provider().signature_verification_algorithms;
    let (_, rs256) = algorithms.mapping.iter().find(|(it, _)| *it == SignatureScheme::RSA_PKCS1_SHA256).unwrap();
    let der = BASE64_STANDARD.decode(&certificate.cer).unwrap().into();
    let parsed = webpki::EndEntityCert::try_from(&der).unwrap();
    parsed.verify_signature(rs256[0], message.as_bytes(), &decode(signature)).unwrap();

    let (header, claims) = message.split_once('.').unwrap();
    let [header, claims] = [header, claims].map(|part| serde_json::from_slice::<Value>(&decode(part)).unwrap());
    let thumbprint: String = decode(header["x5t"].as_str().unwrap()).iter().map(|byte| format!("{byte:02X}")).collect();
    assert_eq!((&header["alg"], thumbprint), (&json!("RS256"), certificate.thumbprint));
    assert_eq!(claims["aud"], format!("https://{}/{TENANT_ID}/oauth2/v2.0/token", azure.host()));
    assert_eq!([&claims["iss"], &claims["sub"]], [CLIENT_ID; 2]);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let validity = claims["nbf"].as_u64().unwrap()..claims["exp"].as_u64().unwrap();
    assert!(validity.contains(&now) && claims["jti"].is_string(), "{claims}");
}

#[test]
fn files_are_read_with_a_byte_order_mark_and_windows_line_ends() {
    let azure = Simulator::start();
    let mut tf = without_credentials(&azure);
    let as_notepad_saves = |text: &str| format!("\u{feff}{}\r\n", text.trim().replace('\n', "\r\n"));
    let authority = std::fs::read_to_string(azure.ca_file()).unwrap();
    for (name, text) in [("id", CLIENT_ID), ("secret", CLIENT_SECRET), ("token", "jwt"), ("ca.pem", &authority)] {
        tf.file(name, &as_notepad_saves(text));
    }
    tf.env("SSL_CERT_FILE", "ca.pem").unset_env("ARM_CLIENT_ID").env("ARM_CLIENT_ID_FILE_PATH", "id");

    let form = token_request(&signed_in(tf.provider(r#"client_secret_file_path = "secret""#))).body;
    assert_eq!([&form["client_id"], &form["client_secret"]], [CLIENT_ID, CLIENT_SECRET]);
    tf.provider("use_oidc = true\noidc_token_file_path = \"token\"\noidc_token = \"jwt\"");
    assert_eq!(token_request(&signed_in(&tf)).body["client_assertion"], "jwt");
}

#[test]
fn workload_identity_takes_all_from_the_variables_of_aks() {
    let azure = Simulator::start();
    let mut tf = without_credentials(&azure);
    tf.unset_env("ARM_CLIENT_ID").unset_env("ARM_TENANT_ID").env("ARM_USE_AKS_WORKLOAD_IDENTITY", "true");
    tf.env("AZURE_CLIENT_ID", CLIENT_ID).env("AZURE_TENANT_ID", TENANT_ID);
    // AKS sets this too, but azurerm does not obey it.
    tf.env("AZURE_AUTHORITY_HOST", "https://127.0.0.1:0/");
    tf.file("token", "of-the-pod\n").env("AZURE_FEDERATED_TOKEN_FILE", "token");
    assert_eq!(token_request(&signed_in(&tf)).body["client_assertion"], "of-the-pod");

    tf.env("ARM_CLIENT_ID", "another").try_plan().assert_error(&["client_id", "AZURE_CLIENT_ID", "differ"]);
}

#[test]
fn github_actions_is_asked_at_the_url_that_it_sets_but_only_with_use_oidc() {
    let world = World::new();
    let mut tf = world.workspace();
    tf.env("ACTIONS_ID_TOKEN_REQUEST_URL", format!("{}?api-version=2.0", world.oidc_url()));
    tf.env("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "job");
    assert_eq!(world.proof(&signed_in(&tf)), ["az"]);

    let asked = signed_in(tf.env("ARM_USE_OIDC", "true")).requests.only("GET", "oidc");
    assert_eq!(asked.header("authorization"), Some("Bearer job"));
    assert_eq!(asked.parameter("api-version").unwrap(), "2.0");
    assert_eq!(asked.parameter("audience").unwrap(), "api://AzureADTokenExchange");

    tf.env("ARM_OIDC_REQUEST_URL", format!("{}?audience=own", world.oidc_url())).env("ARM_OIDC_REQUEST_TOKEN", "own");
    let asked = signed_in(&tf).requests.only("GET", "oidc");
    assert_eq!((&*asked.query, asked.header("authorization")), ("audience=own", Some("Bearer own")));
}

#[test]
fn azure_pipelines_is_asked_at_the_url_that_it_sets() {
    let world = World::new();
    let mut tf = world.workspace();
    tf.env("SYSTEM_OIDCREQUESTURI", world.oidc_url()).env("SYSTEM_ACCESSTOKEN", "job");
    tf.env("ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "connection").env("ARM_USE_OIDC", "true");
    let asked = signed_in(&tf).requests.only("POST", "oidc");
    assert_eq!(asked.header("authorization"), Some("Bearer job"));
    assert_eq!(
        ["api-version", "serviceConnectionId"].map(|name| asked.parameter(name).unwrap()),
        ["7.1", "connection"]
    );
}

#[test]
fn a_managed_identity_is_asked_directly_while_all_else_goes_through_the_proxy() {
    let world = World::new();
    let (mut tf, proxy) = (world.workspace(), Server::proxy(&world.azure));
    tf.unset_env("NO_PROXY").unset_env("no_proxy").unset_env("https_proxy").env("HTTPS_PROXY", &proxy.url);
    signed_in(tf.provider(&format!("use_msi = true\nmsi_endpoint = \"{}/token\"", world.identity.url)));

    let asked = world.identity.take_requests().concat();
    let query = format!("api-version=2018-02-01&resource=https://{}&client_id={CLIENT_ID}", world.azure.host());
    assert!(asked.starts_with(&format!("GET /token?{query} ")) && asked.contains("metadata: true"), "{asked}");
    let tunnels = proxy.take_requests();
    assert!(!tunnels.is_empty() && tunnels.iter().all(|it| it.contains(world.azure.host())), "{tunnels:?}");

    // Without the way through the proxy, nothing at all arrives.
    tf.env("HTTPS_PROXY", Server::answering(403, || Value::Null).url).try_plan().requests.assert_none();
}

#[test]
fn a_way_that_is_passed_over_has_none_of_its_files_opened() {
    let world = World::new();
    let mut tf = world.workspace();
    tf.unset_env("ARM_CLIENT_ID").env("ARM_CLIENT_CERTIFICATE_PATH", "absent.pfx");
    assert_eq!(world.proof(&signed_in(tf.env("ARM_CLIENT_SECRET_FILE_PATH", "absent"))), ["az"]);
}

#[test]
fn a_bundle_of_authorities_may_have_a_comment_in_latin_1() {
    let azure = Simulator::start();
    let mut tf = azure.workspace();
    let bundle = [b"# Autorit\xe9 de test\n".to_vec(), std::fs::read(azure.ca_file()).unwrap()].concat();
    std::fs::write(tf.path("ca.pem"), bundle).unwrap();
    signed_in(tf.config(super::ONE_READ).env("SSL_CERT_FILE", "ca.pem"));
}
