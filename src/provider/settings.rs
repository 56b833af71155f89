//! What the provider block says about how resources behave.

use super::strings;
use crate::engine::Settings;
use crate::resources::{self, Features};
use crate::schema::tags::Policy;
use crate::value::Value;

pub(super) fn of(config: &Value) -> Settings {
    let ignored = &config["ignore_tags"][0];
    let api_management = &config["features"][0]["api_management"][0];
    let unless_off = |flag: &Value| flag.as_bool().unwrap_or(true);
    Settings {
        tags: Policy {
            defaults: config["default_tags"][0]["tags"].clone(),
            ignored_keys: strings(&ignored["keys"]),
            ignored_prefixes: strings(&ignored["key_prefixes"]),
            ignored_unknown: ignored.has_unknown(),
            kept_names: None,
        },
        // Keys are not read on a guess.
        store_access_keys: unless_off(&config["store_access_keys"]) && !config["store_access_keys"].is_unknown(),
        refresh_by_lists: config["refresh_by_lists"].as_bool(),
        replace_on_unknown: config["replace_on_unknown"].as_bool(),
        explain: config["explain"].is_true(),
        is_under_exec: false,
        extensions: resources::extensions(&Features {
            allow_traffic_manager_put: config["allow_traffic_manager_put"].is_true(),
            allow_traffic_manager_exchange: config["allow_traffic_manager_exchange"].is_true(),
            recover_soft_deleted: unless_off(&api_management["recover_soft_deleted"]),
            purge_soft_delete_on_destroy: unless_off(&api_management["purge_soft_delete_on_destroy"]),
        }),
    }
}
