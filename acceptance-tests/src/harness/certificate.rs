//! Throwaway certificates. The simulator opens what it is sent, as Azure does, so made-up bytes will not do.

use anyhow::Result;
use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use base64::prelude::*;
use p12_keystore::{KeyStore, KeyStoreEntry, PrivateKey, PrivateKeyChain};
use rcgen::{CertificateParams, DnType, KeyPair, PKCS_RSA_SHA256};

/// A self-signed RSA certificate.
pub struct Certificate {
    /// A PFX file with the key, in base64.
    pub pfx: String,
    /// The certificate alone, as DER in base64.
    pub cer: String,
    /// SHA-1, in upper-case hexadecimal.
    pub thumbprint: String,
}

impl Certificate {
    /// One with the subject `CN={host}`.
    pub fn new(host: &str, password: &str) -> Self {
        Self::generate(host, password).expect("a certificate could not be generated")
    }

    fn generate(host: &str, password: &str) -> Result<Self> {
        let key = KeyPair::generate_for(&PKCS_RSA_SHA256)?;
        let mut parameters = CertificateParams::new([host.into()])?;
        parameters.distinguished_name.push(DnType::CommonName, host);
        let der = parameters.self_signed(&key)?.der().to_vec();
        let hash = digest(&SHA1_FOR_LEGACY_USE_ONLY, &der);
        let certificates = [p12_keystore::Certificate::from_der(&der)?];
        let chain = PrivateKeyChain::new(hash.as_ref(), PrivateKey::from_der(&key.serialize_der())?, certificates);
        let mut store = KeyStore::new();
        store.add_entry(host, KeyStoreEntry::PrivateKeyChain(chain));
        // Few iterations, because debug builds are slow at them and there is nothing to protect.
        let pfx = store.writer(password).encryption_iterations(16).mac_iterations(16).write()?;
        Ok(Self {
            pfx: BASE64_STANDARD.encode(pfx),
            cer: BASE64_STANDARD.encode(der),
            thumbprint: hash.as_ref().iter().map(|byte| format!("{byte:02X}")).collect(),
        })
    }
}
