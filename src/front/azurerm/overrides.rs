//! `dev_overrides` in the CLI's settings. The CLI prefers a reattached provider, and still says that the override is
//! in effect.

use regex_lite::Regex;

use super::files;
use crate::front::Refusal;
use crate::install;

/// Refuses an override of azurerm.
pub(crate) fn check_overrides() -> Result<(), Refusal> {
    for file in install::cli_configurations() {
        if overrides_azurerm(&files::text(&file).unwrap_or_default())? {
            return Err(format!(
                "`dev_overrides` in {} names azurerm, and azfix runs only the azurerm of the lock file: remove the \
                 override, or run without azfix",
                file.display()
            )
            .into());
        }
    }
    Ok(())
}

/// The settings are in HCL 1, whose quoted keys a parser of today's HCL refuses.
fn overrides_azurerm(settings: &str) -> Result<bool, Refusal> {
    let entry = r#"(?i)dev_overrides[^{]*\{(?:"[^"]*"|[^"}])*"(?:(?:[^"/]+/)?hashicorp/)?azurerm"\s*[=:]"#;
    Ok(Regex::new(entry)?.is_match(&files::without_comments(settings)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_entry_for_azurerm_counts() {
        let has = |entries: &str| {
            let rest = r#"direct { exclude = ["hashicorp/azurerm"] }"#;
            overrides_azurerm(&format!("provider_installation {{\ndev_overrides {{\n{entries}\n}}\n{rest}\n}}"))
                .unwrap()
        };
        assert!(has("\"a/b\" = \"${HOME}\"\n\"registry.opentofu.org/HashiCorp/azurerm\" = \"/bin\""));
        assert!(has(r#""hashicorp/azurerm"="/bin""#));
        assert!(!has("# \"hashicorp/azurerm\" = \"/bin\"\n\"acme/azurerm\" = \"hashicorp/azurerm\""));
    }
}
