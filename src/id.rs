//! Azure resource IDs. Azure ignores letter case in them, so parsing does too.

use std::fmt;

/// A kind of Azure resource, such as `Microsoft.Network/virtualNetworks/subnets`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ResourceType {
    pub namespace: &'static str,
    /// The type of each level, outermost first, spelled as azurerm spells it in state.
    pub levels: &'static [&'static str],
}

/// The ID of a resource in a resource group.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceId {
    pub kind: ResourceType,
    pub subscription: String,
    pub group: String,
    /// One name for each level of `kind`.
    pub names: Vec<String>,
}

impl ResourceType {
    /// Parses an ID of this type.
    pub fn parse(self, text: &str) -> Option<ResourceId> {
        let pairs = pairs(text)?;
        let [(_, subscription), (_, group), (_, namespace), levels @ ..] = pairs.as_slice() else { return None };
        let keys = ["subscriptions", "resourceGroups", "providers"].iter().chain(self.levels);
        let matches = levels.len() == self.levels.len()
            && namespace.eq_ignore_ascii_case(self.namespace)
            && keys.zip(&pairs).all(|(expected, (key, _))| key.eq_ignore_ascii_case(expected));
        matches.then(|| ResourceId {
            kind: self,
            subscription: subscription.to_lowercase(),
            group: (*group).to_owned(),
            names: levels.iter().map(|(_, name)| (*name).to_owned()).collect(),
        })
    }

    /// The form of an ID of this type, for messages.
    pub fn pattern(self) -> String {
        let names = vec!["NAME".to_owned(); self.levels.len()];
        ResourceId { kind: self, subscription: "SUBSCRIPTION".into(), group: "GROUP".into(), names }.to_string()
    }

    /// The outermost type that this one lies in, or itself.
    pub fn outermost(self) -> Self {
        Self { levels: self.levels.get(..1).unwrap_or_default(), ..self }
    }
}

impl ResourceId {
    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// The outermost resource that this one lies in, or itself.
    pub fn outermost(&self) -> Self {
        Self { kind: self.kind.outermost(), names: self.names.iter().take(1).cloned().collect(), ..self.clone() }
    }

    /// Whether the ID reads back as itself. A name with a slash in it, say, would address something else.
    pub fn is_well_formed(&self) -> bool {
        self.kind.parse(&self.to_string()).is_some_and(|parsed| parsed.names == self.names)
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, subscription, group, names } = self;
        write!(f, "/subscriptions/{subscription}/resourceGroups/{group}/providers/{}", kind.namespace)?;
        kind.levels.iter().zip(names).try_for_each(|(level, name)| write!(f, "/{level}/{name}"))
    }
}

/// Whether `text` is the ID of a resource of any type.
pub fn is_resource_id(text: &str) -> bool {
    pairs(text).is_some_and(|pairs| {
        let provider = pairs.iter().position(|(key, _)| key.eq_ignore_ascii_case("providers"));
        pairs.first().is_some_and(|(key, _)| key.eq_ignore_ascii_case("subscriptions"))
            && provider.is_some_and(|position| position + 1 < pairs.len())
    })
}

/// Whether `text` can stand between two slashes of an ID.
pub fn is_segment(text: &str) -> bool {
    !matches!(text, "" | "." | "..") && !text.contains(|c: char| c == '/' || c.is_control())
}

/// The last segment of an ID, which is the resource's name.
pub fn last_segment(text: &str) -> &str {
    text.rsplit('/').next().unwrap_or(text)
}

fn pairs(text: &str) -> Option<Vec<(&str, &str)>> {
    let segments: Vec<&str> = text.strip_prefix('/')?.split('/').collect();
    let (pairs, rest) = segments.as_chunks();
    let whole = rest.is_empty() && segments.iter().all(|segment| is_segment(segment));
    whole.then(|| pairs.iter().map(|&[key, name]| (key, name)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SUBNET: ResourceType =
        ResourceType { namespace: "Microsoft.Network", levels: &["virtualNetworks", "subnets"] };
    const ID: &str = "/subscriptions/s/resourceGroups/G/providers/Microsoft.Network/virtualNetworks/V/subnets/N";

    #[test]
    fn any_letter_case_parses_to_the_canonical_form() {
        assert_eq!(SUBNET.parse(&ID.to_uppercase()).unwrap().to_string(), ID);
    }

    #[test]
    fn other_types_and_broken_ids_are_refused() {
        let network = ID.trim_end_matches("/subnets/N");
        for text in [network, &format!("{ID}/"), &ID[1..], &ID.replace("/V/", "/../"), &ID.replace("subnets", "x"), ""]
        {
            assert_eq!(SUBNET.parse(text), None, "{text}");
        }
        assert!(is_resource_id(network));
        assert!(!is_resource_id("/subscriptions/s/resourceGroups/g"));
    }

    #[test]
    fn a_name_cannot_reach_another_resource() {
        let mut id = SUBNET.parse(ID).unwrap();
        assert!(id.is_well_formed());
        id.names[1] = "a/ipConfigurations/b".into();
        assert!(!id.is_well_formed());
    }
}
