//! Validation under `exec`. azurerm's verdict stands, so that `validate` passes only what it passes without
//! `exec`.

use bytes::Bytes;

use super::reshape::{foreign_arguments, reshape};
use super::types::Kind;
use crate::front::wire::methods;
use crate::front::wire::protobuf::decode;
use crate::provider::Answer;
use crate::schema::object_type;
use crate::server::proto::tfplugin6::validate_config;
use crate::server::wire::decode_untyped;
use crate::value::{Diagnostic, Diagnostics, Severity, Value};
use crate::{VERSION, plan};

/// `verdict` is azurerm's reply to the same request. If it has an error, ours would only repeat it.
pub(crate) fn validate(kind: &Kind, method: &str, request: &[u8], verdict: Bytes) -> Answer<Bytes> {
    if methods::has_errors(method, &verdict) && !matches!(kind, Kind::Unfit) {
        return Ok(verdict);
    }
    let validate_config::Request { type_name, config } = decode(request)?;
    Ok(methods::with_diagnostics(method, &verdict, own_findings(kind, &type_name, &decode_untyped(config)?)))
}

pub(super) fn own_findings(kind: &Kind, type_name: &str, config: &Value) -> Diagnostics {
    let fields = match kind {
        Kind::Resource(served) => &served.own.fields,
        Kind::DataSource(served) => &served.own.fields,
        Kind::Unfit => {
            let detail = format!(
                "This azurerm has changed the schema of {type_name} in a way that azfix {VERSION} does not know, so \
                 azurerm handles the type, without azfix's fixes. Upgrade azfix, or accept that with `--except \
                 {type_name}` or AZFIX_EXCEPT."
            );
            return Diagnostic::warning(format!("azfix leaves {type_name} to azurerm"), detail).into();
        }
    };
    let ty = object_type(fields);
    let own_config = reshape(config, &ty, &Value::Null);
    let mut findings = softened(match kind {
        Kind::Resource(served) => plan::validate_resource(served.own, &own_config),
        _ => plan::validate(fields, &own_config),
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
