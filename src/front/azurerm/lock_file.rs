//! azurerm's entries in `.terraform.lock.hcl`.

use std::path::Path;

use regex_lite::Regex;

use super::files;
use crate::front::Refusal;

pub(super) const NAME: &str = ".terraform.lock.hcl";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Locked {
    /// `HOST/hashicorp/azurerm`
    pub address: String,
    pub version: String,
    /// Each with its scheme, such as `h1:`.
    pub hashes: Vec<String>,
}

impl Locked {
    pub(super) fn major(&self) -> u32 {
        self.version.split('.').next().and_then(|major| major.parse().ok()).unwrap_or_default()
    }

    /// What an omitted `resource_provider_registrations` means to this azurerm. A variable makes 4 act as 5.
    pub(crate) fn default_registrations(&self) -> &'static str {
        let acts_as_5 = std::env::var("ARM_FIVEPOINTZERO_BETA").is_ok_and(|it| it.eq_ignore_ascii_case("true"));
        if self.major() >= 5 || acts_as_5 { "none" } else { "legacy" }
    }
}

/// The entries in the current folder's lock file. There are none before `init`.
pub(crate) fn locked() -> Result<Vec<Locked>, Refusal> {
    read(Path::new(NAME))
}

fn read(file: &Path) -> Result<Vec<Locked>, Refusal> {
    // Both become a part of a path.
    let (is_azurerm, is_version) = (Regex::new(r"^[\w.:-]+/hashicorp/azurerm$")?, Regex::new(r"^[\w.+-]+$")?);
    let mut entries: Vec<Locked> = Vec::new();
    for path in files::strings(file)? {
        match (&files::words(&path)[..], entries.last_mut()) {
            (&["provider", address, ..], _) if !is_azurerm.is_match(address) => {}
            (&["provider", address], _) => entries.push(Locked { address: address.into(), ..Locked::default() }),
            (&["provider", _, "version", version], Some(entry)) => entry.version = version.into(),
            (&["provider", _, "hashes", hash], Some(entry)) => entry.hashes.push(hash.into()),
            _ => {}
        }
    }
    match entries.iter().find(|entry| !is_version.is_match(&entry.version)) {
        Some(entry) => Err(format!("{NAME} gives {} no version; run `init`", entry.address).into()),
        None => Ok(entries),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Vec<Locked>, Refusal> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        read(file.path())
    }

    #[test]
    fn azurerm_is_found_under_any_host_among_other_providers_and_comments() {
        let text = r#"
            # provider "registry.terraform.io/hashicorp/azurerm" { version = "3.0.0" }
            provider "registry.opentofu.org/hashicorp/azuread" {
              version = "3.1.0"
              hashes  = ["h1:other="]
            }
            provider "registry.opentofu.org/hashicorp/azurerm" {
              /* version = "4.0.0"
              } */
              version     = "4.74.0"
              constraints = ">= 4.0.0"
              hashes = [
                "h1:a//b+c=", // "h1:dropped="
                "zh:0123",
              ]
            }"#;
        let expected = Locked {
            address: "registry.opentofu.org/hashicorp/azurerm".into(),
            version: "4.74.0".into(),
            hashes: vec!["h1:a//b+c=".into(), "zh:0123".into()],
        };
        assert_eq!(parse(&text.replace('\n', "\r\n")).unwrap(), [expected]);
    }

    #[test]
    fn azurerm_5_registers_nothing_by_default() {
        let default = |version: &str| Locked { version: version.into(), ..Locked::default() }.default_registrations();
        assert_eq!(["4.81.0", "5.0.0-beta1", "10.2.0"].map(default), ["legacy", "none", "none"]);
    }

    #[test]
    fn a_version_cannot_lead_out_of_the_providers_folder() {
        let error = parse(r#"provider "example.com/hashicorp/azurerm" { version = "../../x" }"#).unwrap_err();
        assert!(error.to_string().contains("no version"), "{error}");
    }
}
