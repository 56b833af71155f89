//! The words that the table is written in, and what follows from a row.

use super::state::State;
use super::table::{FAMILIES, OTHER_TAGS};
use crate::schema::TagRoute;

/// Rows that get the same fixes, on the same evidence.
pub struct Family {
    pub title: &'static str,
    pub evidence: &'static str,
    /// The error codes after which a write is sent again. A write that is not safe to repeat must have none.
    pub busy_codes: &'static [&'static str],
    /// How tags are sent alone, in order.
    pub tag_routes: &'static [TagRoute],
    /// The version at which azfix itself may read and tag the object whose ID is the resource's `id`.
    pub api_version: Option<&'static str>,
    pub rows: &'static [Row],
}

pub struct Row {
    /// Without `azurerm_`.
    pub name: &'static str,
    /// The ID that azurerm gives, with arguments in braces. `Network/x/{name}` is short for that path under
    /// `Microsoft.Network`, in the group `resource_group_name`. The outermost resource in the ID is the parent. Where
    /// azurerm's versions take different arguments, ` or ` parts the forms.
    pub id: &'static str,
    /// An argument with the ID of a second parent, such as the far end of a peering.
    pub other_parent: Option<&'static str>,
    /// azurerm sends more requests after the one that makes the object, so a refused create may have made it.
    pub is_made_in_steps: bool,
}

/// What azfix may do for a forwarded type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fix {
    WaitWhileBusy,
    NoOrphans,
    TagsAlone,
    IgnoreTags,
}

/// The fixes that cover a type. [`Fix::IgnoreTags`] has an effect only if the type has a map of `tags`.
pub fn fixes(type_name: &str) -> Vec<Fix> {
    let family = find(type_name).map(|(family, _)| family);
    let is_named = |pattern: &&str| match pattern.split_once('*') {
        Some((start, end)) => type_name.starts_with(start) && type_name.ends_with(end),
        None => type_name == *pattern,
    };
    let all = [
        (Fix::WaitWhileBusy, family.is_some_and(|family| !family.busy_codes.is_empty())),
        (Fix::NoOrphans, family.is_some()),
        (Fix::TagsAlone, family.is_some_and(|family| !family.tag_routes.is_empty())),
        (Fix::IgnoreTags, !OTHER_TAGS.iter().any(is_named)),
    ];
    all.into_iter().filter_map(|(fix, covers)| covers.then_some(fix)).collect()
}

pub(super) fn find(type_name: &str) -> Option<(&'static Family, &'static Row)> {
    let name = type_name.strip_prefix("azurerm_")?;
    FAMILIES.iter().find_map(|family| Some((family, family.rows.iter().find(|row| row.name == name)?)))
}

pub(super) const fn row(name: &'static str, id: &'static str) -> Row {
    Row { name, id, other_parent: None, is_made_in_steps: false }
}

impl Row {
    pub(super) const fn and_parent(self, argument: &'static str) -> Self {
        Self { other_parent: Some(argument), ..self }
    }

    pub(super) const fn made_in_steps(self) -> Self {
        Self { is_made_in_steps: true, ..self }
    }

    /// The ID that these arguments lead to. `subscription` is awaited only if no argument has it.
    pub(super) async fn id_of(
        &self,
        state: &State,
        subscription: impl Future<Output = Option<String>>,
    ) -> Option<String> {
        let (form, path) = self.id.split(" or ").find_map(|form| Some((form, fill(form, state)?)))?;
        if form.starts_with('{') {
            return Some(path);
        }
        let group = state.text("resource_group_name")?;
        let subscription = match state.text("id").and_then(|id| id.split('/').nth(2)) {
            Some(own) => own.to_owned(),
            None => subscription.await?,
        };
        Some(format!("/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.{path}"))
    }
}

/// `None` if an argument in braces is not set.
fn fill(template: &str, state: &State) -> Option<String> {
    let (mut filled, mut rest) = (String::new(), template);
    while let Some((text, placeholder)) = rest.split_once('{') {
        let (name, after) = placeholder.split_once('}')?;
        filled += text;
        filled += state.text(name)?;
        rest = after;
    }
    Some(filled + rest)
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn id_of(type_name: &str, arguments: &[(&str, &str)]) -> Option<String> {
        let (_, row) = find(type_name).unwrap();
        row.id_of(&State::of(arguments), async { Some("s".into()) }).now_or_never().unwrap()
    }

    #[test]
    fn an_id_takes_the_first_form_whose_arguments_are_set_and_they_stay_text() {
        let zone = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Network/privateDnsZones/z";
        let record = |more: &[_]| id_of("azurerm_private_dns_a_record", &[&[("name", "{name}")], more].concat());
        let expected = Some(format!("{zone}/A/{{name}}"));
        assert_eq!(record(&[("private_dns_zone_id", zone)]), expected);
        assert_eq!(record(&[("private_dns_zone_id", ""), ("resource_group_name", "g"), ("zone_name", "z")]), expected);
        assert_eq!(record(&[("zone_name", "z")]), None);
    }

    #[test]
    fn a_type_with_no_row_gets_only_ignore_tags_and_that_only_for_arm_tags() {
        assert_eq!(fixes("azurerm_storage_account"), [Fix::IgnoreTags]);
        assert_eq!(fixes("azurerm_kubernetes_cluster_node_pool"), []);
        assert_eq!(fixes("azurerm_private_dns_a_record"), [Fix::NoOrphans]);
    }
}
