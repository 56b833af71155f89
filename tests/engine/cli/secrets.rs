//! No secret is in the output or in the log at `TF_LOG=TRACE`, even while requests fail.

use acceptance_tests::estate::CERTIFICATE;
use acceptance_tests::simulator::{CLIENT_SECRET, arm_error};
use azfix::value::Json;

use crate::cases::Case;

#[test]
fn at_trace() {
    for case in ["eventhub_namespace", "servicebus_namespace", "api_management"].map(Case::new) {
        let mut tf = case.azure.workspace();
        tf.unset_env("TF_LOG_PROVIDER").env("TF_LOG", "TRACE");
        let (mut secrets, mut shown) = (vec![CLIENT_SECRET.to_owned(), CERTIFICATE.pfx[..80].into()], String::new());
        for config in [case.first.clone(), case.second(), Json::Null] {
            case.azure.on("PUT|PATCH|DELETE", &case.id()).times(1).answer(500, arm_error("InternalServerError", "No."));
            let run = case.declare(&mut tf, &config).apply_leaving_a_diff();
            shown.extend([run.log, run.stdout, run.stderr]);
            if !config.is_null() {
                let state = case.config(&tf.state(&case.address()));
                secrets.extend(case.resource.fields.iter().flat_map(|field| field.secrets(&state)).map(String::from));
            }
        }
        for request in case.azure.requests().iter() {
            secrets.extend(request.header("authorization").map(|header| header.replace("Bearer ", "")));
            secrets.extend(request.parameter("s"));
        }
        // The certificate's password is a word that the configuration has elsewhere too.
        secrets.retain(|secret| !["", "example"].contains(&secret.as_str()));
        secrets.sort();
        secrets.dedup();

        assert!(secrets.len() > 8 && shown.contains("[TRACE]") && shown.contains("Retrying in "), "{secrets:?}");
        secrets.retain(|secret| shown.contains(secret));
        assert_eq!(secrets, [""; 0]);
    }
}
