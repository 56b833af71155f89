//! The developer portal's settings and tenant access: children that only the classic tiers have.

use serde_json::json;

use super::CHILD_API_VERSION;
use super::tier::CLASSIC;
use crate::schema::{Access, Field, Lens, Omitted, Removal, SubResource, Update, block, bool, check, lens, string};
use crate::value::{Diagnostics, Json, Path, Value};

const SIGN_IN: &str = "sign-in settings";
const SIGN_UP: &str = "sign-up settings";
const DELEGATION: &str = "delegation settings";
const DELEGATION_KEY: &str = "delegation's validation key";
const TENANT_ACCESS: &str = "tenant access settings";
const TENANT_KEYS: &str = "tenant access keys";

/// Azure wants a URL and a key even while delegation is off. These are the ones that azurerm leaves behind.
const PLACEHOLDERS: [(&str, &str); 2] =
    [("url", "https://www.placeholder.com"), ("validationKey", "cGxhY2Vob2xkZXIxCg==")];

pub(super) fn sub_resources() -> Vec<SubResource> {
    let put = Access::Setting(Update::Put { without: &[] });
    let sub_resource = |(name, path, access)| SubResource {
        name,
        path,
        api_version: CHILD_API_VERSION,
        access,
        requirement: Some(CLASSIC),
    };
    let sub_resources = [
        (SIGN_IN, "portalsettings/signin", put),
        (SIGN_UP, "portalsettings/signup", put),
        (DELEGATION, "portalsettings/delegation", put),
        (DELEGATION_KEY, "portalsettings/delegation/listSecrets", Access::Secrets),
        (TENANT_ACCESS, "tenant/access", Access::Setting(Update::Patch { together: &[] })),
        (TENANT_KEYS, "tenant/access/listSecrets", Access::Secrets),
    ];
    sub_resources.map(sub_resource).into()
}

pub(super) fn fields() -> [Field; 4] {
    let sign_in = block(
        "sign_in",
        "Signing in to the developer portal.",
        [enabled("Whether anonymous visitors are sent to sign in.").secure_when(true)],
    );
    [sign_in.in_sub_resource(SIGN_IN, "properties").by_choice(off()), sign_up(), delegation(), tenant_access()]
        .map(|field| field.needs(CLASSIC))
}

fn enabled(description: &str) -> Field {
    bool("enabled", description).required().at("enabled")
}

fn off() -> Removal {
    Removal::Resets(Value::object([("enabled", false.into())]))
}

fn sign_up() -> Field {
    let terms = [
        enabled("Whether the terms are shown."),
        bool("consent_required", "Whether users must accept them.").required().at("consentRequired"),
        string("text", "The terms.").at("text").cleared_as(json!("")),
    ];
    let members = [
        enabled("Whether users can sign up.").secure_when(false),
        block("terms_of_service", "The terms of service.", terms).required().at("termsOfService"),
    ];
    let no_terms = Value::object([("enabled", false.into()), ("consent_required", false.into())]);
    block("sign_up", "Signing up on the developer portal. A new service has it off.", members)
        .in_sub_resource(SIGN_UP, "properties")
        .by_choice(Removal::Resets(Value::object([
            ("enabled", false.into()),
            ("terms_of_service", Value::List(vec![no_terms])),
        ])))
        .reset_at_create()
        // Azure's default is on and azurerm's is off, so only the terms tell that someone has chosen.
        .default_when(|sign_up| is_idle(&sign_up["terms_of_service"][0], &["enabled", "consent_required", "text"]))
}

fn delegation() -> Field {
    let unless_placeholder = |(member, placeholder): (&str, &'static str)| {
        Lens::from(member).convert(move |found| if found == placeholder { Json::Null } else { found }, |given| given)
    };
    let [url, key] = PLACEHOLDERS.map(unless_placeholder);
    let members = [
        bool("subscriptions_enabled", "Whether product subscriptions are delegated.").at("subscriptions/enabled"),
        bool("user_registration_enabled", "Whether sign-in and sign-up are delegated.").at("userRegistration/enabled"),
        string("url", "The site to delegate to.").at(url).check(check::http_url()),
        string("validation_key", "The key that signs each request to that site.")
            .at("validationKey")
            .returned_by(DELEGATION_KEY, key)
            .when_omitted(Omitted::Assigned)
            .check(check::matches("base64", "[A-Za-z0-9+/]+={0,2}")),
    ];
    block("delegation", "Handing the developer portal's sign-in and subscriptions to another site.", members)
        .in_sub_resource(DELEGATION, Lens::from("properties").convert(|settings| settings, with_placeholders))
        .by_choice(Removal::Resets(Value::object::<&str>([])))
        .default_when(|delegation| is_idle(delegation, &["subscriptions_enabled", "user_registration_enabled", "url"]))
}

fn with_placeholders(mut settings: Json) -> Json {
    let is_on =
        ["subscriptions/enabled", "userRegistration/enabled"].iter().any(|path| lens::get(&settings, path) == true);
    for (member, placeholder) in PLACEHOLDERS {
        if !is_on && lens::text(&settings, member).is_empty() {
            lens::put(&mut settings, member, json!(placeholder));
        }
    }
    settings
}

fn is_idle(settings: &Value, members: &[&str]) -> bool {
    members.iter().all(|&member| settings[member].is_empty() || settings[member].as_bool() == Some(false))
}

fn tenant_access() -> Field {
    let key = |name, description, member: &str| {
        string(name, description).in_sub_resource(TENANT_KEYS, member).sensitive().computed()
    };
    let members = [
        enabled("Whether the direct management API is on.").secure_when(false),
        string("tenant_id", "The identifier to sign its tokens with.").in_sub_resource(TENANT_KEYS, "id").computed(),
        key("primary_key", "The primary key.", "primaryKey"),
        key("secondary_key", "The secondary key.", "secondaryKey"),
    ];
    block("tenant_access", "The direct management API. Declare the block to read its keys.", members)
        .in_sub_resource(TENANT_ACCESS, "properties")
        .by_choice(off())
}

pub(super) fn validate(config: &Value, diagnostics: &mut Diagnostics) {
    let delegation = &config["delegation"][0];
    let is_on = delegation["subscriptions_enabled"].is_true() || delegation["user_registration_enabled"].is_true();
    if is_on && delegation["url"].is_empty() {
        let path = Path::from("delegation").index(0).attribute("url");
        diagnostics.error(path, "is needed while anything is delegated. Give it the site to delegate to.");
    }
}
