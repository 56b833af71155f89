//! Claims challenges, by which ARM asks for a stronger sign-in, such as one with multi-factor authentication.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD as BASE64, URL_SAFE_NO_PAD as BASE64URL};
use reqwest::header::{AUTHORIZATION, HeaderMap, WWW_AUTHENTICATE};
use serde_json::Value as Json;
use uuid::Uuid;

/// In characters of base64. Azure's challenges have about a hundred.
const LONGEST_CLAIMS: usize = 2000;

/// The `az login` line that answers the challenge in `answer`, if it has one. `sent` are the request's headers.
///
/// A user will paste this into a shell, so each value is parsed and then written anew.
pub fn login_command(answer: &HeaderMap, sent: &HeaderMap) -> Option<String> {
    let mut challenges = answer.get_all(WWW_AUTHENTICATE).iter().filter_map(|header| header.to_str().ok());
    let claims = BASE64.encode(challenges.find_map(claims)?.to_string());
    // Multi-factor authentication counts only in the tenant where it was done.
    let tenant = tenant(sent).map(|tenant| format!(" --tenant \"{tenant}\"")).unwrap_or_default();
    (claims.len() <= LONGEST_CLAIMS).then(|| format!("az login{tenant} --claims-challenge \"{claims}\""))
}

fn claims(challenge: &str) -> Option<Json> {
    let quoted = challenge.split([' ', ',']).find_map(|parameter| parameter.strip_prefix("claims="))?;
    decode(quoted.trim_matches('"'))
}

fn tenant(sent: &HeaderMap) -> Option<Uuid> {
    let payload = sent.get(AUTHORIZATION)?.to_str().ok()?.split('.').nth(1)?;
    decode(payload)?["tid"].as_str()?.parse().ok()
}

/// A JSON object in base64. A challenge has the standard alphabet, and a token the one for URLs.
fn decode(text: &str) -> Option<Json> {
    let bytes = BASE64URL.decode(text.trim_end_matches('=').replace('+', "-").replace('/', "_")).ok()?;
    serde_json::from_slice(&bytes).ok().filter(Json::is_object)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const TENANT: &str = "72f00000-0000-4000-8000-000000000001";

    fn command(parameters: &str, tenant: &str) -> Option<String> {
        let token = format!("Bearer e30.{}.c2ln", BASE64URL.encode(json!({"tid": tenant}).to_string()));
        let challenge = format!("Bearer realm=\"\", error=\"insufficient_claims\", {parameters}");
        let headers = |name, value: String| HeaderMap::from_iter([(name, value.parse().unwrap())]);
        login_command(&headers(WWW_AUTHENTICATE, challenge), &headers(AUTHORIZATION, token))
    }

    #[test]
    fn the_line_has_the_claims_and_the_tenant_of_the_token() {
        let claims = BASE64.encode(r#"{"access_token":{"acrs":{"essential":true,"values":["p1???>>>"]}}}"#);
        assert_eq!(
            command(&format!("claims=\"{claims}\", other=\"x\""), TENANT),
            Some(format!("az login --tenant \"{TENANT}\" --claims-challenge \"{claims}\""))
        );
    }

    #[test]
    fn nothing_but_base64_and_a_guid_reaches_the_line() {
        assert_eq!(command("claims=\"e30=\"", "$(date)").unwrap(), "az login --claims-challenge \"e30=\"");
        let long = BASE64.encode(json!({"a": "a".repeat(LONGEST_CLAIMS)}).to_string());
        for claims in ["", "e30=$(date)", "e30=\";date;\"", "`date`", "bm90IEpTT04=", &long] {
            assert_eq!(command(&format!("claims=\"{claims}\""), TENANT), None, "{claims}");
        }
    }
}
