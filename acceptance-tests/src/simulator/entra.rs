//! The cloud's metadata, sign-in, and the check of tokens.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::prelude::*;
use serde_json::{Value, json};

use super::azure::Azure;
use super::json::{guid, text};
use super::reply::{Answer, Reply};
use super::{CLIENT_ID, CLIENT_SECRET, CLOUD_NAME, OTHER_TENANT_ID, TENANT_ID};
use crate::Request;

const OBJECT_ID: &str = "0b1ec700-0000-4000-8000-000000000001";
const LIFETIME: u64 = 3599;

pub struct Token {
    tenant: String,
    pub expired: bool,
}

/// Every endpoint is the simulator itself, so that no client is led anywhere else.
pub fn metadata(azure: &Azure, request: &Request) -> Reply {
    let url = format!("{}/", azure.url);
    let cloud = json!({
        "name": CLOUD_NAME,
        "resourceManager": url,
        "portal": url,
        "graph": url,
        "graphAudience": url,
        "microsoftGraphResourceId": url,
        "authentication": {
            "loginEndpoint": azure.url, "audiences": [url], "tenant": "common", "identityProvider": "AAD",
        },
        "suffixes": {
            "storage": "core.invalid", "keyVaultDns": "vault.invalid", "sqlServerHostname": "database.invalid",
        },
    });
    // Versions before 2022 list every cloud, and later ones describe this one.
    let lists_clouds = request.parameter("api-version").is_some_and(|version| version.as_str() < "2022");
    Reply::ok(if lists_clouds { json!([cloud]) } else { cloud })
}

/// azurerm 2 asks the directory for its own object ID.
pub fn service_principals() -> Reply {
    Reply::ok(json!({"value": [{"objectType": "ServicePrincipal", "objectId": OBJECT_ID, "appId": CLIENT_ID}]}))
}

/// Both token endpoints. Any client assertion is accepted; tests find it in the request log.
pub fn token(azure: &mut Azure, request: &Request, tenant: &str) -> Answer {
    let form = &request.body;
    let refuse = |status, error: &str, description: &str| {
        let description = format!("{description}\r\nTrace ID: {}\r\nCorrelation ID: {}", guid(), guid());
        Err(Reply::new(status, json!({"error": error, "error_description": description})))
    };
    if ![TENANT_ID, OTHER_TENANT_ID].contains(&tenant) {
        return refuse(400, "invalid_request", &format!("AADSTS90002: Tenant '{tenant}' not found."));
    }
    if form["grant_type"] != "client_credentials" {
        return refuse(400, "unsupported_grant_type", "AADSTS70003: The app requested an unsupported grant type.");
    }
    if form["client_id"] != CLIENT_ID {
        let client = text(&form["client_id"]);
        return refuse(400, "unauthorized_client", &format!("AADSTS700016: Application '{client}' was not found."));
    }
    if text(&form["client_assertion"]).is_empty() && form["client_secret"] != CLIENT_SECRET {
        return refuse(401, "invalid_client", "AADSTS7000215: Invalid client secret provided.");
    }
    let mut body = json!({"token_type": "Bearer", "access_token": issue(azure, tenant), "expires_in": LIFETIME});
    if !request.is("POST", "v2.0/token") {
        // The first version gives its numbers as strings.
        body["expires_in"] = json!(LIFETIME.to_string());
        body["expires_on"] = json!((now() + LIFETIME).to_string());
        body["not_before"] = json!(now().to_string());
        body["resource"] = form["resource"].clone();
    }
    Ok(Reply::ok(body))
}

pub fn issue(azure: &mut Azure, tenant: &str) -> String {
    let part = |value: Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let claims = json!({
        "aud": azure.url, "tid": tenant, "oid": OBJECT_ID, "sub": OBJECT_ID, "appid": CLIENT_ID, "idtyp": "app",
        "iat": now(), "nbf": now(), "exp": now() + LIFETIME, "uti": guid(),
    });
    let token = [part(json!({"typ": "JWT", "alg": "RS256"})), part(claims), part(json!("unsigned"))].join(".");
    azure.tokens.insert(token.clone(), Token { tenant: tenant.into(), expired: false });
    token
}

pub fn authorize(azure: &Azure, request: &Request) -> Answer<()> {
    let refuse = |code, message| Err(Reply::error(401, code, message));
    let Some(token) = request.header("authorization").and_then(|header| header.strip_prefix("Bearer ")) else {
        return refuse("AuthenticationFailed", "The 'Authorization' header is missing or is not a bearer token.");
    };
    match azure.tokens.get(token) {
        None => refuse("InvalidAuthenticationToken", "The access token was not issued by this simulator."),
        Some(token) if token.expired => refuse("ExpiredAuthenticationToken", "The access token has expired."),
        Some(token) if token.tenant != TENANT_ID => {
            refuse("InvalidAuthenticationTokenTenant", "The access token is not from the subscription's tenant.")
        }
        Some(_) if azure.reader_only && !request.is("GET|HEAD", "*") => {
            let Request { method, path, .. } = request;
            let message = format!("The client '{CLIENT_ID}' does not have authorization to {method} scope '{path}'.");
            Err(Reply::error(403, "AuthorizationFailed", message))
        }
        Some(_) => Ok(()),
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
