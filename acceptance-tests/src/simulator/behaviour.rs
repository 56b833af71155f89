//! What the simulator does where public evidence does not say what Azure does.

use std::time::Duration;

use super::ReadLimit;

/// One switch for each assumed fact. The defaults are the likeliest reading; azfix must be right either way.
#[derive(Clone, Debug)]
pub struct Behaviour {
    /// How many looks at a long operation find it still running. Any request for its resource is a look too.
    pub polls: u32,
    /// How long an operation runs at least. Only the benchmark lets the clock matter.
    pub operation_time: Duration,
    /// How long each answer takes over HTTPS.
    pub latency: Duration,
    pub read_limit: ReadLimit,
    /// The `Retry-After` of Network and API Management operations. Azure says 10 or 20; namespaces never send one.
    pub retry_after: Option<u32>,
    /// Items in one page of a list.
    pub page_size: usize,
    /// Lists begin with an empty page that has a `nextLink`.
    pub empty_first_page: bool,
    /// `If-None-Match: *` gives 412 on an existing object that has an etag. Those without one always ignore it.
    pub if_none_match_honoured: bool,
    /// Subnet, DNS zone and target IDs come back with their resource group in capitals.
    pub references_in_other_case: bool,
    /// Tag names come back in lower case.
    pub tag_names_in_lower_case: bool,
    /// How the Tags API answers a write.
    pub tags_api_reply: TagsApiReply,
    /// What a PATCH does with the map of user-assigned identities.
    pub identity_patch: IdentityPatch,

    /// The Tags API can tag an endpoint to a geo-replicated Redis cache.
    pub redis_allows_tags_api: bool,
    /// A PATCH of tags can.
    pub redis_allows_patch: bool,
    /// A PUT that repeats the connection just as a GET gave it can. A rebuilt body never does (azurerm#20909).
    pub redis_allows_echoed_put: bool,
    /// Deleting an endpoint removes its zone group. Otherwise the delete is refused while there is one.
    pub endpoint_delete_removes_zone_group: bool,
    /// How long an endpoint's network interface is still there after the endpoint has gone (azurerm#28831).
    pub interface_outlives_endpoint: Duration,
    /// Another PUT heals a `Failed` endpoint. Otherwise it fails the same way until the endpoint is deleted.
    pub put_heals_failed_endpoint: bool,

    /// A profile PATCH clears a list that is sent as `[]`.
    pub profile_patch_clears_by_empty_list: bool,
    /// A profile PATCH clears the path when it is sent as `""`.
    pub profile_patch_clears_by_empty_string: bool,
    /// A profile PATCH clears a value that is sent as `null`.
    pub profile_patch_clears_by_null: bool,
    /// A profile PATCH keeps the members of `monitorConfig` that it leaves out.
    pub profile_patch_merges_monitor_config: bool,

    /// How an Event Hubs namespace answers a create or an update.
    pub event_hubs_reply: NamespaceReply,
    /// How a Service Bus namespace answers a create.
    pub service_bus_reply: NamespaceReply,
    /// `zoneRedundant: true` in a region without zones is a 400. Otherwise it is stored as `false`.
    pub zone_redundant_refused_without_zones: bool,
    /// In a region with zones, Service Bus reports `true` whatever was sent, as recorded since 2025.
    pub service_bus_always_zone_redundant: bool,
    /// In a region with zones, Event Hubs Basic and Standard report `true` when the flag was left out.
    pub event_hubs_zone_redundant_by_default: bool,
    /// A Service Bus PUT must repeat the live flag, as in October 2024 (azurerm#27239).
    pub service_bus_put_demands_zone_flag: bool,
    /// An Event Hubs update of more than tags must repeat the live flag.
    pub event_hubs_patch_demands_zone_flag: bool,
    /// A namespace whose update has failed shows the new values. Otherwise it shows the old. Either way it is `Failed`.
    pub failed_namespace_update_shows_new_values: bool,
    /// A rule set's `publicNetworkAccess` is the namespace's own setting.
    pub rule_set_shares_public_access: bool,
    /// `Deny` without rules is stored when public access is off. With access on it never is.
    pub deny_without_rules_kept_when_private: bool,
    /// Infrastructure encryption can be turned on once a namespace has its key. Microsoft's manual says both.
    pub infrastructure_encryption_turns_on_later: bool,
    /// `listKeys` answers while local authentication is off.
    pub list_keys_without_local_auth: bool,
    /// A write that names TLS 1.3 is refused at an API version whose specification lacks it (azure-powershell#30066).
    pub tls_1_3_needs_newer_api: bool,

