//! Mutual TLS between a plugin and its CLI, each with the other's certificate pinned. The provider holds Azure
//! credentials and listens on loopback, so no other local process may talk to it. `exec` is the CLI to azurerm.

use std::convert::Infallible;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use futures::{Stream, StreamExt};
use rcgen::{CertifiedKey, KeyPair};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, DistinguishedName, ServerConfig, SignatureScheme};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::{TlsAcceptor, TlsConnector, client, server};

const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(30);

type Verdict<T> = Result<T, rustls::Error>;

/// A throwaway certificate, and its key.
pub(crate) struct Identity(CertifiedKey<KeyPair>);

impl Identity {
    pub(crate) fn new() -> Result<Self, rcgen::Error> {
        rcgen::generate_simple_self_signed(["localhost".to_owned()]).map(Self)
    }

    /// The certificate as a plugin's handshake line carries it. Padding would fail the start.
    pub(crate) fn announcement(&self) -> String {
        STANDARD_NO_PAD.encode(self.0.cert.der())
    }

    /// Accepts only the holder of the certificate in `PLUGIN_CLIENT_CERT`.
    pub(crate) fn acceptor(&self, client_pem: &str) -> Result<TlsAcceptor, Box<dyn Error>> {
        let client = CertificateDer::from_pem_slice(client_pem.as_bytes());
        let pinned = Pinned::new(client.map_err(|error| format!("PLUGIN_CLIENT_CERT holds no certificate: {error}"))?);
        let mut config = ServerConfig::builder_with_provider(pinned.crypto.clone())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(pinned)
            .with_single_cert(vec![self.0.cert.der().clone()], self.key())?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Arc::new(config).into())
    }

    fn key(&self) -> PrivateKeyDer<'static> {
        PrivateKeyDer::Pkcs8(self.0.signing_key.serialize_der().into())
    }
}

#[cfg_attr(not(unix), expect(dead_code, reason = "there is no `exec`"))]
impl Identity {
    /// The certificate as `PLUGIN_CLIENT_CERT` carries it.
    pub(crate) fn pem(&self) -> String {
        self.0.cert.pem()
    }

    /// Trusts only `announced`, the certificate in the plugin's handshake line.
    pub(crate) async fn connect<S: AsyncRead + AsyncWrite + Unpin>(
        self,
        stream: S,
        announced: CertificateDer<'static>,
    ) -> Result<client::TlsStream<S>, Box<dyn Error + Send + Sync>> {
        let pinned = Pinned::new(announced);
        let mut config = ClientConfig::builder_with_provider(pinned.crypto.clone())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(pinned)
            .with_client_auth_cert(vec![self.0.cert.der().clone()], self.key())?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(TlsConnector::from(Arc::new(config)).connect("localhost".try_into()?, stream).await?)
    }
}

/// The connections whose handshake succeeds. A handshake that fails or stalls holds up no other.
pub(super) fn accept_all(
    acceptor: TlsAcceptor,
    connections: impl Stream<Item = TcpStream>,
) -> impl Stream<Item = Result<server::TlsStream<TcpStream>, Infallible>> {
    connections
        .map(move |connection| tokio::time::timeout(HANDSHAKE_PATIENCE, acceptor.accept(connection)))
        .buffer_unordered(usize::MAX)
        .filter_map(async |handshake| Some(Ok(handshake.ok()?.ok()?)))
}

/// Go makes each side's certificate a self-signed authority, which the stock verifiers refuse.
#[derive(Debug)]
struct Pinned {
    certificate: CertificateDer<'static>,
    crypto: Arc<CryptoProvider>,
}

impl Pinned {
    fn new(certificate: CertificateDer<'static>) -> Arc<Self> {
        // Terraform's certificate uses P-521, which aws-lc has and ring does not.
        Arc::new(Self { certificate, crypto: aws_lc_rs::default_provider().into() })
    }

    fn check(&self, presented: &CertificateDer) -> Verdict<()> {
        if *presented == self.certificate { Ok(()) } else { Err(CertificateError::UnknownIssuer.into()) }
    }
}

/// The three methods that both of rustls's verifiers demand. They prove that the peer holds the certificate's key.
macro_rules! verify_signatures {
    ($($method:ident),*) => {
        $(fn $method(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Verdict<HandshakeSignatureValid> {
            rustls::crypto::$method(message, certificate, signed, &self.crypto.signature_verification_algorithms)
        })*

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.crypto.signature_verification_algorithms.supported_schemes()
        }
    };
}

impl ClientCertVerifier for Pinned {
    verify_signatures!(verify_tls12_signature, verify_tls13_signature);

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        presented: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Verdict<ClientCertVerified> {
        self.check(presented).map(|()| ClientCertVerified::assertion())
    }
}

impl ServerCertVerifier for Pinned {
    verify_signatures!(verify_tls12_signature, verify_tls13_signature);

    fn verify_server_cert(
        &self,
        presented: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        self.check(presented).map(|()| ServerCertVerified::assertion())
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::*;

    #[tokio::test]
    async fn only_the_announced_certificate_is_trusted() {
        for is_announced in [true, false] {
            let ([client, plugin, other], (near, far)) =
                ([(); 3].map(|()| Identity::new().unwrap()), tokio::io::duplex(1 << 16));
            let acceptor = plugin.acceptor(&client.pem()).unwrap();
            let announced = if is_announced { plugin } else { other }.0.cert.into();
            tokio::spawn(async move { acceptor.accept(far).await?.read_u8().await });
            assert_eq!(client.connect(near, announced).await.is_ok(), is_announced);
        }
    }
}
