//! Tiers, and what each of them has.

use std::ops::RangeInclusive;

use serde_json::json;

use self::Tier::{Basic, BasicV2, Consumption, Developer, Premium, PremiumV2, Standard, StandardV2};
use crate::schema::{Change, Field, Lens, Requirement, check, lens, string};
use crate::value::{Json, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tier {
    Consumption,
    Developer,
    Basic,
    Standard,
    Premium,
    BasicV2,
    StandardV2,
    PremiumV2,
}

/// Azure moves a service between the tiers of one family only.
#[derive(PartialEq, Eq)]
enum Family {
    Consumption,
    Classic,
    V2,
}

const TIERS: [(Tier, &str, RangeInclusive<i64>); 8] = [
    (Consumption, "Consumption", 0..=0),
    (Developer, "Developer", 1..=1),
    (Basic, "Basic", 1..=2),
    (Standard, "Standard", 1..=4),
    (Premium, "Premium", 1..=99),
    (BasicV2, "BasicV2", 1..=10),
    (StandardV2, "StandardV2", 1..=10),
    (PremiumV2, "PremiumV2", 1..=30),
];

pub(super) const CONSUMPTION: Requirement =
    Requirement { needs: "the Consumption tier", holds: |service| is_in(service, &[Consumption]) };
pub(super) const DEDICATED: Requirement =
    Requirement { needs: "a tier other than Consumption", holds: |service| Some(!is_in(service, &[Consumption])?) };
pub(super) const CLASSIC: Requirement = Requirement {
    needs: "the Developer, Basic, Standard or Premium tier",
    holds: |service| Some(Tier::of(service)?.family() == Family::Classic),
};
pub(super) const PREMIUM: Requirement =
    Requirement { needs: "the Premium tier", holds: |service| is_in(service, &[Premium]) };

impl Tier {
    /// The service's tier, unless it is unknown or one that azfix does not model.
    pub(super) fn of(service: &Value) -> Option<Self> {
        parse(service["sku_name"].as_str()?).map(|(tier, ..)| tier)
    }

    fn family(self) -> Family {
        match self {
            Consumption => Family::Consumption,
            Developer | Basic | Standard | Premium => Family::Classic,
            BasicV2 | StandardV2 | PremiumV2 => Family::V2,
        }
    }
}

pub(super) fn is_in(service: &Value, tiers: &[Tier]) -> Option<bool> {
    Some(tiers.contains(&Tier::of(service)?))
}

pub(super) fn is_v2(service: &Value) -> bool {
    Tier::of(service).is_some_and(|tier| tier.family() == Family::V2)
}

/// Whether Azure's JSON is that of a service in a classic tier.
pub(super) fn is_classic_in_azure(service: &Json) -> bool {
    let named = TIERS.into_iter().find(|(_, name, _)| name.eq_ignore_ascii_case(lens::text(service, "sku/name")));
    named.is_some_and(|(tier, ..)| tier.family() == Family::Classic)
}

/// The service's number of units.
pub(super) fn capacity(service: &Value) -> Option<i64> {
    parse(service["sku_name"].as_str()?).map(|(.., units)| units)
}

/// Whether the tier changes or may change, as opposed to the capacity alone.
pub(super) fn changes(service: &Change) -> bool {
    service.touches(&["sku_name"]) && Tier::of(service.planned).is_none_or(|tier| Some(tier) != Tier::of(service.prior))
}

pub(super) fn sku_name() -> Field {
    let listed = TIERS.map(|(_, name, units)| match units.into_inner() {
        (least, most) if least == most => format!("`{name}_{least}`"),
        (least, most) => format!("`{name}_{least}` to `{name}_{most}`"),
    });
    let expects = format!("a tier and a capacity in the form TIER_CAPACITY: {}", listed.join(", "));
    let join = |sku: Json| json!(format!("{}_{}", lens::text(&sku, "name"), sku["capacity"].as_i64().unwrap_or(0)));
    let split = |sku: Json| {
        sku.as_str().and_then(parse).map_or(Json::Null, |(_, name, units)| json!({"name": name, "capacity": units}))
    };
    let description = "The tier and the capacity. A move between Consumption, the classic tiers and the v2 tiers needs \
                       a new service.";
    string("sku_name", description)
        .required()
        .quotable()
        .at(Lens::from("sku").convert(join, split))
        .ignore_case()
        .check(check::string(expects, |sku| parse(sku).is_some()))
        .requires_replace_if(changes_family)
}

fn changes_family(service: &Change, _: &Change) -> bool {
    match (Tier::of(service.prior), Tier::of(service.planned)) {
        (Some(prior), Some(planned)) => prior.family() != planned.family(),
        _ => false,
    }
}

fn parse(sku_name: &str) -> Option<(Tier, &'static str, i64)> {
    let (given, digits) = sku_name.split_once('_')?;
    let units = digits.parse().ok().filter(|units: &i64| units.to_string() == digits)?;
    let (tier, name, _) =
        TIERS.into_iter().find(|(_, name, range)| name.eq_ignore_ascii_case(given) && range.contains(&units))?;
    Some((tier, name, units))
}
