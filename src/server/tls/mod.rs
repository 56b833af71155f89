//! Mutual TLS, with Terraform's certificate pinned. The provider holds Azure credentials and listens on loopback, so
//! no other local process may talk to it.

#[cfg(unix)]
mod client;

use std::convert::Infallible;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use futures::{Stream, StreamExt};
use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::{WebPkiSupportedAlgorithms, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, DigitallySignedStruct, DistinguishedName, ServerConfig, SignatureScheme};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

#[cfg(unix)]
pub(crate) use self::client::ClientIdentity;

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(30);

/// A throwaway server certificate, and the one client that it serves.
pub(crate) struct Identity {
    acceptor: TlsAcceptor,
    certificate: CertificateDer<'static>,
}

impl Identity {
    pub(crate) fn trusting(client_pem: &str) -> Result<Self, Box<dyn Error>> {
        let pinned = CertificateDer::from_pem_slice(client_pem.as_bytes())
            .map_err(|error| format!("PLUGIN_CLIENT_CERT holds no certificate: {error}"))?;
        let own = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
        let certificate = own.cert.der().clone();

        // Terraform's certificate uses P-521, which aws-lc has and ring does not.
        let crypto = Arc::new(aws_lc_rs::default_provider());
        let verifier = Pinned { certificate: pinned, algorithms: crypto.signature_verification_algorithms };
        let mut config = ServerConfig::builder_with_provider(crypto)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(Arc::new(verifier))
            .with_single_cert(
                vec![certificate.clone()],
                PrivatePkcs8KeyDer::from(own.signing_key.serialize_der()).into(),
            )?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Self { acceptor: Arc::new(config).into(), certificate })
    }

    /// The certificate as the handshake line carries it. Padding would fail the start.
    pub(crate) fn announcement(&self) -> String {
        STANDARD_NO_PAD.encode(&self.certificate)
    }

    /// The connections whose handshake succeeds. One that fails or stalls holds up no other.
    pub(crate) fn accept_all(
        self,
        connections: impl Stream<Item = TcpStream>,
    ) -> impl Stream<Item = Result<TlsStream<TcpStream>, Infallible>> {
        connections
            .map(move |connection| tokio::time::timeout(HANDSHAKE_PATIENCE, self.acceptor.accept(connection)))
            .buffer_unordered(usize::MAX)
            .filter_map(async |handshake| Some(Ok(handshake.ok()?.ok()?)))
    }
}

/// Terraform's certificate is a self-signed authority, which the stock verifier refuses as a client's.
#[derive(Debug)]
struct Pinned {
    certificate: CertificateDer<'static>,
    algorithms: WebPkiSupportedAlgorithms,
}

type Verdict<T> = Result<T, rustls::Error>;

impl ClientCertVerifier for Pinned {
    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        presented: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Verdict<ClientCertVerified> {
        if *presented == self.certificate {
            Ok(ClientCertVerified::assertion())
        } else {
            Err(CertificateError::UnknownIssuer.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        cert: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls12_signature(message, cert, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        cert: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature(message, cert, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
