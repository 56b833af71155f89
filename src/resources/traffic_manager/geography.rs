//! The data source `azfix_traffic_manager_geographical_location`.

use super::API_VERSION;
use crate::schema::{DataSource, Lookup, check, lens, string};
use crate::value::Json;

pub(crate) fn data_source() -> DataSource {
    let lookup = Lookup::Search {
        path: "/providers/Microsoft.Network/trafficManagerGeographicHierarchies/default",
        api_version: API_VERSION,
        find: |hierarchy, name| code_of(lens::get(hierarchy, "properties/geographicHierarchy"), name),
        advice: "Traffic Manager has no region of that name. Give one from its geographic hierarchy, such as \
                 \"World\", \"Europe\" or \"Germany\".",
    };
    let fields = vec![
        string("name", "The region's name, such as `Europe`, in any letter case.").required().check(check::not_blank()),
        string("id", "Its code, such as `GEO-EU`.").computed(),
    ];
    DataSource::new(
        "traffic_manager_geographical_location",
        "The code of a region, for `geo_mappings`.",
        lookup,
        fields,
    )
}

fn code_of(region: &Json, name: &str) -> Option<String> {
    if lens::text(region, "name").to_lowercase() == name.to_lowercase() {
        return region["code"].as_str().map(str::to_owned);
    }
    lens::items(&region["regions"]).iter().find_map(|inner| code_of(inner, name))
}
