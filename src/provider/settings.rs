//! What the provider block says about how resources behave.

use super::strings;
use crate::engine::Settings;
use crate::resources;
use crate::schema::tags::Policy;
use crate::value::Value;

pub(super) fn of(config: &Value) -> Settings {
    let ignored = &config["ignore_tags"][0];
    Settings {
        tags: Policy {
            defaults: config["default_tags"][0]["tags"].clone(),
            ignored_keys: strings(&ignored["keys"]),
            ignored_prefixes: strings(&ignored["key_prefixes"]),
            ignored_unknown: ignored.has_unknown(),
            kept_names: None,
        },
        // Keys are not read on a guess.
        store_access_keys: config["store_access_keys"].is_null() || config["store_access_keys"].is_true(),
        refresh_by_lists: config["refresh_by_lists"].as_bool(),
        replace_on_unknown: config["replace_on_unknown"].as_bool(),
        explain: config["explain"].is_true(),
        is_under_exec: false,
        extensions: resources::extensions(config),
    }
}