    /// A service may change subnet, network mode or zones and keep its own public IP resource.
    pub apim_moves_with_same_public_ip: bool,
    /// A change of tier gives a service new addresses.
    pub apim_tier_change_moves_addresses: bool,
    /// Switches left out of `customProperties` turn on, as on services made by April 2018. Otherwise they turn off.
    pub apim_old_protocol_defaults: bool,
    /// A subnet stays in use after a move, until [`Simulator::free_left_subnets`](super::Simulator::free_left_subnets).
    pub apim_holds_left_subnet: bool,
    /// Operations name only `Location`, as older API versions did.
    pub apim_polls_by_location_only: bool,
}

/// The ways in which the Tags API answers a write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TagsApiReply {
    /// 200 with the tags (recorded by the Azure SDK for .NET).
    Immediate,
    /// 202 with a `Location` that works.
    Accepted,
    /// 202 with a `Location` that gives 404, although the write succeeds (azure-sdk-for-net#39799).
    AcceptedButPollFails,
}

/// The ways in which resource providers take `userAssignedIdentities` in a PATCH.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IdentityPatch {
    /// Only a null entry removes an identity (the specification's example; hashicorp/pandora#4787).
    Merges,
    /// The map is replaced, and a null entry counts as left out.
    Replaces,
    /// The map is replaced, and a null entry is a 400 (azurerm#25058).
    RefusesNull,
}

/// The three shapes in which namespaces have been recorded answering a write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NamespaceReply {
    /// 200, `Created` and `status: Activating`, with no polling header.
    Activating,
    /// 201 and `Creating`, with no polling header.
    WithoutHeaders,
    /// 201 with both polling headers.
    WithHeaders,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self {
            polls: 1,
            operation_time: Duration::ZERO,
            latency: Duration::ZERO,
            read_limit: ReadLimit::Off,
            retry_after: Some(0),
            page_size: 100,
            empty_first_page: false,
            if_none_match_honoured: true,
            references_in_other_case: false,
            tag_names_in_lower_case: false,
            tags_api_reply: TagsApiReply::Immediate,
            identity_patch: IdentityPatch::Merges,
            redis_allows_tags_api: true,
            redis_allows_patch: true,
            redis_allows_echoed_put: false,
            endpoint_delete_removes_zone_group: true,
            interface_outlives_endpoint: Duration::ZERO,
            put_heals_failed_endpoint: true,
            profile_patch_clears_by_empty_list: true,
            profile_patch_clears_by_empty_string: true,
            profile_patch_clears_by_null: true,
            profile_patch_merges_monitor_config: true,
            event_hubs_reply: NamespaceReply::WithoutHeaders,
            service_bus_reply: NamespaceReply::WithHeaders,
            zone_redundant_refused_without_zones: false,
            service_bus_always_zone_redundant: true,
            event_hubs_zone_redundant_by_default: false,
            service_bus_put_demands_zone_flag: false,
            event_hubs_patch_demands_zone_flag: false,
            failed_namespace_update_shows_new_values: false,
            rule_set_shares_public_access: true,
            deny_without_rules_kept_when_private: false,
            infrastructure_encryption_turns_on_later: true,
            list_keys_without_local_auth: true,
            tls_1_3_needs_newer_api: true,
            apim_moves_with_same_public_ip: false,
            apim_tier_change_moves_addresses: false,
            apim_old_protocol_defaults: false,
            apim_holds_left_subnet: true,
            apim_polls_by_location_only: false,
        }
    }
}
