//! What the front must know of a method in order to forward it, or to fail it.

use bytes::Bytes;
use prost::Message;
use tonic::Status;

use super::protobuf;
use crate::server::proto::tfplugin6::{self as pb, diagnostic::Severity};
use crate::server::wire;
use crate::value::Diagnostics;

/// What comes before the name of a method in the path of a call.
pub(crate) const SERVICE: &str = "/tfplugin5.Provider/";

/// Whether the answer may depend on the provider block. A method that is newer than this list is taken to.
pub(crate) fn needs_configuration(method: &str) -> bool {
    let is_free = ["Get", "Prepare", "Validate", "Upgrade"].iter().any(|start| method.starts_with(start))
        || matches!(method, "MoveResourceState" | "GenerateResourceConfig" | "CallFunction");
    !is_free
}

/// The type that a request is about, if its method is about one.
pub(crate) fn type_name<'a>(method: &str, request: &'a [u8]) -> &'a str {
    let number = if method == "MoveResourceState" { 5 } else { 1 };
    str::from_utf8(protobuf::field(request, number)).unwrap_or_default()
}

/// A reply that holds only these diagnostics. The CLI shows them with the resource's address, where of a gRPC error it
/// would say only that the plugin did not respond.
pub(crate) fn failure(method: &str, diagnostics: Diagnostics) -> Result<Bytes, Status> {
    if diagnostics_field(method).is_none() {
        let texts: Vec<_> = diagnostics.iter().map(|it| format!("{}: {}", it.summary, it.detail)).collect();
        return Err(Status::unknown(texts.join("\n")));
    }
    Ok(with_diagnostics(method, &[], diagnostics))
}

/// A reply to this method with more diagnostics. Two protobuf messages in a row are one, with the fields of both.
pub(crate) fn with_diagnostics(method: &str, reply: &[u8], more: impl Into<Diagnostics>) -> Bytes {
    let field = |it: pb::Diagnostic| Some(protobuf::message_of(diagnostics_field(method)?, &it.encode_to_vec()));
    reply.iter().copied().chain(wire::diagnostics(more.into()).into_iter().filter_map(field).flatten()).collect()
}

/// The diagnostics in a reply to this method.
pub(crate) fn diagnostics(method: &str, reply: &[u8]) -> Vec<pb::Diagnostic> {
    let found = protobuf::fields(reply).filter(|field| Some(field.number) == diagnostics_field(method));
    found.flat_map(|field| pb::Diagnostic::decode(field.content)).collect()
}

/// The summary and the detail of each error in a reply to this method.
pub(crate) fn errors(method: &str, reply: &[u8]) -> Vec<String> {
    let errors = diagnostics(method, reply).into_iter().filter(|it| it.severity() == Severity::Error);
    errors.map(|error| format!("{} {}", error.summary, error.detail).trim().to_owned()).collect()
}

pub(crate) fn has_errors(method: &str, reply: &[u8]) -> bool {
    !errors(method, reply).is_empty()
}

fn diagnostics_field(method: &str) -> Option<u32> {
    match method {
        "Configure" | "PlanAction" | "ValidateActionConfig" => Some(1),
        "ValidateResourceTypeConfig" | "ValidateDataSourceConfig" | "ValidateListResourceConfig" => Some(1),
        "ValidateEphemeralResourceConfig" => Some(1),
        "OpenEphemeralResource" | "RenewEphemeralResource" | "CloseEphemeralResource" => Some(1),
        "GetMetadata" | "GetFunctions" | "GetResourceIdentitySchemas" | "PrepareProviderConfig" => Some(2),
        "UpgradeResourceState" | "UpgradeResourceIdentity" | "MoveResourceState" => Some(2),
        "ReadResource" | "ReadDataSource" | "ImportResourceState" | "GenerateResourceConfig" => Some(2),
        "ApplyResourceChange" => Some(3),
        "GetSchema" | "PlanResourceChange" | "ListResource" => Some(4),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::proto::tfplugin6::apply_resource_change;
    use crate::value::Diagnostic;

    #[test]
    fn a_move_is_about_its_target() {
        let request = [protobuf::message_of(1, b"provider"), protobuf::message_of(5, b"target")].concat();
        assert_eq!(type_name("MoveResourceState", &request), "target");
    }

    #[test]
    fn a_failure_is_a_diagnostic_wherever_the_reply_has_room_for_one() {
        let error = || Diagnostic::error("Ended", "It crashed.").into();
        let reply = failure("ApplyResourceChange", error()).unwrap();
        assert!(has_errors("ApplyResourceChange", &reply));
        assert_eq!(apply_resource_change::Response::decode(reply).unwrap().diagnostics[0].detail, "It crashed.");
        assert_eq!(failure("SomethingNewer", error()).unwrap_err().message(), "Ended: It crashed.");
    }
}
