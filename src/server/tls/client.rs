//! The same mutual TLS from Terraform's side, for the azurerm that `exec` starts.

use std::error::Error;
use std::sync::Arc;

use rcgen::{CertifiedKey, KeyPair};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::danger::ClientCertVerifier;
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};
use tokio::net::UnixStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::{Pinned, Verdict};

/// A throwaway client certificate, the only one that the plugin will serve.
pub(crate) struct ClientIdentity(CertifiedKey<KeyPair>);

impl ClientIdentity {
    pub(crate) fn new() -> Result<Self, rcgen::Error> {
        rcgen::generate_simple_self_signed(["localhost".to_owned()]).map(Self)
    }

    /// The certificate as `PLUGIN_CLIENT_CERT` carries it.
    pub(crate) fn pem(&self) -> String {
        self.0.cert.pem()
    }

    /// Trusts only `announced`, the certificate in the plugin's handshake line.
    pub(crate) async fn connect(
        self,
        stream: UnixStream,
        announced: CertificateDer<'static>,
    ) -> Result<TlsStream<UnixStream>, Box<dyn Error + Send + Sync>> {
        let crypto = Arc::new(aws_lc_rs::default_provider());
        let verifier = Pinned { certificate: announced, algorithms: crypto.signature_verification_algorithms };
        let key = PrivatePkcs8KeyDer::from(self.0.signing_key.serialize_der());
        let mut config = ClientConfig::builder_with_provider(crypto)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier))
            .with_client_auth_cert(vec![self.0.cert.der().clone()], key.into())?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(TlsConnector::from(Arc::new(config)).connect("localhost".try_into()?, stream).await?)
    }
}

/// A Go plugin's certificate is a self-signed authority too, and is pinned in the same way.
impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer,
        others: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        self.verify_client_cert(presented, others, now).map(|_| ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        cert: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        ClientCertVerifier::verify_tls12_signature(self, message, cert, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        cert: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        ClientCertVerifier::verify_tls13_signature(self, message, cert, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        ClientCertVerifier::supported_verify_schemes(self)
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncReadExt;

    use super::super::Identity;
    use super::*;

    #[tokio::test]
    async fn only_the_announced_certificate_is_trusted() {
        for is_announced in [true, false] {
            let (client, (near, far)) = (ClientIdentity::new().unwrap(), UnixStream::pair().unwrap());
            let (plugin, other) = (Identity::trusting(&client.pem()).unwrap(), ClientIdentity::new().unwrap());
            let announced = if is_announced { plugin.certificate.clone() } else { other.0.cert.der().clone() };
            tokio::spawn(async move { plugin.acceptor.accept(far).await?.read_u8().await });
            assert_eq!(client.connect(near, announced).await.is_ok(), is_announced);
        }
    }
}
