//! What each tier has, by the documentation's comparison of features. The wording of refusals is assumed.

use serde_json::Value;

use crate::simulator::json::{items, text};
use crate::simulator::reply::{Answer, Reply, refuse_if};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tier {
    Consumption,
    Developer,
    Basic,
    Standard,
    Premium,
    BasicV2,
    StandardV2,
    PremiumV2,
}

use Tier::*;

impl Tier {
    pub fn of(service: &Value) -> Answer<Self> {
        let name = &service["sku"]["name"];
        [Consumption, Developer, Basic, Standard, Premium, BasicV2, StandardV2, PremiumV2]
            .into_iter()
            .find(|tier| format!("{tier:?}").eq_ignore_ascii_case(text(name)))
            .ok_or_else(|| Reply::error(400, "InvalidParameters", format!("The sku {name} is not valid.")))
    }

    /// The dedicated tiers before v2, which alone have addresses, portal settings and tenant access.
    pub fn is_classic(self) -> bool {
        matches!(self, Developer | Basic | Standard | Premium)
    }

    pub fn is_v2(self) -> bool {
        matches!(self, BasicV2 | StandardV2 | PremiumV2)
    }

    fn capacities(self) -> std::ops::RangeInclusive<u64> {
        match self {
            Consumption => 0..=0,
            Developer => 1..=1,
            Basic => 1..=2,
            Standard => 1..=4,
            BasicV2 | StandardV2 => 1..=10,
            Premium | PremiumV2 => 1..=99,
        }
    }

    pub fn check(self, service: &Value) -> Answer<()> {
        let properties = &service["properties"];
        let network = text(&properties["virtualNetworkType"]);
        let capacity = service["sku"]["capacity"].as_u64();
        let lacks = [
            (capacity.is_none_or(|it| !self.capacities().contains(&it)), "this capacity"),
            (network == "Internal" && !matches!(self, Developer | Premium | PremiumV2), "an internal virtual network"),
            (
                network == "External" && !matches!(self, Developer | Premium | StandardV2 | PremiumV2),
                "a virtual network",
            ),
            (!items(&service["zones"]).is_empty() && !matches!(self, Premium | PremiumV2), "availability zones"),
            (!items(&properties["additionalLocations"]).is_empty() && self != Premium, "additional locations"),
            (!items(&properties["certificates"]).is_empty() && self == Consumption, "CA certificates"),
            (properties["enableClientCertificate"] == true && self != Consumption, "'enableClientCertificate'"),
        ];
        let refuse =
            |(lacking, what)| refuse_if(lacking, "NotSupported", format!("The {self:?} tier does not support {what}."));
        lacks.into_iter().try_for_each(refuse)
    }

    pub fn check_change(self, service: &Value, live: &Value) -> Answer<()> {
        let old = Self::of(live)?;
        let other_family = (old.is_classic(), old.is_v2()) != (self.is_classic(), self.is_v2());
        refuse_if(other_family, "NotSupported", format!("A service cannot move from the {old:?} tier to {self:?}."))?;
        let is_injected = |it: &Value| it["properties"]["virtualNetworkType"] == "Internal";
        let reinjected = self == PremiumV2 && is_injected(service) != is_injected(live);
        refuse_if(reinjected, "NotSupported", "A PremiumV2 service is injected into a network only at creation.")
    }
}
