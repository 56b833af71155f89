//! `dev_overrides` in the CLI's settings. The CLI prefers a reattached provider, and still says that the override is
//! in effect.

use std::path::Path;

use super::files;
use crate::front::Refusal;
use crate::install;

/// Refuses an override of azurerm.
pub(crate) fn check_overrides() -> Result<(), Refusal> {
    for file in install::cli_configurations() {
        if overrides_azurerm(&file)? {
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

/// An address may leave out its host, and `hashicorp` too.
fn overrides_azurerm(settings: &Path) -> Result<bool, Refusal> {
    Ok(files::strings(settings)?.iter().any(|path| match files::words(path)[..] {
        ["provider_installation", "dev_overrides", address, _] => {
            let address = address.to_lowercase();
            address == "azurerm" || format!("/{address}").ends_with("/hashicorp/azurerm")
        }
        _ => false,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_entry_for_azurerm_counts() {
        let has = |entries: &str| {
            let rest = r#"direct { exclude = ["hashicorp/azurerm"] }"#;
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, format!("provider_installation {{\ndev_overrides {{\n{entries}\n}}\n{rest}\n}}"))
                .unwrap();
            overrides_azurerm(file.path()).unwrap()
        };
        assert!(has("\"a/b\" = \"${HOME}\"\n\"registry.opentofu.org/HashiCorp/azurerm\" = \"/bin\""));
        assert!(has(r#""hashicorp/azurerm"="/bin""#));
        assert!(!has("# \"hashicorp/azurerm\" = \"/bin\"\n\"acme/azurerm\" = \"hashicorp/azurerm\""));
    }
}
