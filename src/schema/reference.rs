//! The one spelling of an ID that comes from Azure.
//!
//! Azure ignores letter case in an ID and returns whichever it has kept. azurerm refuses to parse any but its own.

use crate::id::ResourceType;

/// What a field that holds IDs refers to.
#[derive(Clone, Copy)]
pub enum Reference {
    To(ResourceType),
    /// A resource of any type, such as the target of an endpoint.
    Any,
}

/// The fixed words of every ID, and those of the usual targets.
const WORDS: &[&str] = &[
    "subscriptions",
    "resourceGroups",
    "providers",
    "Microsoft.ApiManagement",
    "Microsoft.Cache",
    "Microsoft.ContainerRegistry",
    "Microsoft.DBforMySQL",
    "Microsoft.DBforPostgreSQL",
    "Microsoft.DocumentDB",
    "Microsoft.EventHub",
    "Microsoft.Insights",
    "Microsoft.KeyVault",
    "Microsoft.Kusto",
    "Microsoft.Monitor",
    "Microsoft.Network",
    "Microsoft.ServiceBus",
    "Microsoft.SignalRService",
    "Microsoft.Sql",
    "Microsoft.Storage",
    "Microsoft.StorageSync",
    "Microsoft.Web",
    "clusters",
    "databaseAccounts",
    "flexibleServers",
    "namespaces",
    "privateLinkScopes",
    "privateLinkServices",
    "publicIPAddresses",
    "redis",
    "signalR",
    "storageAccounts",
];

impl Reference {
    /// `id` with its fixed words as azurerm spells them. Names stay as they are, and so does a word that is not known.
    pub fn spell(self, id: &str) -> String {
        if let Self::To(kind) = self
            && let Some(parsed) = kind.parse(id)
        {
            return parsed.to_string();
        }
        let mut segments: Vec<&str> = id.split('/').collect();
        for position in 1..segments.len() {
            // Words and names take turns, except that a word follows `providers`.
            let is_word = position % 2 == 1 || segments[position - 1] == "providers";
            let known = WORDS.iter().find(|word| word.eq_ignore_ascii_case(segments[position]));
            if let Some(word) = known.filter(|_| is_word) {
                segments[position] = word;
            }
        }
        segments.join("/")
    }
}
