//! The provider's executable, started by a person and as Terraform starts it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Output, Stdio};
use std::sync::Arc;

use acceptance_tests::harness::tools;
use base64::prelude::*;
use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair, PKCS_ECDSA_P521_SHA512};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, ClientConnection, RootCertStore};

const COOKIE: (&str, &str) =
    ("TF_PLUGIN_MAGIC_COOKIE", "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2");

/// The preface of HTTP/2, and an empty SETTINGS frame.
const GREETING: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

fn run(arguments: &[&str], variables: &[(&str, &str)]) -> (bool, String) {
    let mut provider = Command::new(tools::provider());
    let Output { status, stdout, stderr } =
        provider.args(arguments).env_clear().envs(variables.to_vec()).output().unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn a_person_gets_help_and_the_version() {
    let (succeeded, version) = run(&["--version"], &[]);
    let start = format!("terraform-provider-azfix {} (commit ", env!("CARGO_PKG_VERSION"));
    assert!(succeeded && version.starts_with(&start), "{version}");
    for (arguments, succeeds) in [(&["--help"][..], true), (&[], false)] {
        let (succeeded, text) = run(arguments, &[]);
        assert!(succeeded == succeeds && text.contains("Terraform starts it") && text.contains("install"), "{text}");
    }
}

#[test]
fn it_does_not_serve_without_protocol_6_or_without_a_client_certificate() {
    let cases = [
        (("PLUGIN_PROTOCOL_VERSIONS", "4,5"), "protocol 6"),
        (("PLUGIN_PROTOCOL_VERSIONS", "5,6"), "mutual TLS"),
        (("PLUGIN_CLIENT_CERT", "not PEM"), "holds no certificate"),
    ];
    for (variable, reason) in cases {
        let (succeeded, text) = run(&[], &[COOKIE, variable]);
        assert!(!succeeded && text.contains(reason), "{text}");
    }
}

/// Like Terraform's: a self-signed authority with a P-521 key.
fn client_certificate() -> (rcgen::Certificate, KeyPair) {
    let key = KeyPair::generate_for(&PKCS_ECDSA_P521_SHA512).unwrap();
    let mut parameters = CertificateParams::new(["localhost".into()]).unwrap();
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    (parameters.self_signed(&key).unwrap(), key)
}

struct Plugin {
    process: Child,
    /// The fields of its first line.
    handshake: Vec<String>,
}

impl Plugin {
    fn start(pinned: &rcgen::Certificate) -> Self {
        let variables = [COOKIE, ("PLUGIN_PROTOCOL_VERSIONS", "6,5"), ("PLUGIN_CLIENT_CERT", &pinned.pem())];
        let mut process =
            Command::new(tools::provider()).env_clear().envs(variables).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { process, handshake: line.split('|').map(String::from).collect() }
    }

    /// Trusts only the announced certificate, and succeeds if the server answers in HTTP/2.
    fn greet(&self, identity: Option<(&rcgen::Certificate, &KeyPair)>) -> io::Result<()> {
        let mut roots = RootCertStore::empty();
        roots.add(BASE64_STANDARD_NO_PAD.decode(&self.handshake[5]).unwrap().into()).unwrap();
        let crypto = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let builder = ClientConfig::builder_with_provider(crypto.clone()).with_safe_default_protocol_versions();
        let builder = builder.unwrap().with_root_certificates(roots);
        let mut config = match identity {
            Some((certificate, key)) => {
                let key = crypto.key_provider.load_private_key(key.serialize_der().try_into().unwrap()).unwrap();
                let identity = CertifiedKey::new(vec![certificate.der().clone()], key);
                builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(identity)))
            }
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"h2".into()];
        let connection = ClientConnection::new(config.into(), "localhost".try_into().unwrap()).unwrap();
        let mut stream = rustls::StreamOwned::new(connection, TcpStream::connect(&self.handshake[3]).unwrap());

        // In TLS 1.3 a client learns of its refusal only when it reads.
        let mut frame = [0; 9];
        stream.write_all(GREETING).and_then(|()| stream.read_exact(&mut frame))?;
        assert_eq!((stream.conn.alpn_protocol(), frame[3]), (Some(&b"h2"[..]), 4), "expected SETTINGS");
        Ok(())
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn only_the_holder_of_the_pinned_certificate_is_served() {
    let ((pinned, key), (other, other_key)) = (client_certificate(), client_certificate());
    let plugin = Plugin::start(&pinned);
    let [core, protocol, network, address, transport, _] = &plugin.handshake[..] else {
        panic!("expected six fields in {:?}", plugin.handshake)
    };
    assert_eq!([core, protocol, network, transport], ["1", "6", "tcp", "grpc"]);
    assert!(address.starts_with("127.0.0.1:"), "{address}");

    // A client that never speaks holds up no other.
    let _silent = TcpStream::connect(address).unwrap();
    for identity in [None, Some((&other, &other_key)), Some((&pinned, &other_key))] {
        plugin.greet(identity).unwrap_err();
        plugin.greet(Some((&pinned, &key))).unwrap();
    }
}
