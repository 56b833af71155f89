//! Certificate authorities that the gateway trusts, and what Azure reports of any certificate.

use super::tier::DEDICATED;
use crate::schema::{Change, ChangedBy, Field, Lens, blocks, lens, string};
use crate::value::{Diagnostics, Json, Value};

const BLOCK: &str = "certificate";
const CONTENT: &str = "encoded_certificate";

pub(super) fn field() -> Field {
    let own = [
        // Optional in the schema, so that the configuration generated for an import is valid without it.
        string(CONTENT, "The certificate, in base64. Only a block for an imported certificate can do without it.")
            .at("encodedCertificate")
            .never_returned("thumbprint"),
        password(),
        string("store_name", "The store to put it in.")
            .required()
            .at("storeName")
            .one_of(&["CertificateAuthority", "Root"]),
    ];
    blocks(BLOCK, "Certificate authorities that the gateway trusts.", [&own[..], &details(&[CONTENT])].concat())
        .at(Lens::from("properties/certificates").finish_each(without_stale_details))
        .keyed_by(&[CONTENT, "thumbprint"])
        .at_most(10)
        .needs(DEDICATED)
}

pub(super) fn password() -> Field {
    string("certificate_password", "The certificate's password.").at("certificatePassword").never_returned("thumbprint")
}

/// What Azure reads out of a certificate that comes from `sources`.
pub(super) fn details(sources: &'static [&'static str]) -> [Field; 3] {
    [
        ("expiry", "When the certificate expires."),
        ("subject", "The certificate's subject."),
        ("thumbprint", "The certificate's thumbprint."),
    ]
    .map(|(name, description)| {
        string(name, description).at(format!("certificate/{name}").as_str()).recomputed(ChangedBy::Fields(sources))
    })
}

/// The details stand for a certificate that Azure has, so they go only with an item that brings none.
pub(super) fn without_stale_details(mut item: Json) -> Json {
    if ["encodedCertificate", "keyVaultId"].iter().any(|source| !lens::text(&item, source).is_empty()) {
        ["certificate", "certificateSource", "certificateStatus"]
            .iter()
            .for_each(|detail| drop(lens::take(&mut item, detail)));
    }
    item
}

pub(super) fn check_plan(service: &Change, diagnostics: &mut Diagnostics) {
    let without_content = |side: &Value| side[BLOCK].items().iter().filter(|item| item[CONTENT].is_empty()).count();
    if without_content(service.planned) > without_content(service.prior) {
        diagnostics.error(BLOCK, format!("has a block without `{CONTENT}`. Give it the certificate, in base64."));
    }
}
