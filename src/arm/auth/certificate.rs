//! Client certificates. `azure_identity` would link OpenSSL for these, so the JWT is signed here.

use std::time::SystemTime;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{RSA_PKCS1_SHA256, RsaKeyPair};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL;
use p12_keystore::{KeyStore, Pkcs12ImportPolicy};
use serde_json::json;

pub struct Certificate {
    key: RsaKeyPair,
    /// How Microsoft Entra ID finds the certificate among the application's.
    thumbprint: String,
}

impl Certificate {
    /// Opens a PKCS #12 file. The error continues a sentence about the file.
    pub fn open(pfx: &[u8], password: &str) -> Result<Self, String> {
        // Every PKCS #12 file is an ASN.1 sequence.
        if pfx.first() != Some(&0x30) {
            return Err("is not a PFX (PKCS #12) file; `openssl pkcs12 -export` makes one from PEM".into());
        }
        let store = KeyStore::from_pkcs12(pfx, password, Pkcs12ImportPolicy::Relaxed)
            .map_err(|error| format!("does not open as a PFX file ({error}); check `client_certificate_password`"))?;
        let (_, chain) = store.private_key_chain().ok_or("holds no private key")?;
        let certificate = chain.certs().first().ok_or("holds no certificate for its private key")?;
        let key = RsaKeyPair::from_pkcs8(chain.key().as_der()).map_err(|_| "holds no RSA key of 2048 bits or more")?;
        Ok(Self { key, thumbprint: BASE64URL.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, certificate.as_der())) })
    }

    pub(super) fn sign(&self, token_url: &str, client_id: &str) -> Result<String, String> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let header = json!({"alg": "RS256", "typ": "JWT", "x5t": self.thumbprint});
        let id = uuid::Uuid::new_v4().to_string();
        let claims =
            json!({"aud": token_url, "iss": client_id, "sub": client_id, "jti": id, "nbf": now, "exp": now + 600});
        let message = [header, claims].map(|part| BASE64URL.encode(part.to_string())).join(".");

        let mut signature = vec![0; self.key.public_modulus_len()];
        (self.key.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message.as_bytes(), &mut signature))
            .map_err(|_| "the certificate's key could not sign")?;
        Ok(format!("{message}.{}", BASE64URL.encode(signature)))
    }
}
