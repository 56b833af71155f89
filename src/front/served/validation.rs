//! Validation under `exec`. azurerm's verdict stands, so that `validate` passes only what it passes without
//! `exec`.

use bytes::Bytes;
use prost::Message;

use super::reshape::{foreign_arguments, reshape};
use super::types::Kind;
use crate::front::wire::protobuf::decode;
use crate::front::wire::{methods, untyped};
use crate::provider::Answer;
use crate::schema::object_type;
use crate::server::proto::tfplugin6::validate_config;
use crate::server::wire;
use crate::value::{Diagnostic, Diagnostics, Severity, Value};
use crate::{VERSION, plan};

/// `verdict` is azurerm's reply to the same request. If it has an error, ours would only repeat it.
pub(crate) fn validate(served: Kind, method: &str, request: &[u8], verdict: Bytes) -> Answer<Bytes> {
    if methods::has_errors(method, &verdict) {
        return Ok(verdict);
    }
    let config = untyped::decode(decode::<validate_config::Request>(request)?.config)?;
    Ok(with_findings(&verdict, own_findings(served, &config)))
}

/// For a type that azfix would serve, if this azurerm had it in a form that azfix knows.
pub(crate) fn warn_of_unfit(type_name: &str, verdict: &[u8]) -> Bytes {
    let detail = format!(
        "This azurerm has changed the schema of {type_name} in a way that azfix {VERSION} does not know, so azurerm \
         handles the type, without azfix's fixes. Upgrade azfix, or accept that with `--except {type_name}` or \
         AZFIX_EXCEPT."
    );
    with_findings(verdict, Diagnostic::warning(format!("azfix leaves {type_name} to azurerm"), detail).into())
}

/// Two protobuf messages in a row are one, with the diagnostics of both.
fn with_findings(verdict: &[u8], findings: Diagnostics) -> Bytes {
    let own = validate_config::Response { diagnostics: wire::diagnostics(findings) };
    [verdict, &own.encode_to_vec()].concat().into()
}

pub(super) fn own_findings(served: Kind, config: &Value) -> Diagnostics {
    let (type_name, ty) = match served {
        Kind::Resource(served) => (&served.type_name, served.own.ty()),
        Kind::DataSource(served) => (&served.type_name, object_type(&served.own.fields)),
    };
    let own_config = reshape(config, &ty, &Value::Null);
    let mut findings = softened(match served {
        Kind::Resource(served) => plan::validate_resource(served.own, &own_config),
        Kind::DataSource(served) => plan::validate(&served.own.fields, &own_config),
    });
    findings.extend(foreign_arguments(config, &ty).into_iter().map(|argument| {
        let detail = format!(
            "`{argument}` is an argument of this azurerm that azfix lacks, so it would have no effect. Hand the type \
             back with `exec --except {type_name}`, or remove the argument."
        );
        Diagnostic::error(format!("azfix does not know {argument}"), detail)
    }));
    findings
}

/// The user may be unable to edit the configuration, so only a refusal that prevents harm stays an error.
pub(super) fn softened(mut findings: Diagnostics) -> Diagnostics {
    findings.iter_mut().filter(|finding| !finding.prevents_harm).for_each(|it| it.severity = Severity::Warning);
    findings
}
